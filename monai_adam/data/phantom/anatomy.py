"""A chest, as a sum of layers of X-ray density: 0 is air and about 1 is the densest tissue."""

from dataclasses import dataclass

import numpy as np

from monai_adam.data.phantom.canvas import Canvas, curve, oval

SIDES = {"right": np.array([-1, 1]), "left": np.array([1, 1])}  # Multiplies a shape drawn on the left onto that side.


@dataclass(frozen=True)
class Lung:
    """One lung's key points, as x, y in body units, and its ``field``: a layer that is 1 inside it."""

    apex: np.ndarray
    hilum: np.ndarray
    dome: np.ndarray
    costophrenic: np.ndarray
    field: np.ndarray


@dataclass(frozen=True)
class Chest:
    """A chest's ``density`` and the truth about it, with masks and landmarks in pixels.

    Two of the density's layers are kept for lesions to undo: the ``lucency`` that air in the lungs takes from it, and
    the ``markings`` that their vessels add.
    """

    density: np.ndarray
    lucency: np.ndarray
    markings: np.ndarray
    lungs: dict[str, Lung]
    masks: dict[str, np.ndarray]
    landmarks: dict[str, tuple[float, float]]


def draw_chest(canvas: Canvas, rng: np.random.Generator, enlarged_heart: bool) -> Chest:
    """Draw one patient's chest, free of lesions but for the size of its heart."""
    base = rng.uniform(0.64, 0.73)  # The height of the diaphragm.
    lungs = {"right": _lung(canvas, rng, "right", base), "left": _lung(canvas, rng, "left", base + 0.025)}
    carina, knob = rng.normal((0, 0.36), 0.006), rng.normal((0.045, 0.32), 0.006)
    heart = canvas.fill(_heart_outline(rng, base, enlarged_heart), blur=0.004)
    aorta = canvas.fill(oval(knob, rng.uniform(0.036, 0.05)), oval((0.01, 0.48), (0.075, 0.23)), blur=0.006)
    clear = 1 - np.maximum(heart, aorta)
    shrug = rng.uniform(0.01, 0.045)
    collar = curve((0.04, 0.245), (0.12, 0.222), (0.23, 0.21 - shrug), (0.38, 0.205 - 1.3 * shrug))
    clavicles = canvas.stroke([collar * flip for flip in SIDES.values()], rng.uniform(0.021, 0.028))

    air = lungs["right"].field + lungs["left"].field
    depth = canvas.blur(air, 0.03)
    lucency = air * (0.14 + rng.uniform(0.19, 0.25) * depth) * (0.2 + 0.8 * clear)
    markings = air * (_vessels(canvas, rng, lungs) + 0.012 * canvas.mottle(rng, 72)) * (0.3 + 0.7 * clear)
    density = (
        _soft_tissue(canvas, rng, base)
        - lucency
        + 0.09 * heart
        + markings
        + rng.uniform(0.8, 1.25) * (_skeleton(canvas, rng, depth * clear) + 0.12 * clavicles)
        - 0.15 * _airways(canvas, carina, lungs)
    )

    masks = {f"{side}_lung": lung.field * clear > 0.5 for side, lung in lungs.items()}
    masks |= {"heart": heart > 0.5, "clavicles": clavicles > 0.5}
    points = {"carina": carina, "aortic_knob": knob}
    for side, lung in lungs.items():
        points |= {
            f"{side}_apex": lung.apex,
            f"{side}_costophrenic": lung.costophrenic,
            f"{side}_dome": lung.dome,
            f"{side}_clavicle_head": collar[0] * SIDES[side],
        }
    landmarks = {name: tuple(canvas.to_pixels(point).tolist()) for name, point in points.items()}
    return Chest(density, lucency, markings, lungs, masks, landmarks)


def _lung(canvas: Canvas, rng: np.random.Generator, side: str, base: float) -> Lung:
    apex, hilum, dome, corner = rng.normal([(0.125, 0.135), (0.075, 0.43), (0.19, base), (0.345, base + 0.085)], 0.006)
    shoulder = rng.normal((0.255, 0.25), 0.008)
    inner_corner = (0.035, base + 0.04)
    wall = curve(inner_corner, (0.048, 0.34), (0.06, 0.2), apex, (0.195, 0.17), shoulder, (0.315, 0.42), (0.345, 0.62))
    recess = curve(wall[-1], corner + np.array([0.008, -0.02]), corner)
    diaphragm = curve(corner, (0.295, base + 0.03), dome, (0.1, base + 0.012), inner_corner)
    flip = SIDES[side]
    field = canvas.fill(np.vstack([wall, recess, diaphragm]) * flip, blur=0.004)
    return Lung(apex * flip, hilum * flip, dome * flip, corner * flip, field)


def _heart_outline(rng: np.random.Generator, base: float, enlarged: bool) -> np.ndarray:
    width = rng.uniform(0.4, 0.46) if enlarged else rng.uniform(0.26, 0.32)  # The chest is 0.7 wide.
    across = [0.0, -0.2, -0.33, -0.27, 0.1, 0.55, 0.67, 0.53, 0.27, 0.0]
    down = [0.0, 0.15, 0.55, 0.9, 1.0, 0.98, 0.77, 0.42, 0.1, 0.0]
    knots = np.column_stack([across, down]) * (width, base - 0.37) + (rng.normal(0, 0.008), 0.43)
    return curve(*knots)


