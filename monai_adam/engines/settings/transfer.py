"""The settings of ``adam_segmentation`` and ``adam_classification``. Their configs have the defaults."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from monai_adam.engines.settings.base import HeatmapSettings, Names, PredictionSettings, TaskSettings, UserPath


class TransferSettings(TaskSettings):
    layout: str
    classes: Names | None
    shots: PositiveInt | None
    fraction: Annotated[float, Field(gt=0, le=1)]


class SegmentationSettings(TransferSettings):
    distort: bool
    tile_size: Annotated[int, Field(ge=32, le=4096)] | None

    @property
    def max_side(self) -> int:
        return self.image_size if self.tile_size else super().max_side


class ClassificationSettings(TransferSettings):
    encoder: Literal["observation", "anatomy", "both"]
    linear_probe: bool
    pooling: Literal["mean", "logsumexp"]
    uncertain: Literal["ignore", "positive", "negative"]
    blank: Literal["ignore", "negative"] | None
    balance: bool


class SegmentationPredictionSettings(PredictionSettings):
    layout: str | None


class ClassificationPredictionSettings(HeatmapSettings):
    layout: str | None
    boxes: UserPath | None = None
