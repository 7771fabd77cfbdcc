"""Fundus sets with masks."""

import re
from pathlib import Path

import pandas as pd

from monai_adam.data.layouts.files import image_paths, paths_by_stem


def drive(root: Path) -> pd.DataFrame:
    """Vessels, by the first observer. Some releases withhold the test split's masks, and then have no test split."""
    files = paths_by_stem(root)
    rows = [
        {"image": path, "split": "test" if named[2] == "test" else "train", "vessels": files[f"{named[1]}_manual1"]}
        for stem, path in files.items()
        if (named := re.fullmatch(r"(\d+)_(training|test)", stem)) and f"{named[1]}_manual1" in files
    ]
    return pd.DataFrame(rows)


def drishti_gs(root: Path) -> pd.DataFrame:
    """The optic disc."""
    files = paths_by_stem(root)
    rows = [
        {
            "image": str(path),
            "split": "test" if "Test" in path.parts else "train",
            "optic disc": f"softmap:{files[f'{path.stem}_ODsegSoftmap']}",
        }
        for path in image_paths(root)
        if "Images" in path.parts and f"{path.stem}_ODsegSoftmap" in files
    ]
    return pd.DataFrame(rows)
