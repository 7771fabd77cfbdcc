"""Writing phantoms as a data set: pictures, and a datalist for each task."""

import csv
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from monai_adam.data.phantom.lesions import LABELS
from monai_adam.data.phantom.patient import Phantom, check_settings, check_whole_number, draw_phantom
from monai_adam.errors import InputError
from monai_adam.files import atomic_path

_SPLIT_CYCLE = ("train", "val", "test", "train", "train")
_MASK_FOLDERS = {"lungs": "masks", "heart": "masks_heart", "clavicles": "masks_clavicles"}
_COLUMNS = {  # Of each table, after image, patient and split.
    "labels": LABELS,
    "reports": ("report",),
    "boxes": ("label", "x", "y", "w", "h", "side", "zone", "mentioned"),
    "landmarks": ("landmark", "x", "y"),
    **dict.fromkeys(_MASK_FOLDERS, ("label",)),
}
_TITLE = b"Synthetic chest X-ray phantoms, drawn by monai-adam"
_README = """

No real patient is shown, and scores on these pictures say nothing about real X-rays.
Settings: count={count}, size={size}, seed={seed}, omit_share={omit_share}.

labels.csv       every true finding, a column a class
reports.csv      generated text, which leaves out each true finding with a chance of {omit_share}
boxes.csv        a box for every true finding, and whether the report mentions it
landmarks.csv    anatomical points
lungs.csv, heart.csv, clavicles.csv    masks, 255 inside and 0 outside

Geometry is in pixels, x to the right and y down. Left and right are the patient's.
"""


def write_phantoms(folder: str | Path, count: int, size: int = 256, seed: int = 0, omit_share: float = 0.3) -> None:
    """Write ``count`` patients, split 3:1:1 into train, val and test, with a README.txt that lists the tables.

    A larger ``count`` adds patients and changes none; another ``seed`` gives other patients. Phantoms already in
    ``folder`` are replaced, but another data set's tables never are. See ``draw_phantom`` for the other arguments.
    """
    check_whole_number("count", count, least=1)
    check_settings(seed, size, omit_share)
    folder = Path(folder)
    _claim(folder, _README.format(count=count, size=size, seed=seed, omit_share=omit_share))
    tables: dict[str, list[tuple]] = defaultdict(list)
    for patient, patient_seed in enumerate(np.random.SeedSequence(seed).generate_state(count, np.uint64).tolist()):
        phantom = draw_phantom(patient_seed, size, omit_share)
        name = f"synthetic_{patient:05d}.png"
        _write_pictures(folder, name, phantom)
        identity = (f"images/{name}", patient, _SPLIT_CYCLE[patient % len(_SPLIT_CYCLE)])
        for table, rows in _rows(name, phantom).items():
            tables[table] += [(*identity, *row) for row in rows]
    for table, columns in _COLUMNS.items():
        with atomic_path(folder / f"{table}.csv") as path, path.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([("image", "patient", "split", *columns), *tables[table]])


def _claim(folder: Path, description: str) -> None:
    """Make the folders, mark them as holding phantoms, and remove any earlier phantoms."""
    readme, tables = folder / "README.txt", [folder / f"{table}.csv" for table in _COLUMNS]
    subfolders = [folder / name for name in ("images", *_MASK_FOLDERS.values())]
    try:
        taken = [path.name for path in (readme, *tables) if path.exists()]
        if taken and not (readme.is_file() and readme.read_bytes().startswith(_TITLE)):
            raise InputError(f"folder {folder} holds another data set's {taken[0]}; choose a new or empty folder")
        for subfolder in subfolders:
            subfolder.mkdir(parents=True, exist_ok=True)
        readme.write_bytes(_TITLE + description.encode())
    except OSError as error:
        raise InputError(f"folder {folder} cannot be written: {error.strerror}") from error
    for earlier in (*tables, *(path for subfolder in subfolders for path in subfolder.glob("synthetic_*.png"))):
        earlier.unlink(missing_ok=True)


def _write_pictures(folder: Path, name: str, phantom: Phantom) -> None:
    masks = {**phantom.masks, "lungs": phantom.masks["left_lung"] | phantom.masks["right_lung"]}
    pictures = {subfolder: masks[organ] * np.uint8(255) for organ, subfolder in _MASK_FOLDERS.items()}
    for subfolder, picture in {"images": phantom.image, **pictures}.items():
        (folder / subfolder / name).write_bytes(cv2.imencode(".png", picture)[1].tobytes())


def _rows(name: str, phantom: Phantom) -> dict[str, list[tuple]]:
    """What one phantom adds to each table, in the order of ``_COLUMNS``."""
    present = {lesion.label for lesion in phantom.lesions}
    return {
        "labels": [tuple(int(label in present) for label in LABELS)],
        "reports": [(phantom.report,)],
        "boxes": [(each.label, *each.box, each.side, each.zone, int(each.mentioned)) for each in phantom.lesions],
        "landmarks": [(landmark, round(x, 1), round(y, 1)) for landmark, (x, y) in phantom.landmarks.items()],
        **{organ: [(f"{subfolder}/{name}",)] for organ, subfolder in _MASK_FOLDERS.items()},
    }
