"""Charts of scores."""

from collections.abc import Sequence

import numpy as np

from monai_adam.visualize.figures import figure_uri


def roc_uri(
    classes: Sequence[str], scores: np.ndarray, positive: np.ndarray, known: np.ndarray | None = None
) -> str | None:
    """A ROC curve for each class that has one, from (images, classes) arrays. None if no class has."""
    from matplotlib.figure import Figure

    figure = Figure((6.8, 4.4), layout="constrained")
    axes = figure.add_subplot(
        xlabel="1 - specificity", ylabel="sensitivity", aspect="equal", xlim=(0, 1), ylim=(0, 1.01)
    )
    curves: list = []
    names = []
    for column, name in enumerate(classes):
        rows = slice(None) if known is None else known[:, column]
        truth, ranks = positive[rows, column], np.unique(-scores[rows, column], return_inverse=True)[1]
        if truth.any() and not truth.all():
            rates = (np.r_[0, np.bincount(ranks, side).cumsum() / side.sum()] for side in (~truth, truth))
            curves += axes.plot(*rates, linewidth=1.3, linestyle=("-", "--", ":")[len(curves) // 10 % 3])
            names.append(plain(name))
    if not curves:
        return None
    axes.plot([0, 1], [0, 1], color="#c9d0d8", linewidth=1, zorder=0)
    figure.legend(curves, names, loc="outside right upper", fontsize=8, frameon=False, ncols=1 + len(curves) // 25)
    return figure_uri(figure)


def plain(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")
