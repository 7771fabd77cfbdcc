"""The anchor crop that goes from coarse to fine as training goes on."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import torch
from monai.config import KeysCollection

from monai_adam.schedules import Curriculum, Stage
from monai_adam.transforms.anchor import RandAnchorCrop, RandAnchorCropd


class CropScaleCurriculum(RandAnchorCrop):
    """A :class:`RandAnchorCrop` whose level follows the epoch. The arguments are those of ``schedules.Curriculum``.

    Call :meth:`set_epoch` before each epoch, or attach ``CurriculumHandler``. The epoch lives in shared memory, so it
    reaches a data loader's workers, persistent ones too.
    """

    def __init__(
        self,
        localizability_epochs: Sequence[int] = (200, 200, 100),
        joint_epochs: Sequence[int] = (10, 90, 165),
        epochs: int | None = None,
    ) -> None:
        super().__init__()
        self.curriculum = Curriculum(localizability_epochs, joint_epochs, epochs)
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._epoch.share_memory_()  # a copy's tensor is private until told otherwise

    def set_epoch(self, epoch: int) -> None:
        """Move to ``epoch``, counted from 0."""
        self._epoch.fill_(epoch)

    @property
    def stage(self) -> Stage:
        return self.curriculum.stage_at(int(self._epoch))

    @property
    def level(self) -> int:
        return self.stage.level


class CropScaleCurriculumd(RandAnchorCropd):
    """Dictionary twin of :class:`CropScaleCurriculum`. Adds ``level``, and ``phase`` for ``RandPartWholeViewsd``."""

    cropper: CropScaleCurriculum

    def __init__(
        self,
        keys: KeysCollection,
        localizability_epochs: Sequence[int] = (200, 200, 100),
        joint_epochs: Sequence[int] = (10, 90, 165),
        epochs: int | None = None,
        allow_missing_keys: bool = False,
    ) -> None:
        super().__init__(keys, allow_missing_keys=allow_missing_keys)
        self.cropper = CropScaleCurriculum(localizability_epochs, joint_epochs, epochs)
        self.curriculum = self.cropper.curriculum

    def set_epoch(self, epoch: int) -> None:
        self.cropper.set_epoch(epoch)

    def __call__(self, data: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        stage = self.cropper.stage
        return {**super().__call__(data), "level": stage.level, "phase": stage.phase.value}
