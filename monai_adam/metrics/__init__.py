"""Measures on plain arrays, which need no engine."""

from monai_adam.metrics.boxes import box_scores
from monai_adam.metrics.collapse import effective_rank, entropy
from monai_adam.metrics.neighbors import neighbor_votes, place_accuracy
from monai_adam.metrics.overlap import overlap_scores
from monai_adam.metrics.ranking import bootstrap, class_ranking_scores, mean_of_known, ranking_scores
from monai_adam.metrics.summary import summarize

__all__ = [
    "bootstrap",
    "box_scores",
    "class_ranking_scores",
    "effective_rank",
    "entropy",
    "mean_of_known",
    "neighbor_votes",
    "overlap_scores",
    "place_accuracy",
    "ranking_scores",
    "summarize",
]
