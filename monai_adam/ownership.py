"""Which files in a folder are our outputs, and may be replaced. All others are the user's."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from monai_adam.errors import InputError, reading
from monai_adam.files import write_json

MARK = ".monai-adam"
FORMAT_VERSION = 1


def read_mark(folder: Path) -> dict[str, Any]:
    """The last ``job`` that wrote to ``folder``, and the names of all our ``outputs`` there."""
    if not (folder / MARK).is_file():
        return {"job": None, "outputs": []}
    with reading(folder / MARK):
        return json.loads((folder / MARK).read_bytes())


def is_output(path: Path) -> bool:
    return path.name in read_mark(path.parent)["outputs"]


def claim_outputs(folder: Path, job: str, names: Iterable[str]) -> None:
    """Mark ``names`` as ours, unless one is there already and is not."""
    ours = set(read_mark(folder)["outputs"])
    for name in set(names) - ours:
        if (folder / name).exists():
            raise InputError(f"{job} would overwrite {folder / name}; choose another output_dir")
        ours.add(name)
    write_json(folder / MARK, {"version": FORMAT_VERSION, "job": job, "outputs": sorted(ours)})
