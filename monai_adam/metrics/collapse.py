"""Signs of whether an encoder tells its inputs apart."""

import torch


def entropy(probabilities: torch.Tensor) -> torch.Tensor:
    """The entropy over the last axis, in nats."""
    return torch.special.entr(probabilities).sum(dim=-1)


def effective_rank(embeddings: torch.Tensor) -> float:
    """How many directions (samples, width) embeddings really span: 1 when all are alike, at most min(samples, width).

    It is the exponential of the entropy of the normalised singular values (Roy and Vetterli, 2007).
    """
    singular_values = torch.linalg.svdvals(embeddings.detach().cpu().double())
    return entropy(singular_values / singular_values.sum().clamp_min(1e-30)).exp().item()
