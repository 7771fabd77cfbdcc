"""Train AGXNet's cpu preset with parts turned off, and score each on the test split. A finished run is not repeated."""

import argparse
import json
from pathlib import Path

import pandas as pd
import torch

from benchmarks.harness import markdown, run_bundle
from monai_adam.data.phantom import write_phantoms
from monai_adam.reports import Label, ReportMatrices, read_reports

VARIANTS = {
    "plain": {"beta": 0, "pu": False},
    "attention": {"pu": False},
    "attention with PU": {},
    "plain, no atlas": {"beta": 0, "pu": False, "atlas": None},
    "attention, no atlas": {"pu": False, "atlas": None},
    "attention with PU, no atlas": {"atlas": None},
}
SCORES = ["auroc", "auprc", "accuracy@0.1", "accuracy@0.3", "region_named"]


def true_alphas(data):
    """Among the validation images whose report is silent on a finding, the share that has it."""
    truth = pd.read_csv(data / "labels.csv").set_index("image").rename(columns=str.lower)
    matrices = ReportMatrices.from_reports(read_reports(data / "reports.csv"))
    silent = pd.DataFrame(matrices.observation_labels() == Label.UNLABELLED, matrices.ids, matrices.observations)
    truth = truth[truth["split"] == "val"].rename(columns={"infiltration": "infiltrate"})
    return truth[truth.columns.intersection(silent.columns)].where(silent.loc[truth.index]).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with reports.csv, labels.csv and boxes.csv")
    parser.add_argument("output", type=Path)
    parser.add_argument("--phantoms", type=int, help="first draw so many into the folder, if it is not there")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--settings", type=json.loads, default={}, help="for every run, as JSON")
    arguments = parser.parse_args()
    data = arguments.data
    if arguments.phantoms and not data.exists():
        write_phantoms(data, arguments.phantoms)
    scores, alphas = {}, {}
    for variant in arguments.variants:
        for seed in arguments.seeds:
            output = arguments.output / f"{variant} {seed}"
            settings = arguments.settings | VARIANTS[variant]
            run_bundle("agxnet", ["cpu"], dataset_dir=data, output_dir=output, seed=seed, **settings)
            truth = {"dataset_dir": data, "checkpoint": output / "model.pt"}
            scores[variant, seed] = run_bundle("agxnet", config="evaluate", datalist=data / "labels.csv", **truth)
            scores[variant, seed]["region_named"] = run_bundle("agxnet", config="evaluate", **truth)["region_named"]
            if variant == "attention with PU":
                last = torch.load(output / "resume.pt", weights_only=True)["log"]["history"][-1]
                alphas[f"seed {seed}"] = {key[6:]: value for key, value in last.items() if key.startswith("alpha/")}
    by_variant = pd.DataFrame.from_dict(scores, orient="index")[SCORES].astype(float).groupby(level=0, sort=False)
    spread = by_variant.std().map(lambda value: "" if pd.isna(value) else f" ± {value:.3f}")
    print(markdown(by_variant.mean().map("{:.3f}".format) + spread), end="\n\n")
    print(markdown(pd.DataFrame({"true alpha": true_alphas(data), **alphas}).T))


if __name__ == "__main__":
    main()
