"""Networks that take plain tensors in 0..1 and know no engine."""

from monai_adam.networks.adam_v2 import AdamV2
from monai_adam.networks.backbone import Backbone, check_backbone, create_backbone, load_backbone, save_backbone
from monai_adam.networks.heads import LocalizabilityHead

__all__ = [
    "AdamV2",
    "Backbone",
    "LocalizabilityHead",
    "check_backbone",
    "create_backbone",
    "load_backbone",
    "save_backbone",
]
