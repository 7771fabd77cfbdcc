"""The page about a pretraining run."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from monai_adam.keys import LossKeys, ViewKeys
from monai_adam.visualize.figures import curves_uri, image_uri
from monai_adam.visualize.pages import write_page

CURVES = {
    "place_accuracy": "Place accuracy (chance is 0.06)",
    LossKeys.LOCALIZABILITY.value: "Localizability loss",
    LossKeys.COMPOSABILITY.value: "Composability loss",
    LossKeys.DECOMPOSABILITY.value: "Decomposability loss",
    "teacher_entropy": "Teacher's entropy (nats)",
    "teacher_information": "Teacher's information (nats)",
    "effective_rank": "Effective rank of the embeddings",
    "images_per_second": "Images a second",
    "data_wait_share": "Share of time waiting for data",
}


def write_pretraining_report(
    path: Path,
    metrics: Mapping[str, Any],
    history: Sequence[Mapping[str, float]],
    probes: Sequence[Mapping[str, float]],
    views: Mapping[str, Any],
    settings: Mapping[str, Any],
    skipped: Sequence[str],
    warning: str | None,
) -> None:
    """Write the curves of ``history``, one anchor's ``views``, the skipped files and the settings as one page."""
    stage_ends = [
        before["step"]
        for before, after in itertools.pairwise(history)
        if before["level"] != after["level"] or (LossKeys.COMPOSABILITY in before) != (LossKeys.COMPOSABILITY in after)
    ]
    write_page(
        path,
        "pretraining.html",
        metrics=metrics,
        curves=curves_uri([*probes, *history], CURVES, stage_ends),
        views={key.value: [image_uri(view) for view in np.asarray(views[key])] for key in ViewKeys if key in views},
        settings=settings,
        skipped=skipped,
        warning=warning,
    )
