"""Adam-v2's losses, singly and together."""

from monai_adam.losses.adam_v2 import AdamV2Loss
from monai_adam.losses.localizability import LocalizabilityLoss
from monai_adam.losses.part_whole import PartWholeLoss

__all__ = ["AdamV2Loss", "LocalizabilityLoss", "PartWholeLoss"]
