"""The settings that several bundles share."""

import sys
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from fire.parser import DefaultParseValue
from monai.utils import ensure_tuple
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from monai_adam.errors import InputError
from monai_adam.networks.backbone import NAMED_WEIGHTS

NULLS = (None, "null", "none", "")


def as_typed(value: Any) -> Any:
    """The command line turns a folder named 2024_01 into a number; get its spelling back."""
    if not isinstance(value, int | float):
        return value
    words = (argument.rpartition("=")[2] for argument in sys.argv)
    return next((word for word in words if repr(DefaultParseValue(word)) == repr(value)), str(value))


def _as_names(value: Any) -> list[str]:
    """A list, or one text with commas."""
    return [str(name).strip() for name in (value if isinstance(value, list | tuple) else str(value).split(","))]


UserPath = Annotated[Path, BeforeValidator(as_typed), AfterValidator(lambda path: path.expanduser().absolute())]
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=32, le=4096)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Names = Annotated[list[str], BeforeValidator(_as_names)]


class Settings(BaseModel):
    """Those that every job has."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    MAY_CHANGE_ON_RESUME: ClassVar[frozenset[str]] = frozenset(
        {"dataset_dir", "datalist", "output_dir", "device", "precision", "num_workers"}
    )

    job: Literal["training", "evaluation", "inference"] = "training"
    dataset_dir: UserPath
    datalist: UserPath | None
    output_dir: UserPath
    device: str
    precision: Literal["auto", "fp32", "bf16", "fp16"]
    num_workers: NonNegativeInt | None

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = first["loc"][0]
            if values.get(str(name)) is None:
                raise InputError(f"the setting {name} needs a value: add --{name} to the command") from None
            raise InputError(f"the setting {name} cannot be {values[str(name)]!r}: {first['msg']}") from None

    @field_validator("*", mode="before")
    @classmethod
    def _read_null(cls, value: Any) -> Any:
        return None if value in NULLS else value

    def recipe(self) -> dict[str, Any]:
        """The settings that make this run what it is, as plain values."""
        return self.model_dump(mode="json", exclude=set(self.MAY_CHANGE_ON_RESUME))

    def inputs(self) -> list[Path]:
        """The files and folders that the job reads."""
        values = (value for name, value in self if name not in ("output_dir", "cache_dir"))
        return [each for value in values for each in ensure_tuple(value) if isinstance(each, Path)]


class TrainingSettings(Settings):
    """Those that every training has."""

    MAY_CHANGE_ON_RESUME = Settings.MAY_CHANGE_ON_RESUME | {"micro_batch_size", "cache_dir", "cache_gb"}

    seed: Seed
    in_channels: Literal[1, 3] | None
    cache_dir: UserPath | None
    cache_gb: NonNegativeFloat
    backbone: str
    init_weights: str
    steps_per_epoch: PositiveInt | None
    batch_size: Annotated[int, Field(ge=2)]
    micro_batch_size: Annotated[int, Field(ge=2)] | None
    learning_rate: PositiveFloat
    warmup_epochs: NonNegativeFloat


class TaskSettings(TrainingSettings):
    """Those of every training with labels."""

    image_size: Side
    augmentation: Annotated[float, Field(ge=0, le=4)]
    flip: bool
    epochs: PositiveInt
    patience: PositiveInt | None
    optimizer: Literal["adamw", "adam", "sgd"]
    head_learning_rate: PositiveFloat | None
    weight_decay: NonNegativeFloat
    max_grad_norm: PositiveFloat | None

    @property
    def max_side(self) -> int:
        """Images are cached a little larger than they are shown, for a zoom to draw on."""
        return self.image_size * 5 // 4


class PredictionSettings(Settings):
    """Those of every evaluation and inference."""

    checkpoint: UserPath
    split: Literal["train", "val", "test", "all"] | None
    batch_size: PositiveInt | None = None

    def __init__(self, **values: Any) -> None:
        if values.get("output_dir") in NULLS:
            given = (as_typed(each) for each in ensure_tuple(values.get("checkpoint")))
            beside = next((Path(each).parent for each in given if each not in (*NULLS, *NAMED_WEIGHTS)), Path("output"))
            values["output_dir"] = beside / values["job"]
        super().__init__(**values)


class HeatmapSettings(PredictionSettings):
    """Those of every job that makes boxes from heat maps."""

    box_quantile: Annotated[float, Field(ge=0, lt=1)]
    max_boxes: PositiveInt | None
    likely: Share
    overlays: bool
