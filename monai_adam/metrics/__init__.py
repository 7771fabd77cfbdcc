"""Measures on plain arrays, which need no engine."""

from monai_adam.metrics.boxes import box_scores
from monai_adam.metrics.collapse import effective_rank, entropy
from monai_adam.metrics.ranking import mean_of_known, ranking_scores
from monai_adam.metrics.summary import summarize

__all__ = ["box_scores", "effective_rank", "entropy", "mean_of_known", "ranking_scores", "summarize"]
