"""Adam-v2's zero-shot analyses (Hosseinzadeh Taher, Gotway and Liang, 2024, section 4.1), each with a control."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from monai_adam.transforms.pyramid import Pyramid, Region

Embed = Callable[[Iterable[tuple[Pyramid, Region]]], torch.Tensor]
STEPS = (0.25, 0.5, 0.75)
CUTS = (  # a rectangle in 2, 3 and 4 parts: each part's left, top, width and height
    ((0, 0, 0.5, 1), (0.5, 0, 0.5, 1)),
    ((0, 0, 0.5, 1), (0.5, 0, 0.5, 0.5), (0.5, 0.5, 0.5, 0.5)),
    ((0, 0, 0.5, 0.5), (0.5, 0, 0.5, 0.5), (0, 0.5, 0.5, 0.5), (0.5, 0.5, 0.5, 0.5)),
)


class Trial(NamedTuple):
    """A ``target`` region of an image, whose embedding the weighted sum of the ``sources``' should point along."""

    image: Pyramid
    target: Region
    sources: list[Region]
    weights: list[float]


class Cosines(NamedTuple):
    """Each trial's cosine, and that of its target with a trial from another image and place."""

    related: np.ndarray
    unrelated: np.ndarray


def draw_trials(images: Sequence[Pyramid], patch_size: float, seed: int = 0) -> dict[str, list[Trial]]:
    """Three trials an image for each of ``part-whole``, ``interpolation`` and ``extrapolation``."""
    random = np.random.default_rng(seed)
    trials: dict[str, list[Trial]] = {"part-whole": [], "interpolation": [], "extrapolation": []}

    def patch(center: np.ndarray) -> Region:
        return Region(center[0], center[1], patch_size, patch_size)

    for image in images:
        for cut, t in zip(CUTS, STEPS, strict=True):
            size = random.uniform(patch_size, 2 * patch_size, 2)
            corner = random.uniform(0, 1 - size)
            boxes = np.array([(0, 0, 1, 1), *cut], float).reshape(-1, 2, 2)[..., :: random.choice([1, -1])]
            whole, *parts = (Region(*(corner + size * (start + side / 2)), *(size * side)) for start, side in boxes)
            trials["part-whole"].append(Trial(image, whole, parts, [1.0] * len(parts)))
            a, b, c, d = random.uniform(patch_size / 2, 1 - patch_size / 2, (4, 2))
            trials["interpolation"].append(Trial(image, patch(a + t * (b - a)), [patch(a), patch(b)], [1 - t, t]))
            trials["extrapolation"].append(
                Trial(image, patch(d), [patch(c), patch(c + (d - c) / (1 + t))], [-t, 1 + t])
            )
    return trials


def run_trials(embed: Embed, trials: Sequence[Trial]) -> Cosines:
    embeddings = embed((trial.image, region) for trial in trials for region in (trial.target, *trial.sources))
    groups = embeddings.split([1 + len(trial.sources) for trial in trials])
    targets = torch.stack([group[0] for group in groups])
    sums = torch.stack([torch.tensor(trial.weights) @ group[1:] for trial, group in zip(trials, groups, strict=True)])
    return Cosines(*(F.cosine_similarity(targets, each).numpy() for each in (sums, sums.roll(len(STEPS), 0))))


def place_cosines(embeddings: torch.Tensor, places: torch.Tensor, images: torch.Tensor) -> Cosines:
    """Localizability: each patch's mean cosine with other images' patches of its own place, and of other places."""
    similarity = F.normalize(embeddings) @ F.normalize(embeddings).T
    same, apart = places[:, None] == places, images[:, None] != images
    means = (similarity.masked_fill(~(pairs & apart), torch.nan).nanmean(dim=1) for pairs in (same, ~same))
    return Cosines(*(each[~each.isnan()].numpy() for each in means))


def grid_places(side: int, patch_size: float) -> list[Region]:
    """``side`` x ``side`` patches over the middle of the image: stand-ins for landmarks on images posed alike."""
    ticks = np.linspace(0.2, 0.8, side).tolist()
    return [Region(x, y, patch_size, patch_size) for y in ticks for x in ticks]
