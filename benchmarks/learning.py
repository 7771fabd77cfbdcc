"""Does pretraining learn anatomy? Pretrain with the cpu preset and its variants, and measure on another data set.

Each variant gets the base recipe's time, and so its own number of steps. A finished run is not repeated.
"""

import argparse
import json
import logging
import os
import tempfile
import time
from pathlib import Path

import pandas as pd
import torch

from benchmarks.harness import markdown, parse_bundle, pause_every, run_bundle
from monai_adam.networks import create_backbone, save_backbone

VARIANTS = {
    "random, before": None,
    "random, after": {},
    "imagenet, before": None,
    "imagenet, after": {"init_weights": "imagenet"},
    "localizability alone": {"localizability_epochs": [0, 3, 9], "joint_epochs": []},
    "mean reduction": {"part_reduction": "mean"},
    "full-size parts": {"part_scale": 1},
    "one level": {"joint_epochs": [0, 0, 12]},
}
OTHER_PACE = ("localizability alone", "full-size parts")
MATCHING = {"mode": "exact", "patch_size": 0.25, "stride": 1 / 28, "edge_windows": True}
ANALYSES = ("localizability", "part-whole", "interpolation", "extrapolation")


def steps_in_equal_time(data, settings):
    """For an epoch, from the two recipes' steps in turn."""
    with tempfile.TemporaryDirectory() as scratch:
        parsers = [
            parse_bundle("adam_pretraining", ["cpu"], output_dir=f"{scratch}/{at}", **data, **own)
            for at, own in enumerate(({}, settings))
        ]
        jobs, spent = [pause_every(parser.get_parsed_content("train::trainer"), 3) for parser in parsers], [0.0, 0.0]
        for turn in range(8):
            start = time.process_time()
            jobs[turn % 2]()
            spent[turn % 2] += (time.process_time() - start) * (turn > 1)
    return round(parsers[0]["steps_per_epoch"] * spent[0] / spent[1])


def pretrain(name, data, folder):
    if name.endswith("before"):
        torch.manual_seed(0)
        save_backbone(create_backbone("resnet18", 1, name.partition(",")[0]), folder / "model.pt", view_size=64)
    elif not (folder / "metrics.json").exists():
        pace = {"steps_per_epoch": steps_in_equal_time(data, VARIANTS[name])} if name in OTHER_PACE else {}
        run_bundle("adam_pretraining", ["cpu"], output_dir=folder, **data, **VARIANTS[name], **pace)


def measure(name, probe, split, folder):
    model, data = folder / "model.pt", {"dataset_dir": probe, "split": split}
    query = {"query": probe / "landmarks.csv", "shots": 1, "seed": 1}
    matched = run_bundle("adam_landmarks", config="evaluate", checkpoint=model, **data, **query, **MATCHING)
    (scores,) = run_bundle("adam_pretraining", config="evaluate", checkpoint=model, max_images=40, **data)[
        "checkpoints"
    ].values()
    row = {kind: f"{matched[f'{kind}_error_percent']:.1f}" for kind in ("median", "mean")}
    row |= {analysis: f"{scores[analysis]:.2f} / {scores[f'{analysis}_unrelated']:.2f}" for analysis in ANALYSES}
    if name.endswith(("before", "after")):
        lungs = {"dataset_dir": probe, "datalist": probe / "lungs.csv"}
        short = {"shots": 3, "image_size": 128, "epochs": 12}
        run_bundle("adam_segmentation", ["cpu"], output_dir=folder / "lungs", init_weights=model, **short, **lungs)
        scored = run_bundle(
            "adam_segmentation", config="evaluate", checkpoint=folder / "lungs/model.pt", split=split, **lungs
        )
        row["3-shot Dice"] = f"{scored['dice']:.3f}"
    steps = 0 if name.endswith("before") else json.loads((folder / "metrics.json").read_text())["step"]
    return {"steps": steps, **row}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder with labels.csv, whose training split is pretrained on")
    parser.add_argument("probe", type=Path, help="a folder with landmarks.csv and lungs.csv")
    parser.add_argument("output", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    arguments = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    logging.disable(logging.INFO)
    data, rows = {"dataset_dir": arguments.images, "datalist": arguments.images / "labels.csv"}, {}
    for name in arguments.variants:
        pretrain(name, data, arguments.output / name)
        rows[name] = measure(name, arguments.probe, arguments.split, arguments.output / name)
    print(markdown(pd.DataFrame(rows).T.fillna("")))


if __name__ == "__main__":
    main()
