"""Stateless schedules: each value is a function of the step alone, so a resumed run gets the same ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from monai_adam.errors import InputError
from monai_adam.keys import Phase

MAX_LEVEL = 3
REFERENCE_BATCH_SIZE = 256
MAX_WARMUP_SHARE = 0.25


def cosine(start: float, end: float, progress: float) -> float:
    """Go from ``start`` to ``end`` along half a cosine, as ``progress`` goes from 0 to 1."""
    return end + (start - end) * (1 + math.cos(math.pi * progress)) / 2


def scale_epochs(epochs: Sequence[int], total: int) -> list[int]:
    """Share out ``total`` in proportion to ``epochs``, with at least one for each stage in use.

    If there are too few for that, they are spread from the last stage, which is the one that a trial run must reach.
    """
    quotas = [count * total / sum(epochs) for count in epochs]
    used = [index for index, count in enumerate(epochs) if count]
    kept = {used[-1 - round(turn * (len(used) - 1) / max(total - 1, 1))] for turn in range(total)}
    scaled = [int(index in kept) for index in range(len(epochs))]
    for _ in range(total - sum(scaled)):
        scaled[max(used, key=lambda index: quotas[index] - scaled[index])] += 1
    return scaled


@dataclass(frozen=True)
class Stage:
    """A run of epochs in one phase, with anchors 1 / 2**level of the image's side."""

    phase: Phase
    level: int
    epochs: int


class Curriculum:
    """The order of stages: the localizability phase coarse to fine, then the joint phase coarse to fine.

    Args:
        localizability_epochs: the first phase's epochs at levels 0, 1, 2 and 3. Missing levels get none.
        joint_epochs: the same for the second phase.
        epochs: a new total, to which both lists are scaled.
    """

    def __init__(
        self,
        localizability_epochs: Sequence[int] = (200, 200, 100),
        joint_epochs: Sequence[int] = (10, 90, 165),
        epochs: int | None = None,
    ) -> None:
        phases = {Phase.LOCALIZABILITY: localizability_epochs, Phase.JOINT: joint_epochs}
        for phase, counts in phases.items():
            if len(counts) > MAX_LEVEL + 1 or min(counts, default=0) < 0:
                raise InputError(f"{phase}_epochs takes at most {MAX_LEVEL + 1} counts of 0 or more, not {counts}")
        listed = [*localizability_epochs, *joint_epochs]
        self.epochs = sum(listed) if epochs is None else epochs
        if not sum(listed) or self.epochs < 1:
            raise InputError("epochs, localizability_epochs and joint_epochs leave no epoch to train")
        self.scale = self.epochs / sum(listed)
        slots = [(phase, level) for phase, counts in phases.items() for level in range(len(counts))]
        scaled = scale_epochs(listed, self.epochs)
        self.stages = [Stage(*slot, count) for slot, count in zip(slots, scaled, strict=True) if count]

    def stage_at(self, epoch: int) -> Stage:
        """The stage of ``epoch``, counted from 0. The last stage goes on for ever."""
        for stage in self.stages:
            epoch -= stage.epochs
            if epoch < 0:
                break
        return stage

    def phase_epochs(self, phase: Phase) -> range:
        """The epochs that ``phase`` covers."""
        boundary = sum(stage.epochs for stage in self.stages if stage.phase == Phase.LOCALIZABILITY)
        return range(boundary) if phase == Phase.LOCALIZABILITY else range(boundary, self.epochs)


@dataclass(frozen=True)
class StepValues:
    """Everything that is scheduled, at one optimiser step."""

    stage: Stage
    warming_up: bool
    learning_rate: float
    weight_decay: float
    teacher_momentum: float
    teacher_temperature: float
    last_layer_frozen: bool


@dataclass(frozen=True)
class PretrainingSchedule:
    """Adam-v2's schedules, which are DINO's, started afresh in each phase.

    A pair is a value at the phase's start and at its end; the temperature reaches its second value after the warm-up.
    ``learning_rate`` is the peak for a batch of 256, and scales with ``batch_size``. The warm-up and the freeze scale
    with the curriculum, and take at most a quarter of a phase.
    """

    curriculum: Curriculum
    steps_per_epoch: int
    batch_size: int = REFERENCE_BATCH_SIZE
    learning_rate: float = 5e-4
    final_learning_rate: float = 1e-6
    warmup_epochs: float = 10
    weight_decay: tuple[float, float] = (0.04, 0.4)
    teacher_momentum: tuple[float, float] = (0.996, 1.0)
    teacher_temperature: tuple[float, float] = (0.04, 0.04)
    freeze_last_layer_epochs: float = 1

    @property
    def steps(self) -> int:
        return self.curriculum.epochs * self.steps_per_epoch

    def at(self, step: int) -> StepValues:
        """The values for optimiser step ``step`` of the whole run, counted from 0."""
        stage = self.curriculum.stage_at(step // self.steps_per_epoch)
        epochs = self.curriculum.phase_epochs(stage.phase)
        step -= epochs.start * self.steps_per_epoch
        length = len(epochs) * self.steps_per_epoch
        warmup, frozen = (
            int(min(span * self.curriculum.scale * self.steps_per_epoch, MAX_WARMUP_SHARE * length))
            for span in (self.warmup_epochs, self.freeze_last_layer_epochs)
        )
        warmth = min(1, (step + 1) / max(warmup, 1))
        peak = self.learning_rate * self.batch_size / REFERENCE_BATCH_SIZE
        decay = max(step - warmup, 0) / (length - warmup)
        cold, warm = self.teacher_temperature
        return StepValues(
            stage=stage,
            warming_up=step < warmup,
            learning_rate=warmth * cosine(peak, min(peak, self.final_learning_rate), decay),
            weight_decay=cosine(*self.weight_decay, step / length),
            teacher_momentum=cosine(*self.teacher_momentum, step / length),
            teacher_temperature=cold + (warm - cold) * (step / warmup if step < warmup else 1),
            last_layer_frozen=step < frozen,
        )

    def teacher_momentum_at(self, step: int) -> float:
        return self.at(step).teacher_momentum

    def describe(self, step: int) -> str:
        stage = self.at(step).stage
        return f"{stage.phase} level {stage.level}"


@dataclass(frozen=True)
class TaskSchedule:
    """The learning rate for a task with labels: a linear warm-up, then a cosine to 0.

    With ``decay_epochs``, the rate is instead divided by 10 after each span of so many epochs.
    """

    epochs: int
    steps_per_epoch: int
    warmup_epochs: float = 0
    decay_epochs: int | None = None

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def at(self, step: int) -> float:
        """The share of the peak rate at optimiser step ``step``, counted from 0."""
        warmup = min(self.warmup_epochs * self.steps_per_epoch, MAX_WARMUP_SHARE * self.steps)
        warmth = min(1, (step + 1) / max(warmup, 1))
        if self.decay_epochs:
            return warmth * 0.1 ** (step // self.steps_per_epoch // self.decay_epochs)
        return warmth * cosine(1, 0, step / self.steps)

    def describe(self, step: int) -> str:
        return f"epoch {step // self.steps_per_epoch + 1}/{self.epochs}"
