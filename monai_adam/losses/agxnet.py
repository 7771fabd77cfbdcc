"""AGXNet's loss (Yu et al., MICCAI 2022), and our term for where a finding lies."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.nn import functional as F

from monai_adam.keys import LossKeys
from monai_adam.losses.balanced import BalancedBCELoss

STRAY = 1e-3  # what a finding outside its reported place is still worth: reports and the atlas are rough


class PlacementLoss(nn.Module):
    """Read a map's softmax as where the finding is, and ask that this be within the place that its report names.

    Takes (batch, observations, rows, columns) maps, and places of any resolution, in 0..1. A place that is 0 throughout
    adds nothing. Gives the negative log of the share inside, summed over observations and averaged over the batch.
    """

    def forward(self, maps: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        inside = F.adaptive_avg_pool2d(places, (maps.shape[2], maps.shape[3])).flatten(2)
        log_share = (maps.flatten(2).log_softmax(dim=2) + inside.clamp_min(STRAY).log()).logsumexp(dim=2)
        return -(log_share * (inside.amax(dim=2) > STRAY)).sum() / len(maps)


class AGXNetLoss(nn.Module):
    """The sum of the two networks' balanced losses and, with ``placement_weight``, of :class:`PlacementLoss`.

    Takes an ``AGXNetOutput`` and a batch with ``label`` (batch, observations), ``abnormal`` (batch, regions) and, for
    the placement, ``places``. Gives each term by name, and the sum as ``loss``.

    Args:
        observation_share, region_share, equalize: as for :class:`BalancedBCELoss`.
    """

    def __init__(
        self,
        observation_share: torch.Tensor,
        region_share: torch.Tensor,
        placement_weight: float = 0.0,
        equalize: bool = False,
    ) -> None:
        super().__init__()
        self.observation = BalancedBCELoss(observation_share, equalize)
        self.anatomy = BalancedBCELoss(region_share, equalize)
        self.placement, self.placement_weight = PlacementLoss(), placement_weight

    def forward(self, output: Any, batch: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        terms = {
            "observation": self.observation(output.logits, batch["label"]),
            "anatomy": self.anatomy(output.anatomy_logits, batch["abnormal"]),
        }
        total = terms["observation"] + terms["anatomy"]
        if self.placement_weight and "places" in batch:
            terms["placement"] = self.placement(output.maps, batch["places"])
            total = total + self.placement_weight * terms["placement"]
        return {LossKeys.TOTAL.value: total, **terms}
