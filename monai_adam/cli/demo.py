"""Run the bundles on synthetic chest X-rays, in about five minutes, and write a page about it."""

import argparse
import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from monai_adam.cli.bundle import copy_bundle
from monai_adam.errors import InputError

CPU_CONFIG = '["configs/train.yaml","configs/presets/cpu.yaml"]'
PRETRAINING_EPOCHS = 4


@dataclass(frozen=True)
class Stage:
    """One part of the demo's page: the ``command`` that was run, and the ``page`` that it wrote."""

    title: str
    summary: str
    command: str
    page: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?", default="demo", help="default: demo")
    parser.add_argument("--images", type=int, default=200, help="phantoms to draw; default: %(default)s")
    parser.add_argument("--steps", type=int, default=120, help="of pretraining; default: %(default)s")


def run(arguments: argparse.Namespace) -> None:
    from monai_adam.data.phantom import draw_phantom, write_phantoms
    from monai_adam.visualize.demo import write_demo_page

    folder = arguments.folder.absolute()
    if arguments.images < 2 or arguments.steps < PRETRAINING_EPOCHS:
        raise InputError(f"the demo needs --images of 2 or more, and --steps of {PRETRAINING_EPOCHS} or more")
    if not (folder / "phantoms").is_dir() and any(folder.glob("*")):
        raise InputError(f"{folder} holds other files; give the demo a new folder")
    print(f"Drawing {arguments.images} synthetic chest X-rays in {folder / 'phantoms'}", flush=True)
    write_phantoms(folder / "phantoms", arguments.images)
    stages = [read_reports(folder), pretrain(folder, arguments.images, arguments.steps)]
    write_demo_page(folder / "index.html", [draw_phantom(seed) for seed in range(4)], stages)
    print(f"\nOpen {folder / 'index.html'}")


def read_reports(folder: Path) -> Stage:
    words = ["reports", "phantoms/reports.csv", "--output", "reports/findings.csv", "--html", "reports/audit.html"]
    command = run_command(folder, "monai-adam", "monai_adam.cli", words)
    summary = (
        "The phantoms' reports became findings, each with its region and status, in reports/findings.csv. "
        "The audit page highlights every mention in its sentence."
    )
    return Stage("Labels from reports", summary, command, "reports/audit.html")


def pretrain(folder: Path, images: int, steps: int) -> Stage:
    command = run_bundle(
        folder,
        "adam_pretraining",
        dataset_dir="../phantoms/images",
        output_dir="../pretraining",
        batch_size=min(images, 32),
        epochs=PRETRAINING_EPOCHS,
        steps_per_epoch=steps // PRETRAINING_EPOCHS,
    )
    metrics = json.loads((folder / "pretraining/metrics.json").read_text())
    summary = (
        f"A ResNet-18 took {metrics['step']} steps on {metrics['images']} phantoms, without their labels. It ended at "
        f"a loss of {metrics['loss']:.2f}, with embeddings of effective rank {metrics['effective_rank']:.0f}. "
        "The backbone is in pretraining/model.pt."
    )
    return Stage("Adam-v2 pretraining", summary, command, "pretraining/report.html")


def run_bundle(folder: Path, name: str, **settings: object) -> str:
    """Copy a bundle out and train it with its ``cpu`` preset, as a user would. Returns the command."""
    copy_bundle(name, folder / name)
    words = ["run", "training", "--config_file", CPU_CONFIG]
    words += [word for setting, value in settings.items() for word in (f"--{setting}", str(value))]
    return f"cd {name}\n" + run_command(folder / name, "python -m monai.bundle", "monai.bundle", words)


def run_command(folder: Path, program: str, module: str, words: list[str]) -> str:
    """Run ``module`` in ``folder``. Returns the command as a user would type it, starting with ``program``."""
    command = f"{program} {shlex.join(words)}"
    print(f"\n$ {command}", flush=True)
    if subprocess.run([sys.executable, "-m", module, *words], cwd=folder).returncode:
        raise InputError("the demo stopped, for the reason above")
    return command
