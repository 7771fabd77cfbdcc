"""Run the bundles on synthetic chest X-rays, in about five minutes, and write a page about it."""

import argparse
from pathlib import Path

from monai_adam.cli.tour import EPOCHS, Tour
from monai_adam.errors import InputError

FEWEST_IMAGES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?", default="demo", help="default: demo")
    parser.add_argument("--images", type=int, default=200, help="phantoms to draw; default: %(default)s")
    parser.add_argument(
        "--steps", type=int, default=80, help="of pretraining; the others scale with it; default: %(default)s"
    )


def run(arguments: argparse.Namespace) -> None:
    from monai_adam.data.phantom import draw_phantom, write_phantoms
    from monai_adam.visualize.demo import write_demo_page

    folder = arguments.folder.absolute()
    if arguments.images < FEWEST_IMAGES or arguments.steps < EPOCHS:
        raise InputError(f"the demo needs --images of {FEWEST_IMAGES} or more, and --steps of {EPOCHS} or more")
    if not (folder / "phantoms").is_dir() and any(folder.glob("*")):
        raise InputError(f"{folder} holds other files; give the demo a new folder")
    print(f"Drawing {arguments.images} synthetic chest X-rays in {folder / 'phantoms'}", flush=True)
    write_phantoms(folder / "phantoms", arguments.images)
    stages = Tour(folder, arguments.images, arguments.steps).stages()
    write_demo_page(folder / "index.html", [draw_phantom(seed) for seed in range(4)], stages)
    print(f"\nOpen {folder / 'index.html'}")
