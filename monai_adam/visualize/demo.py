"""The demo's front page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from monai_adam.visualize.figures import image_uri
from monai_adam.visualize.overlays import GREEN, RED, YELLOW
from monai_adam.visualize.pages import write_page


def write_demo_page(path: Path, phantoms: Sequence[Any], stages: Sequence[Any]) -> None:
    """Show some ``phantoms`` with their truth, and link to each stage's own page."""
    examples = [{"picture": image_uri(_annotate(phantom)), "report": phantom.report} for phantom in phantoms]
    write_page(path, "demo.html", examples=examples, stages=stages)


def _annotate(phantom: Any) -> np.ndarray:
    picture = cv2.cvtColor(phantom.image, cv2.COLOR_GRAY2RGB)
    for mask in phantom.masks.values():
        contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(picture, contours, -1, GREEN)
    for lesion in phantom.lesions:
        cv2.rectangle(picture, [round(value) for value in lesion.box], YELLOW)
    for x, y in phantom.landmarks.values():
        cv2.circle(picture, (round(x), round(y)), 2, RED, cv2.FILLED)
    return picture.transpose(2, 0, 1) / 255