def _soft_tissue(canvas: Canvas, rng: np.random.Generator, base: float) -> np.ndarray:
    """Neck, shoulders, arms and trunk, thickest along the midline and in the abdomen, with gas in the stomach."""
    girth, shoulder = rng.uniform(0.39, 0.46), rng.uniform(0.06, 0.11)
    neck = curve((0.1, -0.4), (0.1, -0.03), (0.17, 0.04), (0.33, shoulder), (0.52, shoulder + 0.08), (0.74, 0.55))
    flank = curve((0.59, 0.68), (girth + 0.05, 0.47), (girth, 0.51), (girth, 0.8), (girth - 0.01, 1.4))
    half = np.vstack([neck, flank])
    body = canvas.fill(np.vstack([half, half[::-1] * SIDES["right"]]), blur=0.006)
    core = canvas.fill(oval((0, 0.7), (0.36, 0.66)), blur=0.045)
    abdomen = canvas.fill(oval((-0.03, base + 0.36), (0.36, 0.33)), blur=0.04)
    bubble = oval(rng.normal((0.18, base + 0.1), (0.02, 0.005)), rng.uniform((0.035, 0.02), (0.075, 0.04)))
    gas = canvas.fill(bubble, blur=0.008)
    return body * (0.3 + 0.28 * core + 0.14 * abdomen + 0.014 * canvas.mottle(rng, 14)) - rng.uniform(0.1, 0.25) * gas


def _skeleton(canvas: Canvas, rng: np.random.Generator, lung_depth: np.ndarray) -> np.ndarray:
    """Ribs, which stand out most against the lungs, the spine, the shoulder blades and the upper arms."""
    spacing, droop = rng.uniform(0.06, 0.072), rng.uniform(0.035, 0.075)
    back_ribs, front_ribs, blades, arms = [], [], [], []
    for flip in SIDES.values():
        for y in 0.125 + spacing * np.arange(11) + rng.normal(0, 0.003, 11):
            reach = np.interp(y + droop, (0.16, 0.25, 0.42, 0.62), (0.18, 0.265, 0.328, 0.36))
            turn = (reach, y + droop + 0.025)
            arch = (0.4 * reach, y - 0.01), (0.8 * reach, y + 0.4 * droop)
            back_ribs.append(curve((0.035, y + 0.008), *arch, turn) * flip)
            front_ribs.append(curve(turn, (0.88 * reach, y + droop + 0.08), (0.5 * reach, y + droop + 0.14)) * flip)
        edge = rng.uniform(0.23, 0.3)
        blades.append(curve((0.4, 0.2), (edge, 0.2), (edge + 0.01, 0.35), (edge + 0.07, 0.46), (0.4, 0.2)) * flip)
        arms += [oval((0.44, 0.225), 0.048) * flip, curve((0.42, 0.24), (0.6, 0.6), (0.64, 0.56), (0.47, 0.21)) * flip]
    ribs = canvas.stroke(back_ribs, rng.uniform(0.02, 0.027)) + 0.45 * canvas.stroke(front_ribs, 0.024, blur=0.005)
    vertebra = np.array([(-1, -1), (1, -1), (0.85, 0), (1, 1), (-1, 1), (-0.85, 0)]) * (0.034, 0.021)
    spine = canvas.fill(*(vertebra * (1 + 0.25 * y, 1) + (0, y) for y in np.arange(-0.2, 1.25, 0.053)), blur=0.004)
    shoulders = 0.05 * canvas.fill(*blades) + 0.12 * canvas.fill(*arms, blur=0.005)
    return ribs * (0.03 + 0.06 * lung_depth) + 0.08 * spine + shoulders


def _vessels(canvas: Canvas, rng: np.random.Generator, lungs: dict[str, Lung]) -> np.ndarray:
    """Trees that fan out from each hilum, forking and thinning as they go."""
    fan = np.array([-1.25, -0.75, -0.1, 0.5, 0.95, 1.25])  # Radians below the horizontal, for the left lung.
    headings = np.concatenate([np.pi - fan, fan])
    tips = np.repeat([lungs["right"].hilum, lungs["left"].hilum], len(fan), axis=0) + rng.normal(0, 0.01, (12, 2))
    vessels = np.zeros((canvas.size, canvas.size), np.float32)
    for width, density in [(0.016, 0.17), (0.01, 0.11), (0.006, 0.08), (0.004, 0.05)]:
        bends = headings[:, None] + rng.normal(0, 0.22, (len(tips), 3)).cumsum(axis=1)
        steps = np.stack([np.cos(bends), np.sin(bends)], axis=-1) * rng.uniform(0.016, 0.036, (len(tips), 1, 1))
        branches = np.concatenate([tips[:, None], steps], axis=1).cumsum(axis=1)
        vessels = np.maximum(vessels, density * canvas.stroke(branches, width, blur=0.002 + width / 4))
        tips, headings = branches[:, -1].repeat(2, axis=0), (bends[:, -1:] + np.array([-0.4, 0.4])).ravel()
    return vessels


def _airways(canvas: Canvas, carina: np.ndarray, lungs: dict[str, Lung]) -> np.ndarray:
    """The trachea, and a main bronchus from the carina to each hilum."""
    trachea = canvas.stroke([curve((0, -0.02), (-0.003, 0.2), carina - (0, 0.015))], 0.034, blur=0.005)
    bronchi = canvas.stroke([curve(carina - (0, 0.015), lung.hilum) for lung in lungs.values()], 0.02, blur=0.005)
    return np.maximum(trachea, 0.75 * bronchi)
