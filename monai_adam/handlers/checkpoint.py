"""Saving a run as it goes, and resuming it."""

import copy
import logging
import time

import torch
from ignite.engine import Events

from monai_adam.engines import AdamV2Trainer, RunFolder
from monai_adam.errors import InputError
from monai_adam.handlers.monitor import LearningMonitor
from monai_adam.networks import save_backbone

logger = logging.getLogger(__name__)


class CheckpointHandler:
    """Resumes from the folder's ``resume.pt``, and writes it and ``model.pt`` after each epoch and within long ones.

    Attach it before the other handlers, which then start from the resumed step.

    Args:
        monitor: its history is saved too.
        view_size: noted in ``model.pt``.
        interval: the most seconds between two saves.
    """

    def __init__(self, folder: RunFolder, monitor: LearningMonitor, view_size: int, interval: float = 300) -> None:
        self.folder, self.monitor, self.view_size, self.interval = folder, monitor, view_size, interval
        self._due = 0.0

    def attach(self, engine: AdamV2Trainer) -> None:
        engine.add_event_handler(Events.STARTED, self.resume)
        if engine.runtime.is_main:
            engine.add_event_handler(Events.ITERATION_COMPLETED(every=engine.accumulation_steps), self._save_if_due)

    def resume(self, engine: AdamV2Trainer) -> None:
        self._due = time.monotonic() + self.interval
        if not (saved := self.folder.load()):
            return
        engine.network.load_state_dict(saved["network"])
        engine.loss_function.load_state_dict(saved["loss"])
        engine.optimizer.load_state_dict(copy.deepcopy(saved["optimizer"]))  # or it would keep the file mapped
        if saved["grad_scaler"]:
            engine.grad_scaler.load_state_dict(saved["grad_scaler"])
        self.monitor.history = saved["history"]
        engine.state.iteration = saved["step"] * engine.accumulation_steps
        engine.state.epoch = engine.state.iteration // engine.state.epoch_length
        if engine.runtime.is_main:
            self._save_model(engine)  # the last run may have ended between the two files
            finished = engine.state.epoch == engine.state.max_epochs
            logger.info("This run finished at step %d" if finished else "Resuming from step %d", saved["step"])

    def save(self, engine: AdamV2Trainer) -> None:
        weights = engine.network.state_dict()
        if not torch.stack([tensor.isfinite().all() for tensor in weights.values()]).all():
            raise InputError(f"the weights are no longer finite at step {engine.steps_done}; lower learning_rate")
        state = {
            "step": engine.steps_done,
            "resolved": {
                "steps_per_epoch": engine.state.epoch_length // engine.accumulation_steps,
                "in_channels": engine.network.teacher.backbone.in_channels,
            },
            "network": weights,
            "loss": engine.loss_function.state_dict(),
            "optimizer": engine.optimizer.state_dict(),
            "grad_scaler": engine.grad_scaler.state_dict(),
            "history": self.monitor.history,
        }
        self.folder.save(state)
        self._save_model(engine)
        self._due = time.monotonic() + self.interval

    def _save_if_due(self, engine: AdamV2Trainer) -> None:
        if engine.state.iteration % engine.state.epoch_length == 0 or time.monotonic() >= self._due:
            self.save(engine)

    def _save_model(self, engine: AdamV2Trainer) -> None:
        save_backbone(engine.network.teacher.backbone, self.folder.model_file, self.view_size)
