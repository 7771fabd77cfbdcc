"""Telling the curriculum which epoch it is."""

from ignite.engine import Engine, Events

from monai_adam.transforms import CropScaleCurriculum, CropScaleCurriculumd


class CurriculumHandler:
    """Moves a ``CropScaleCurriculum`` on at the start of each epoch, before any of that epoch's data is loaded."""

    def __init__(self, curriculum: CropScaleCurriculum | CropScaleCurriculumd) -> None:
        self.curriculum = curriculum

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.STARTED | Events.EPOCH_STARTED, self)

    def __call__(self, engine: Engine) -> None:
        self.curriculum.set_epoch(max(engine.state.epoch - 1, 0))
