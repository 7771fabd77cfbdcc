"""The optimiser, and gradients across processes."""

from collections.abc import Iterable

import torch
import torch.distributed as dist
from torch import nn


def create_optimizer(network: nn.Module) -> torch.optim.AdamW:
    """Fused AdamW. The group marked ``decays`` takes weight decay; biases and norms are in the other."""
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter.ndim > 1], "decays": True},
        {"params": [parameter for parameter in trained if parameter.ndim <= 1], "decays": False, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, fused=True)


def sum_gradients(parameters: Iterable[nn.Parameter]) -> None:
    """Sum the gradients over all processes, in one message.

    DistributedDataParallel wants one backward pass through the same parameters for each forward pass. A step here has
    several, and the heads in use change with the phase.
    """
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    message = torch.cat([gradient.flatten() for gradient in gradients])
    dist.all_reduce(message)
    sums = message.split([gradient.numel() for gradient in gradients])
    torch._foreach_copy_(gradients, [total.view(each.shape) for total, each in zip(sums, gradients, strict=True)])
