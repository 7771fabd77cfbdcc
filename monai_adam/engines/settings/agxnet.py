"""The settings of ``agxnet``. Its configs have their defaults."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from monai_adam.engines.settings.base import Names, PredictionSettings, Share, TaskSettings, UserPath


class AGXNetSettings(TaskSettings):
    MAY_CHANGE_ON_RESUME = TaskSettings.MAY_CHANGE_ON_RESUME | {"reports", "vocabulary", "boxes"}  # they may move

    reports: UserPath | None
    vocabulary: UserPath | None
    boxes: UserPath | None
    observations: Names | None
    min_positives: PositiveInt

    anatomy_weights: str | None
    shared_trunk: bool
    fine_maps: bool
    pooling: Literal["mean", "logsumexp"]
    beta: NonNegativeFloat
    atlas: str | None
    placement_weight: NonNegativeFloat
    equalize: bool
    pu: bool
    pu_warm_start: PositiveInt
    decay_epochs: PositiveInt | None


class AGXNetPredictionSettings(PredictionSettings):
    box_quantile: Annotated[float, Field(ge=0, lt=1)]
    max_boxes: PositiveInt | None
    likely: Share
    overlays: bool
    reports: UserPath | None = None
    boxes: UserPath | None = None
    region_boxes: UserPath | None = None
