"""A table of scores by class, as the content of ``metrics.json``."""

import json
from typing import Any

from monai_adam.metrics.ranking import mean_of_known

COUNTS = ("positives", "cases", "cases_with_boxes")


def summarize(table: Any, key: str) -> dict[str, Any]:
    """Each score's mean over the classes that have it, then the rows under ``key``. What is undefined is None."""
    means = {name: mean_of_known(table[name].astype(float)) for name in table if name not in COUNTS}
    return means | {key: json.loads(table.to_json(orient="index"))}
