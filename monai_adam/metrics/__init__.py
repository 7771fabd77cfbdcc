"""Measures that need no labels and no engine."""

from monai_adam.metrics.collapse import effective_rank, entropy

__all__ = ["effective_rank", "entropy"]
