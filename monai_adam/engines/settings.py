"""A bundle's settings, checked and converted once, at the start."""

import sys
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from fire.parser import DefaultParseValue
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


def _as_typed(value: Any) -> Any:
    """The command line turns a folder named 2024_01 into a number; get its spelling back."""
    if not isinstance(value, int | float):
        return value
    words = (argument.rpartition("=")[2] for argument in sys.argv)
    return next((word for word in words if repr(DefaultParseValue(word)) == repr(value)), str(value))


UserPath = Annotated[Path, BeforeValidator(_as_typed), AfterValidator(lambda path: path.expanduser().absolute())]
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """The settings that every bundle has. docs/settings.md explains them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    MAY_CHANGE_ON_RESUME: ClassVar[frozenset[str]] = frozenset(
        {"dataset_dir", "datalist", "output_dir", "device", "precision", "num_workers"}
    )

    dataset_dir: UserPath
    datalist: UserPath | None
    output_dir: UserPath
    device: str
    precision: Literal["auto", "fp32", "bf16", "fp16"]
    num_workers: NonNegativeInt | None
    seed: Annotated[int, Field(ge=0, lt=2**32)]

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
        return None if value in ("null", "none", "") else value

    def recipe(self) -> dict[str, Any]:
        """The settings that make this run what it is, as plain values."""
        return self.model_dump(mode="json", exclude=set(self.MAY_CHANGE_ON_RESUME))


class PretrainingSettings(Settings):
    """The settings of ``adam_pretraining``; its configs/train.yaml has their defaults."""

    MAY_CHANGE_ON_RESUME = Settings.MAY_CHANGE_ON_RESUME | {"micro_batch_size", "cache_dir", "cache_gb"}

    in_channels: Literal[1, 3] | None
    max_side: Annotated[int, Field(ge=16)]
    trim_borders: bool
    cache_dir: UserPath | None
    cache_gb: NonNegativeFloat

    view_size: Annotated[int, Field(ge=8, le=2048)]
    local_size: Annotated[int, Field(ge=8, le=2048)]
    part_scale: Annotated[float, Field(ge=0.25, le=1)]
    max_blur: NonNegativeFloat

    backbone: str
    init_weights: str
    num_prototypes: Annotated[int, Field(ge=2)]
    hidden_size: PositiveInt
    head_batch_norm: bool
    loss_weights: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat]
    part_reduction: Literal["mean", "sum"]

    localizability_epochs: list[NonNegativeInt]
    joint_epochs: list[NonNegativeInt]
    epochs: PositiveInt | None
    steps_per_epoch: PositiveInt | None
    batch_size: Annotated[int, Field(ge=2)]
    micro_batch_size: Annotated[int, Field(ge=2)] | None
    learning_rate: PositiveFloat
    final_learning_rate: NonNegativeFloat
    warmup_epochs: NonNegativeFloat
    weight_decay: tuple[NonNegativeFloat, NonNegativeFloat]
    teacher_momentum: tuple[Share, Share]
    teacher_temperature: tuple[PositiveFloat, PositiveFloat]
    freeze_last_layer_epochs: NonNegativeFloat
    max_grad_norm: PositiveFloat

    @field_validator("weight_decay", "teacher_momentum", "teacher_temperature", mode="before")
    @classmethod
    def _hold_constant(cls, value: Any) -> Any:
        """One number, where a start and an end are expected, is both."""
        return value if isinstance(value, list | tuple) else (value, value)
