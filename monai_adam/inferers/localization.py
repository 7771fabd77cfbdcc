"""What AGXNet says of an image."""

from typing import Any

import torch
from monai.inferers import Inferer


class LocalizationInferer(Inferer):
    """Runs an ``AGXNet`` on images alone. Gives, each with the batch axis first:

    - ``pred``: the observations' logits, and ``anatomy_pred``, the regions';
    - ``maps`` and ``anatomy_maps``, (classes, rows, columns) each;
    - ``whereabouts``: (observations, regions), each observation's chance of being in each region if it is there at all.
    """

    def __call__(self, inputs: torch.Tensor, network: Any, *args: Any, **kwargs: Any) -> dict[str, torch.Tensor]:
        output = network(inputs, *args, **kwargs)
        with torch.autocast(inputs.device.type, enabled=False):
            whereabouts = _whereabouts(output, network.region_counts)
        return {
            "pred": output.logits,
            "anatomy_pred": output.anatomy_logits,
            "maps": output.maps,
            "anatomy_maps": output.anatomy_maps,
            "whereabouts": whereabouts,
        }


def _whereabouts(output: Any, region_counts: torch.Tensor) -> torch.Tensor:
    """The product of how often reports pair the two, how abnormal the region looks, and how far their maps overlap."""
    finding, region = (maps.flatten(2).softmax(dim=2).sqrt() for maps in (output.maps, output.anatomy_maps))
    overlap = (finding @ region.mT).square()
    support = region_counts.T.sqrt() * output.anatomy_logits.sigmoid()[:, None] * overlap
    return support / support.sum(dim=2, keepdim=True).clamp_min(1e-30)
