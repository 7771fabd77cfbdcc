"""MIMIC-CXR-JPG, as PhysioNet ships it."""

from pathlib import Path

import pandas as pd

from monai_adam.data.datalist import SPLITS
from monai_adam.errors import reading
from monai_adam.tables import read_table

FRONTAL = ("AP", "PA")
NOT_FINDINGS = ["subject_id", "No Finding"]


def is_mimic(root: Path) -> bool:
    return _table_file(root, "metadata") is not None


def mimic(root: Path) -> pd.DataFrame:
    """The frontal views, with the official split and their study's CheXpert labels, where those files are there."""
    with reading(f"the MIMIC tables in {root}"):
        views = read_table(_table_file(root, "metadata") or root / "mimic-cxr-2.0.0-metadata.csv.gz")
        views = views[views["ViewPosition"].isin(FRONTAL)]
        subject, study = views["subject_id"], "s" + views["study_id"]
        image = "files/p" + subject.str[:2] + "/p" + subject + "/" + study + "/" + views["dicom_id"] + ".jpg"
        table = pd.DataFrame({"image": image, "patient": subject, "report_id": study, "split": ""})
        if file := _table_file(root, "split"):
            table["split"] = views["dicom_id"].map(read_table(file).set_index("dicom_id")["split"].map(SPLITS))
        if file := _table_file(root, "chexpert"):
            labels = read_table(file).drop(columns=NOT_FINDINGS, errors="ignore").set_index("study_id")
            table = table.join(labels.reindex(views["study_id"]).set_axis(table.index))
    return table.fillna("")


def _table_file(root: Path, name: str) -> Path | None:
    return min(root.glob(f"mimic-cxr-*-{name}.csv*"), default=None)
