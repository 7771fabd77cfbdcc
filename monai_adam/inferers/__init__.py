"""MONAI inferers: what to make of a trained network's output."""

from monai_adam.inferers.classification import GradCAMInferer
from monai_adam.inferers.localization import LocalizationInferer
from monai_adam.inferers.segmentation import segmentation_inferer

__all__ = ["GradCAMInferer", "LocalizationInferer", "segmentation_inferer"]
