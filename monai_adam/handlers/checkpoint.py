"""Saving a run as it goes, and resuming it."""

import copy
import logging
import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
from ignite.engine import Events

from monai_adam.engines import RunFolder, StepTrainer
from monai_adam.errors import InputError

logger = logging.getLogger(__name__)


class CheckpointHandler:
    """Resumes from the folder's ``resume.pt``, and writes it and ``model.pt`` after each epoch and within long ones.

    Attach it before the other handlers, which then start from the resumed step.

    Args:
        export: writes the model to its argument ``path``.
        parts: other objects with ``state_dict`` and ``load_state_dict``, by name.
        resolved: what the run worked out from its data, for ``folder.resolved``.
        interval: the most seconds between two saves.
    """

    def __init__(
        self,
        folder: RunFolder,
        export: Callable[..., None],
        parts: Mapping[str, Any],
        resolved: Mapping[str, Any],
        interval: float = 300,
    ) -> None:
        self.folder, self.export, self.resolved, self.interval = folder, export, resolved, interval
        self.parts = dict(parts)
        self._due = 0.0

    def attach(self, engine: StepTrainer) -> None:
        self.parts |= {"network": engine.network, "loss": engine.loss_function, "optimizer": engine.optimizer}
        engine.add_event_handler(Events.STARTED, self.resume)
        if engine.runtime.is_main:
            engine.add_event_handler(Events.ITERATION_COMPLETED(every=engine.accumulation_steps), self._save_if_due)
            # Added at the start, it comes after every other handler of an epoch's end, and so saves what they did.
            engine.add_event_handler(
                Events.STARTED, lambda: engine.add_event_handler(Events.EPOCH_COMPLETED, self.save)
            )

    def resume(self, engine: StepTrainer) -> None:
        self._due = time.monotonic() + self.interval
        if not (saved := self.folder.load()):
            return
        for name, part in self.parts.items():
            part.load_state_dict(copy.deepcopy(saved[name]))  # or it might keep the file mapped
        if saved["grad_scaler"]:
            engine.grad_scaler.load_state_dict(saved["grad_scaler"])
        engine.state.iteration = saved["step"] * engine.accumulation_steps
        engine.state.epoch = engine.state.iteration // engine.state.epoch_length
        engine.state.max_epochs = saved["last_epoch"]
        if engine.runtime.is_main:
            self.export(path=self.folder.model_file)  # the last run may have ended between the two files
            finished = engine.state.epoch == engine.state.max_epochs
            logger.info("This run finished at step %d" if finished else "Resuming from step %d", saved["step"])

    def save(self, engine: StepTrainer) -> None:
        if not torch.stack([tensor.isfinite().all() for tensor in engine.network.state_dict().values()]).all():
            raise InputError(f"the weights are no longer finite at step {engine.steps_done}; lower learning_rate")
        state = {
            "step": engine.steps_done,
            "last_epoch": engine.state.max_epochs,
            "resolved": {"steps_per_epoch": engine.steps_per_epoch, **self.resolved},
            "grad_scaler": engine.grad_scaler.state_dict(),
        }
        self.folder.save(state | {name: part.state_dict() for name, part in self.parts.items()})
        self.export(path=self.folder.model_file)
        self._due = time.monotonic() + self.interval

    def _save_if_due(self, engine: StepTrainer) -> None:
        if engine.state.iteration % engine.state.epoch_length and time.monotonic() >= self._due:
            self.save(engine)
