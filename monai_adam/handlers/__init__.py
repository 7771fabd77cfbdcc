"""Ignite handlers. The teacher's EMA and the curriculum also work on a stock MONAI trainer."""

from monai_adam.handlers.checkpoint import CheckpointHandler
from monai_adam.handlers.curriculum import CurriculumHandler
from monai_adam.handlers.monitor import LearningMonitor
from monai_adam.handlers.progress import ProgressHandler
from monai_adam.handlers.report import ReportHandler
from monai_adam.handlers.schedule import ScheduleHandler
from monai_adam.handlers.teacher import TeacherEMAHandler

__all__ = [
    "CheckpointHandler",
    "CurriculumHandler",
    "LearningMonitor",
    "ProgressHandler",
    "ReportHandler",
    "ScheduleHandler",
    "TeacherEMAHandler",
]
