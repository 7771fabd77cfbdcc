"""Applying the schedules."""

from ignite.engine import Events

from monai_adam.data import StepSampler
from monai_adam.engines import AdamV2Trainer
from monai_adam.schedules import PretrainingSchedule


class ScheduleHandler:
    """Sets the learning rate, the weight decay, the teacher's temperature and the last layer's freeze for each step,
    and keeps the sampler at the engine's step."""

    def __init__(self, schedule: PretrainingSchedule, sampler: StepSampler) -> None:
        self.schedule, self.sampler = schedule, sampler

    def attach(self, engine: AdamV2Trainer) -> None:
        engine.add_event_handler(Events.EPOCH_STARTED, lambda: self.sampler.set_step(engine.steps_done))
        engine.add_event_handler(Events.ITERATION_STARTED, self)

    def __call__(self, engine: AdamV2Trainer) -> None:
        values = self.schedule.at(engine.step)
        for group in engine.optimizer.param_groups:
            group["lr"] = values.learning_rate
            if group.get("decays", True):
                group["weight_decay"] = values.weight_decay
        engine.loss_function.localizability.teacher_temperature = values.teacher_temperature
        engine.network.student.head.prototypes.requires_grad_(not values.last_layer_frozen)
