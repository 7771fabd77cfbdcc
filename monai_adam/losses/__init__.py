"""Adam-v2's and AGXNet's losses, singly and together."""

from monai_adam.losses.adam_v2 import AdamV2Loss
from monai_adam.losses.agxnet import AGXNetLoss, PlacementLoss
from monai_adam.losses.balanced import BalancedBCELoss
from monai_adam.losses.localizability import LocalizabilityLoss
from monai_adam.losses.part_whole import PartWholeLoss

__all__ = ["AGXNetLoss", "AdamV2Loss", "BalancedBCELoss", "LocalizabilityLoss", "PartWholeLoss", "PlacementLoss"]
