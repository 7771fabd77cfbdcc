"""Copy a bundle out of the package, to run or to edit."""

import argparse
import shutil
from pathlib import Path

from monai_adam.errors import InputError
from monai_adam.shipped import shipped_bundles


def copy_bundle(name: str, folder: Path) -> None:
    """Copy a bundle into ``folder``. A file there that differs from the bundle's is never overwritten."""
    bundles = shipped_bundles()
    if name not in bundles:
        raise InputError(f"there is no bundle named {name!r}; choose from {', '.join(bundles)}")
    for source in filter(Path.is_file, bundles[name].rglob("*")):
        target = folder / source.relative_to(bundles[name])
        if target.exists() and target.read_bytes() != source.read_bytes():
            raise InputError(f"{target} exists and differs from the bundle's; nothing was copied, choose a new folder")
    shutil.copytree(bundles[name], folder, dirs_exist_ok=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the bundle, such as adam_pretraining")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="where to put it")


def run(arguments: argparse.Namespace) -> None:
    copy_bundle(arguments.name, arguments.folder)
    print(f"Copied {arguments.name} to {arguments.folder}. Its docs/README.md says how to run it.")
