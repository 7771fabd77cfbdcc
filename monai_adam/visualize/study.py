"""The table and the plot of a few-shot study."""

from pathlib import Path

import pandas as pd

from monai_adam.visualize.charts import plain
from monai_adam.visualize.figures import figure_uri
from monai_adam.visualize.sections import Section, write_sections


def summarize_study(runs: pd.DataFrame, score: str) -> pd.DataFrame:
    """A row for each start and a column for each number of shots: the mean and standard deviation, in percent."""

    def cell(scores: pd.Series) -> str:
        return f"{100 * scores.mean():.1f}" + (f" ± {100 * scores.std():.1f}" if scores.count() > 1 else "")

    table = runs.astype({score: float}).pivot_table(score, "init_weights", "shots", cell, sort=False)
    return table.rename(columns="{}-shot".format).rename_axis(index=None, columns=None)


def write_study_report(path: Path, runs: pd.DataFrame, score: str) -> None:
    from matplotlib.figure import Figure

    shots = list(runs["shots"].unique())
    figure = Figure((6.8, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel="shots", ylabel=score, xticks=range(len(shots)), xticklabels=shots)
    for name, own in runs.astype({score: float}).groupby("init_weights", sort=False):
        scores = own.groupby(own["shots"].map(shots.index))[score].agg(["mean", "std"])
        axes.errorbar(
            scores.index, scores["mean"], scores["std"].fillna(0), marker="o", capsize=3, label=plain(str(name))
        )
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    note = f"Test {score} in percent: the mean and standard deviation over the seeds."
    sections = [Section("Scores", note, summarize_study(runs, score), figure_uri(figure))]
    write_sections(path, "Few-shot study", f"{len(runs)} run(s), listed in study.csv.", sections, {})
