"""Lesions, each drawn as a change to a chest's density."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from monai_adam.data.phantom.anatomy import SIDES, Chest
from monai_adam.data.phantom.canvas import Canvas, curve, oval

LABELS = ("cardiomegaly", "effusion", "mass", "nodule", "pneumonia", "pneumothorax")
ZONES = ("upper", "middle", "lower")
_FAINTEST = 0.15  # A change under this share of a lesion's strongest is dropped, so that its box is whole and tight.


@dataclass(frozen=True)
class Lesion:
    """One true finding.

    Attributes:
        label: one of ``LABELS``.
        side: the patient's ``left`` or ``right``; None for cardiomegaly.
        zone: the ``upper``, ``middle`` or ``lower`` third of the lung; None for cardiomegaly.
        box: x, y, w, h in pixels, so that it covers ``image[y : y + h, x : x + w]``.
        mentioned: whether the report states it.
    """

    label: str
    side: str | None
    zone: str | None
    box: tuple[int, int, int, int]
    mentioned: bool


def draw_lesion(
    canvas: Canvas, rng: np.random.Generator, chest: Chest, label: str, mentioned: bool
) -> tuple[Lesion, np.ndarray]:
    """Place a lesion at random. Returns it with the layer to add to the chest's density, which is 0 outside its box."""
    if label == "cardiomegaly":  # The chest was drawn with its large heart.
        return Lesion(label, None, None, _box(chest.masks["heart"]), mentioned), np.zeros_like(chest.density)
    draw, zones = _LUNG_LESIONS[label]
    side, zone = str(rng.choice(list(SIDES))), str(rng.choice(zones))
    change = draw(canvas, rng, chest, side, zone)
    visible = np.abs(change) > _FAINTEST * np.abs(change).max()
    return Lesion(label, side, zone, _box(visible), mentioned), change * visible


def _box(mask: np.ndarray) -> tuple[int, int, int, int]:
    x, y, w, h = cv2.boundingRect(mask.astype(np.uint8))
    return x, y, w, h


def _site(rng: np.random.Generator, chest: Chest, side: str, zone: str) -> np.ndarray:
    """A body point well inside a zone of a lung, and to the side of an ordinary heart."""
    lung = chest.lungs[side]
    depth = (ZONES.index(zone) + 0.5) / len(ZONES) + rng.uniform(-0.06, 0.06)
    inner, outer = {"upper": (0.11, 0.18), "middle": (0.15, 0.26), "lower": (0.24, 0.29)}[zone]
    return np.array([rng.uniform(inner, outer), lung.apex[1] + depth * (lung.dome[1] - lung.apex[1])]) * SIDES[side]


def _nodule(canvas: Canvas, rng: np.random.Generator, chest: Chest, side: str, zone: str) -> np.ndarray:
    return rng.uniform(0.24, 0.32) * canvas.fill(oval(_site(rng, chest, side, zone), rng.uniform(0.015, 0.025)))


def _mass(canvas: Canvas, rng: np.random.Generator, chest: Chest, side: str, zone: str) -> np.ndarray:
    centres = rng.normal(_site(rng, chest, side, zone), 0.011, (4, 2))
    lobes = canvas.fill(*(oval(centre, rng.uniform(0.033, 0.05, 2)) for centre in centres), blur=0.004)
    return rng.uniform(0.26, 0.34) * lobes * chest.lungs[side].field


def _pneumonia(canvas: Canvas, rng: np.random.Generator, chest: Chest, side: str, zone: str) -> np.ndarray:
    cloud = canvas.fill(oval(_site(rng, chest, side, zone), rng.uniform(0.06, 0.09, 2)), blur=0.02)
    patches = 1 + 0.2 * canvas.mottle(rng, 44)
    return rng.uniform(0.22, 0.3) * cloud * patches * chest.lungs[side].field


def _effusion(canvas: Canvas, rng: np.random.Generator, chest: Chest, side: str, zone: str) -> np.ndarray:
    """Fluid that hides the diaphragm and climbs the chest wall in a meniscus."""
    level = chest.lungs[side].dome[1] - rng.uniform(0.03, 0.1)
    meniscus = curve((0.02, level + 0.01), (0.18, level + 0.01), (0.29, level - 0.02), (0.38, level - 0.11))
    fluid = canvas.fill(np.vstack([meniscus, (0.42, 1), (0.02, 1)]) * SIDES[side], blur=0.01)
    return fluid * chest.lucency * ~chest.masks["heart"]


def _pneumothorax(canvas: Canvas, rng: np.random.Generator, chest: Chest, side: str, zone: str) -> np.ndarray:
    """A dark cap with no lung markings, bounded by the thin line of the pleura."""
    gap, end = rng.uniform(0.06, 0.1), rng.uniform(0.39, 0.45)
    pleura = curve((0.03, 0.19 + gap), (0.13, 0.15 + gap), (0.28 - gap, 0.25 + gap / 2), (0.34, end)) * SIDES[side]
    cap = canvas.fill(np.vstack([pleura, np.array([(0.45, end), (0.45, 0), (0.03, 0)]) * SIDES[side]]))
    return (0.17 * canvas.stroke([pleura], 0.005, blur=0.002) - cap * (0.14 + chest.markings)) * chest.lungs[side].field


_LUNG_LESIONS: dict[str, tuple[Callable[..., np.ndarray], tuple[str, ...]]] = {
    "effusion": (_effusion, ("lower",)),
    "mass": (_mass, ZONES),
    "nodule": (_nodule, ZONES),
    "pneumonia": (_pneumonia, ZONES),
    "pneumothorax": (_pneumothorax, ("upper",)),
}
