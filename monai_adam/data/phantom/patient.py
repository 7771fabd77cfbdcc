"""One synthetic patient: a chest, its lesions, their X-ray and its report."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from monai_adam.data.phantom.anatomy import draw_chest
from monai_adam.data.phantom.canvas import Canvas
from monai_adam.data.phantom.lesions import LABELS, Lesion, draw_lesion
from monai_adam.data.phantom.report import compose_report
from monai_adam.errors import InputError

_PREVALENCE = 0.2  # Of each label, independently of the others.
_SMALLEST_SIZE = 32


@dataclass(frozen=True, eq=False)
class Phantom:
    """A synthetic frontal chest X-ray and the truth about it.

    Attributes:
        image: (rows, columns) uint8, bone bright.
        masks: (rows, columns) bool for ``left_lung``, ``right_lung``, ``heart`` and ``clavicles``. The lungs leave out
            what lies behind the heart; the clavicles overlap them.
        landmarks: x, y in pixels, whole numbers being pixel centres, of ``carina`` and ``aortic_knob``, and, after
            ``left_`` or ``right_``, of ``apex``, ``costophrenic``, ``dome`` (of the diaphragm) and ``clavicle_head``.
        lesions: every true finding, at most one of a label.
        report: one line, with FINDINGS and IMPRESSION sections.
    """

    image: np.ndarray
    masks: dict[str, np.ndarray]
    landmarks: dict[str, tuple[float, float]]
    lesions: tuple[Lesion, ...]
    report: str


def draw_phantom(seed: int, size: int = 256, omit_share: float = 0.3) -> Phantom:
    """Draw the patient that ``seed`` stands for.

    Args:
        seed: fixes the anatomy, the lesions and the exposure, whatever the other arguments.
        size: the picture's side in pixels, at least 32.
        omit_share: the chance, from 0 to 1, that the report leaves out each true finding.
    """
    check_settings(seed, size, omit_share)
    rng, report_rng = (np.random.default_rng(stream) for stream in np.random.SeedSequence(seed).spawn(2))
    labels = [label for label in LABELS if rng.random() < _PREVALENCE]
    canvas = Canvas(size, rng)
    chest = draw_chest(canvas, rng, enlarged_heart="cardiomegaly" in labels)
    density, lesions = chest.density, []
    for label in labels:
        lesion, change = draw_lesion(canvas, rng, chest, label, mentioned=bool(report_rng.random() >= omit_share))
        density = density + change
        lesions.append(lesion)
    image = _expose(density, rng)
    return Phantom(image, chest.masks, chest.landmarks, tuple(lesions), compose_report(report_rng, lesions))


def check_settings(seed: object, size: object, omit_share: object) -> None:
    """Raise an ``InputError`` that names the first argument that ``draw_phantom`` cannot take."""
    check_whole_number("seed", seed, least=0)
    check_whole_number("size", size, least=_SMALLEST_SIZE)
    if not isinstance(omit_share, Real) or not 0 <= float(omit_share) <= 1:
        raise InputError(f"omit_share must be a number from 0 to 1, not {omit_share!r}")


def check_whole_number(name: str, value: object, least: int) -> None:
    """Raise an ``InputError`` that names the argument unless it is an integer of at least ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def _expose(density: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Grey levels from density, through the S-shaped response of a detector, with grain."""
    contrast, middle, grain = rng.uniform((3.8, 0.44, 0.005), (5.4, 0.58, 0.014)).tolist()
    response = 1 / (1 + np.exp(contrast * (middle - density)))
    grey = 1.08 * response - 0.05 + grain * rng.standard_normal(density.shape, dtype=np.float32)
    return np.rint(255 * grey.clip(0, 1)).astype(np.uint8)
