"""Positive-unlabelled learning: how many of the unlabelled are positive (Garg et al., NeurIPS 2021)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from monai_adam.errors import InputError

PRESENT, ABSENT, UNLABELLED = 1, 0, -1
DELTA, GAMMA = 0.1, 0.01
MIN_NEGATIVES = 20  # fewer cannot show how often the classifier errs


def estimate_mixture(positive_scores: ArrayLike, unlabeled_scores: ArrayLike) -> float:
    """Alpha, the share of positives among the unlabelled, by Best Bin Estimation.

    The scores are a classifier's, on samples that it was not trained on. Only their order counts.
    """
    cut = best_bin(positive_scores, unlabeled_scores)
    return min(float(_share_above(unlabeled_scores, cut) / _share_above(positive_scores, cut)), 1.0)


def best_bin(positive_scores: ArrayLike, unlabeled_scores: ArrayLike) -> float:
    """The score above which the upper confidence bound on alpha is least."""
    groups = {"positive_scores": np.ravel(positive_scores), "unlabeled_scores": np.ravel(unlabeled_scores)}
    for name, scores in groups.items():
        if not len(scores) or np.isnan(scores).any():
            raise InputError(f"{name} must hold at least one score, and no NaN")
    slack = (1 + GAMMA) * sum(math.sqrt(math.log(4 / DELTA) / (2 * len(scores))) for scores in groups.values())
    cuts = np.unique(positive_scores)  # between two positives' scores, a lower cut only lets more unlabelled in
    bounds = (_share_above(unlabeled_scores, cuts) + slack) / _share_above(positive_scores, cuts)
    return float(cuts[bounds.argmin()])


@dataclass(frozen=True)
class Mixture:
    """An estimate of alpha, and the ``doubt``, if any, for which it should not be acted on."""

    alpha: float | None
    doubt: str | None = None

    @classmethod
    def estimate(cls, scores: np.ndarray, labels: np.ndarray, min_positives: int, max_alpha: float) -> "Mixture":
        """From one class's validation ``scores`` and ``labels``.

        A weak classifier inflates alpha. Known negatives show by how much: their own estimate should be 0.
        """
        positive, negative, unlabelled = (scores[labels == label] for label in (PRESENT, ABSENT, UNLABELLED))
        if not len(positive) or not len(unlabelled):
            return cls(None, f"validation has no {'unlabelled sample' if len(positive) else 'positive'}")
        alpha, cut = estimate_mixture(positive, unlabelled), best_bin(positive, unlabelled)
        if len(positive) < min_positives:
            return cls(alpha, f"validation has under {min_positives} positives")
        if alpha > max_alpha:
            return cls(alpha, "the classifier is too weak")
        if len(negative) >= MIN_NEGATIVES and _share_above(negative, cut) > _share_above(unlabelled, cut) / 2:
            return cls(alpha, "known negatives score nearly as high as the unlabelled")
        return cls(alpha)


def most_suspect(scores: np.ndarray, labels: np.ndarray, alpha: float) -> np.ndarray:
    """The positions of the top ``alpha`` of one class's unlabelled samples, the highest score first."""
    candidates = np.flatnonzero((labels == UNLABELLED) & ~np.isnan(scores))
    return candidates[np.argsort(-scores[candidates], kind="stable")[: round(alpha * len(candidates))]]


def _share_above(scores: ArrayLike, cuts: ArrayLike) -> np.ndarray:
    ordered = np.sort(np.ravel(scores))
    return 1 - np.searchsorted(ordered, cuts) / np.asarray(len(ordered))
