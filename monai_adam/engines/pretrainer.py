"""The Ignite engine for Adam-v2."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from monai.engines import IterationEvents, Trainer
from monai.inferers import Inferer, SimpleInferer

from monai_adam.engines.optimizer import sum_gradients
from monai_adam.engines.runtime import Runtime
from monai_adam.keys import LossKeys, OutputKeys, ViewKeys
from monai_adam.losses import AdamV2Loss
from monai_adam.networks import AdamV2

# The parts feed a loss of their own. Taking their gradient apart from the rest's halves the activations held at once.
BRANCHES = ((ViewKeys.PARTS,), (ViewKeys.WHOLE, ViewKeys.GLOBAL_CROPS, ViewKeys.LOCAL_CROPS))


class AdamV2Trainer(Trainer):
    """Trains the student on batches of views. The teacher's EMA and the schedules are handlers.

    An iteration is one micro-batch. ``IterationEvents.MODEL_COMPLETED`` fires after each optimiser step. Nothing in
    an iteration waits for the GPU: ``state.output`` holds detached tensors, namely ``losses``, the teacher's
    ``embeddings`` and its ``probabilities``.

    Args:
        runtime: the device, the precision and the processes; ``network`` is already placed by it.
        batch_size: images in one optimiser step, over all processes.
        accumulation_steps: iterations in one optimiser step.
        max_grad_norm: the gradient is clipped to this length.
        seed: with the iteration, seeds any dropout, so that a resumed run draws the same.
    """

    def __init__(
        self,
        runtime: Runtime,
        max_epochs: int,
        train_data_loader: Iterable,
        network: AdamV2,
        optimizer: torch.optim.Optimizer,
        loss_function: AdamV2Loss,
        batch_size: int,
        accumulation_steps: int = 1,
        max_grad_norm: float = 3.0,
        seed: int = 0,
        inferer: Inferer | None = None,
        train_handlers: Sequence | None = None,
    ) -> None:
        self.runtime, self.network, self.optimizer = runtime, network, optimizer
        self.loss_function = loss_function.to(runtime.device)
        self.batch_size, self.accumulation_steps = batch_size, accumulation_steps
        self.max_grad_norm, self.seed = max_grad_norm, seed
        self.inferer: Callable = inferer or SimpleInferer()
        self.grad_scaler = torch.amp.GradScaler(runtime.device.type, enabled=runtime.dtype == torch.float16)
        self._parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        self.network.train()
        super().__init__(runtime.device, max_epochs, train_data_loader, handlers=train_handlers, decollate=False)

    @property
    def step(self) -> int:
        """The optimiser step that the current iteration belongs to, counted from 0."""
        return (self.state.iteration - 1) // self.accumulation_steps

    @property
    def steps_done(self) -> int:
        return self.state.iteration // self.accumulation_steps

    def _iteration(self, engine: Any, batchdata: dict[str, torch.Tensor]) -> dict:
        device, dtype = self.runtime.device, self.runtime.dtype
        self._seed_dropout()
        views = {key.value: batchdata[key].to(device, non_blocking=True) for key in ViewKeys if key in batchdata}
        share = len(views[ViewKeys.GLOBAL_CROPS]) / self.batch_size
        autocast = torch.autocast(device.type, dtype, enabled=dtype != torch.float32)

        with autocast:
            targets = self.inferer(views, self.network.forward_teacher)
        probabilities = self.loss_function.localizability.teacher_distribution(targets[OutputKeys.LOGITS])
        losses: dict[str, torch.Tensor] = {}
        for groups in BRANCHES:
            if branch := {key.value: views[key] for key in groups if key in views}:
                with autocast:
                    predictions = self.inferer(branch, self.network.forward_student)
                terms = self.loss_function(predictions, targets)
                self.grad_scaler.scale(terms[LossKeys.TOTAL] * share).backward()
                losses |= {name: losses.get(name, 0) + term.detach() for name, term in terms.items()}

        engine.state.output = {
            "losses": losses,
            "embeddings": targets[OutputKeys.WHOLE][:, 0],
            "probabilities": probabilities.flatten(0, 1),
        }
        engine.fire_event(IterationEvents.BACKWARD_COMPLETED)
        if engine.state.iteration % self.accumulation_steps == 0:
            self._optimize()
            engine.fire_event(IterationEvents.MODEL_COMPLETED)
        return engine.state.output

    def _optimize(self) -> None:
        if self.runtime.world_size > 1:
            sum_gradients(self._parameters)
        self.grad_scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self._parameters, self.max_grad_norm, foreach=True)
        self.grad_scaler.step(self.optimizer)
        self.grad_scaler.update()
        self.optimizer.zero_grad()

    def _seed_dropout(self) -> None:
        device = self.runtime.device
        generator = torch.cuda.default_generators[device.index] if self.runtime.is_cuda else torch.default_generator
        generator.manual_seed(hash((self.seed, self.state.iteration, self.runtime.rank)))
