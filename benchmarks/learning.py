"""Check that pretraining learned anatomy: find one image's landmarks on other patients, by appearance alone."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch.nn import functional as F

from monai_adam.networks import create_backbone, load_backbone
from monai_adam.transforms import LoadImage2D

PATCH, SIDE, STRIDE = 64, 256, 12  # patches are a quarter of the side, as level 2's anchors are


@torch.no_grad()
def embed(backbone, path, points=None):
    """Unit embeddings of the patches centred on ``points``, or on a grid, and the centres in fractions of the side."""
    image = LoadImage2D(backbone.in_channels)(path).as_tensor()
    ticks = np.arange(STRIDE, SIDE, STRIDE) / SIDE
    centers = np.array([(x, y) for y in ticks for x in ticks]) if points is None else points / image.shape[:0:-1]
    padded = F.pad(F.interpolate(image[None], SIDE, mode="area")[0], [PATCH // 2] * 4, mode="replicate")
    patches = [padded[:, y : y + PATCH, x : x + PATCH] for x, y in (centers * SIDE).round().astype(int)]
    return F.normalize(backbone(torch.stack(patches))), centers


def matching_errors(backbone, root, queries, keys):
    """Distances in percent of the side, for every query, key image and landmark."""
    wanted = [embed(backbone, root / image, points)[0] for image, points in queries]
    errors = []
    for image, points in keys:
        candidates, centers = embed(backbone, root / image)
        _, truth = embed(backbone, root / image, points)
        errors += [np.hypot(*(centers[(query @ candidates.T).argmax(1).numpy()] - truth).T) for query in wanted]
    return 100 * np.concatenate(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("landmarks", type=Path, help="a CSV of image, split, landmark, x, y")
    parser.add_argument("models", nargs="+", help="model.pt files")
    parser.add_argument("--split", default="test")
    parser.add_argument("--count", type=int, default=20)
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.landmarks).sort_values(["image", "landmark"])
    queries, keys = (
        [(image, rows[["x", "y"]].to_numpy()) for image, rows in table[table.split == split].groupby("image")][:count]
        for split, count in (("train", 5), (arguments.split, arguments.count))
    )
    backbones = {path: load_backbone(path) for path in arguments.models}
    first = backbones[arguments.models[0]]
    torch.manual_seed(0)
    for name, backbone in {"untrained": create_backbone(first.name, first.in_channels).eval(), **backbones}.items():
        errors = matching_errors(backbone, arguments.landmarks.parent, queries, keys)
        print(f"{name}: median error {np.median(errors):.1f}%, mean {errors.mean():.1f}%")


if __name__ == "__main__":
    main()
