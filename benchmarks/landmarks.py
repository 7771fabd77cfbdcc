"""Match landmarks from several single queries, in the default mode and the exact one: errors and time."""

import argparse
import json
import logging
import os
import tempfile
import time
from pathlib import Path

import pandas as pd
from ignite.engine import Events

from benchmarks.harness import markdown, parse_bundle


def match(data, output, **settings):
    """Each match, and the seconds an image from files to files, without the set-up and the report."""
    parser = parse_bundle("adam_landmarks", config="evaluate", dataset_dir=data, output_dir=output, shots=1, **settings)
    evaluator, marks = parser.get_parsed_content("evaluator"), []
    evaluator.add_event_handler(
        Events.EPOCH_STARTED | Events.ITERATION_COMPLETED, lambda: marks.append(time.perf_counter())
    )
    evaluator.run()
    return pd.read_csv(Path(output, "landmarks.csv")), (marks[-1] - marks[0]) / len(evaluator.dataset)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with landmarks.csv")
    parser.add_argument("--split", default="test")
    parser.add_argument("--queries", type=int, default=6)
    parser.add_argument("--images", type=int, help="only so many of the split")
    parser.add_argument("--modes", nargs="+", default=["fast"], choices=["fast", "exact"])
    parser.add_argument("--settings", type=json.loads, default={}, help="for every run, as JSON")
    arguments = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    logging.disable(logging.INFO)
    data, rows = arguments.data.absolute(), {}
    truth = pd.read_csv(data / "landmarks.csv").query("split == @arguments.split")
    with tempfile.TemporaryDirectory() as scratch:
        truth[truth["image"].isin(truth["image"].unique()[: arguments.images])].to_csv(
            listed := Path(scratch, "true.csv")
        )
        common = {"query": data / "landmarks.csv", "datalist": listed, "split": arguments.split} | arguments.settings
        for mode in arguments.modes:
            runs = [match(data, f"{scratch}/out", mode=mode, seed=seed, **common) for seed in range(arguments.queries)]
            errors, matches = [table["error_percent"] for table, _ in runs], pd.concat(table for table, _ in runs)
            sure = matches["confidence"] > matches["confidence"].quantile(0.25)
            rows[mode] = {
                "mean": sum(each.mean() for each in errors) / len(runs),
                "median": sum(each.median() for each in errors) / len(runs),
                "worst query's mean": max(each.mean() for each in errors),
                "mean, less the least confident quarter": matches["error_percent"][sure].mean(),
                "seconds an image": sum(seconds for _, seconds in runs) / len(runs),
            }
    print(markdown(pd.DataFrame(rows).T))


if __name__ == "__main__":
    main()
