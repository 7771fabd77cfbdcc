"""The demo's stages: each runs the commands that a user would type."""

import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from monai_adam.cli.bundle import copy_bundle
from monai_adam.errors import InputError

CONFIGS = {
    "training": '["configs/train.yaml","configs/presets/cpu.yaml"]',
    "evaluation": "configs/evaluate.yaml",
}
EPOCHS = 4
PHANTOMS, BACKBONE = "../phantoms", "../pretraining/model.pt"


@dataclass(frozen=True)
class Stage:
    """One part of the demo's page: the ``command`` that was run, and the ``page`` that it wrote."""

    title: str
    summary: str
    command: str
    page: str


class Tour:
    """Runs every bundle on the phantoms in ``folder``. Each later one starts from the backbone that it pretrains."""

    def __init__(self, folder: Path, images: int, steps: int) -> None:
        self.folder, self.images, self.steps = folder, images, steps
        self._commands: list[str] = []

    def stages(self) -> list[Stage]:
        return [self.pretrain(), self.match(), self.segment(), self.classify(), self.read_reports(), self.localize()]

    def pretrain(self) -> Stage:
        schedule = {"batch_size": min(self.images // 2, 32), "epochs": EPOCHS, "steps_per_epoch": self.steps // EPOCHS}
        metrics = self._run(
            "adam_pretraining", "training", "pretraining", datalist=f"{PHANTOMS}/labels.csv", **schedule
        )
        summary = (
            f"A ResNet-18 took {metrics['step']} steps on {metrics['images']} phantoms, without their labels. The "
            "backbone is in pretraining/model.pt, and every stage below starts from it."
        )
        return self._stage("Adam-v2 pretraining", summary, "pretraining/report.html")

    def match(self) -> Stage:
        query = {"query": f"{PHANTOMS}/landmarks.csv", "shots": 1, "image_size": 256}
        metrics = self._run("adam_landmarks", "evaluation", "landmarks", checkpoint=BACKBONE, **query)
        summary = (
            f"The points of one phantom were found on {metrics['images']} others, with no training. The median error "
            f"is {metrics['median_error_percent']:.1f}% of the side."
        )
        return self._stage("Zero-shot landmarks", summary, "landmarks/report.html")

    def segment(self) -> Stage:
        metrics = self._learn("adam_segmentation", "segmentation", "lungs.csv", steps=2, shots=3, classes="lungs")
        summary = f"A U-Net learned the lungs from three masks. Its Dice on the test split is {metrics['dice']:.3f}."
        return self._stage("Few-shot segmentation", summary, "segmentation/evaluation/report.html")

    def classify(self) -> Stage:
        metrics = self._learn("adam_classification", "classification", "labels.csv", steps=2, pooling="logsumexp")
        summary = f"A classifier learned six findings from labels. Its mean test AUROC is {metrics['auroc']:.2f}."
        return self._stage("Classification", summary, "classification/evaluation/report.html")

    def read_reports(self) -> Stage:
        words = ["reports", "phantoms/reports.csv", "--output", "reports/findings.csv", "--html", "reports/audit.html"]
        self._call(self.folder, "monai-adam", "monai_adam.cli", words)
        summary = (
            "The phantoms' reports became findings, each with its region and status, in reports/findings.csv. "
            "The audit page highlights every mention in its sentence."
        )
        return self._stage("Labels from reports", summary, "reports/audit.html")

    def localize(self) -> Stage:
        metrics = self._learn("agxnet", "localization", "reports.csv", steps=3, min_positives=1)
        summary = (
            "AGXNet learned where findings are from the reports alone. On the test split, its boxes meet "
            f"{metrics['accuracy@0.1']:.0%} of the true ones at an IoU of 0.1."
        )
        return self._stage("AGXNet", summary, "localization/evaluation/report.html")

    def _learn(self, bundle: str, output: str, table: str, steps: int, **settings: object) -> dict[str, Any]:
        """Train for ``steps`` times the pretraining's steps, and evaluate."""
        datalist = f"{PHANTOMS}/{table}"
        settings |= {"image_size": 128, "epochs": EPOCHS, "steps_per_epoch": steps * self.steps // EPOCHS}
        settings |= {"batch_size": 4 if "shots" in settings else 8}
        self._run(bundle, "training", output, datalist=datalist, init_weights=BACKBONE, **settings)
        return self._run(
            bundle, "evaluation", f"{output}/evaluation", datalist=datalist, checkpoint=f"../{output}/model.pt"
        )

    def _run(self, bundle: str, job: str, output: str, **settings: object) -> dict[str, Any]:
        """Copy a bundle out and run it. Returns its metrics."""
        if not self._commands:
            copy_bundle(bundle, self.folder / bundle)
            self._commands.append(f"cd {bundle}")
        settings = {"dataset_dir": PHANTOMS, "output_dir": f"../{output}", **settings}
        words = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
        self._call(
            self.folder / bundle,
            "python -m monai.bundle",
            "monai.bundle",
            ["run", job, "--config_file", CONFIGS[job], *words],
        )
        return json.loads((self.folder / output / "metrics.json").read_text())

    def _call(self, folder: Path, program: str, module: str, words: list[str]) -> None:
        self._commands.append(f"{program} {shlex.join(words)}")
        print(f"\n$ {self._commands[-1]}", flush=True)
        if subprocess.run([sys.executable, "-m", module, *words], cwd=folder).returncode:
            raise InputError("the demo stopped, for the reason above")

    def _stage(self, title: str, summary: str, page: str) -> Stage:
        commands, self._commands = self._commands, []
        return Stage(title, summary, "\n".join(commands), page)
