"""Each bundle's settings, checked and converted once, at the start. docs/settings.md explains them."""

from monai_adam.engines.settings.agxnet import AGXNetPredictionSettings, AGXNetSettings
from monai_adam.engines.settings.base import PredictionSettings, Settings
from monai_adam.engines.settings.pretraining import PretrainingSettings
from monai_adam.engines.settings.transfer import (
    ClassificationPredictionSettings,
    ClassificationSettings,
    SegmentationPredictionSettings,
    SegmentationSettings,
)

__all__ = [
    "AGXNetPredictionSettings",
    "AGXNetSettings",
    "ClassificationPredictionSettings",
    "ClassificationSettings",
    "PredictionSettings",
    "PretrainingSettings",
    "SegmentationPredictionSettings",
    "SegmentationSettings",
    "Settings",
]
