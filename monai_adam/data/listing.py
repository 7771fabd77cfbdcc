"""From ``dataset_dir`` and ``datalist`` to a table of images."""

from pathlib import Path

import pandas as pd

from monai_adam.data.cases import Cases, split_cases
from monai_adam.data.datalist import read_datalist
from monai_adam.data.image_list import check_dataset_dir, list_images
from monai_adam.data.layouts.mimic import is_mimic, mimic
from monai_adam.errors import InputError


def list_table(root: Path, datalist: Path | None) -> pd.DataFrame:
    """The datalist, or MIMIC's frontal views, or else every image in the folder. Splits may be blank."""
    if datalist:
        table = read_datalist(datalist, blank_split="").drop_duplicates()
        if table.empty:
            raise InputError(f"datalist {datalist} lists no image")
        return table
    return mimic(root) if is_mimic(root) else pd.DataFrame({"image": list(list_images(root).names())})


def list_cases(dataset_dir: Path, datalist: Path | None = None, split: str | None = None) -> Cases:
    """The images to run a model on, each once: all of them, or one ``split``."""
    root = check_dataset_dir(dataset_dir)
    table = list_table(root, datalist).drop_duplicates("image").reset_index(drop=True)
    return Cases(root, table) if split in (None, "all") else split_cases(root, table).required_split(split or "")
