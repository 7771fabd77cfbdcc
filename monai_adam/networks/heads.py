"""The heads that pretraining puts on a backbone and then throws away."""

import itertools

import torch
from torch import nn
from torch.nn import functional as F


def mlp(*widths: int, batch_norm: bool = False) -> nn.Sequential:
    """Linear layers through ``widths``, with GELU between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        if layers:
            layers += [nn.BatchNorm1d(inputs), nn.GELU()] if batch_norm else [nn.GELU()]
        linear = nn.Linear(inputs, outputs)
        nn.init.normal_(linear.weight, std=0.02)
        nn.init.zeros_(linear.bias)
        layers.append(linear)
    return nn.Sequential(*layers)


class LocalizabilityHead(nn.Module):
    """DINO's head (Caron et al., 2021): an MLP, L2 normalisation, and a weight-normalised layer of unit length.

    Maps (batch, in_features) embeddings to their (batch, num_prototypes) cosines with the prototypes.
    """

    def __init__(
        self,
        in_features: int,
        num_prototypes: int = 65536,
        hidden_size: int = 2048,
        bottleneck_size: int = 256,
        batch_norm: bool = False,
    ) -> None:
        super().__init__()
        self.mlp = mlp(in_features, hidden_size, hidden_size, bottleneck_size, batch_norm=batch_norm)
        self.prototypes = nn.Linear(bottleneck_size, num_prototypes, bias=False)

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        # Dividing the products by the lengths spares a normalised copy of the large weight.
        lengths = torch.linalg.vector_norm(self.prototypes.weight, dim=1)
        return self.prototypes(F.normalize(self.mlp(embeddings), dim=-1)) / lengths
