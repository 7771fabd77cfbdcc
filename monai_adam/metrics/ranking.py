"""How well scores put positives above negatives."""

import math
from collections.abc import Iterable

import numpy as np


def ranking_scores(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """One class's AUROC and AUPRC (average precision), or NaN without both a positive and a negative."""
    return _RankedScores(scores, positive).measure(np.ones(len(scores)) if weights is None else weights)


class _RankedScores:
    """Sorted once, so that each resample of a bootstrap takes linear time."""

    def __init__(self, scores: np.ndarray, positive: np.ndarray) -> None:
        self.ranks = np.unique(-np.asarray(scores), return_inverse=True)[1]
        self.positive = np.asarray(positive, bool)

    def measure(self, weights: np.ndarray) -> tuple[float, float]:
        hits, misses = (np.bincount(self.ranks, weights * side) for side in (self.positive, ~self.positive))
        if not hits.any() or not misses.any():
            return math.nan, math.nan
        hits_so_far, misses_so_far = hits.cumsum(), misses.cumsum()
        auroc = misses @ (hits_so_far - hits / 2) / (hits_so_far[-1] * misses_so_far[-1])
        precision = hits_so_far / np.maximum(hits_so_far + misses_so_far, 1e-12)
        return float(auroc), float(hits @ precision / hits_so_far[-1])


def mean_of_known(values: Iterable[float | None]) -> float | None:
    """The mean of those that are neither None nor NaN, or None."""
    known = [value for value in values if value is not None and not math.isnan(value)]
    return sum(known) / len(known) if known else None
