"""The images of a task with labels, and their splits."""

import hashlib
import logging
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from monai_adam.data.image_list import ImageList, image_stem
from monai_adam.errors import InputError

HELD_OUT_SHARE = 0.1
FEWEST_TO_SPLIT = 10
SAMPLED_FILES = 256

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cases:
    """A row for each image, with ``image`` (relative to ``root``), ``patient``, ``split`` and the task's own columns.

    A row keeps its number, the table's index, through every selection. Labels are looked up by it.

    Attributes:
        drawn: the splits that the data did not name.
    """

    root: Path
    table: pd.DataFrame
    drawn: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def files(self) -> ImageList:
        return ImageList(self.root, self.table["image"])

    @cached_property
    def rows(self) -> np.ndarray:
        return self.table.index.to_numpy()

    def split(self, *names: str) -> "Cases":
        """Those in the named splits; ``all`` is every one."""
        return self if "all" in names else replace(self, table=self.table[self.table["split"].isin(names)])

    def required_split(self, name: str) -> "Cases":
        if not len(chosen := self.split(name)):
            found = ", ".join(sorted(set(self.table["split"]))) or "none"
            raise InputError(f"there is no usable {name} image under {self.root}; the splits with images are: {found}")
        return chosen

    def split_to_score(self, name: str | None, trained_on: Sequence[Sequence[int]]) -> "Cases":
        """The named split, or else the images that a model with the :meth:`sample` ``trained_on`` has not seen.

        Those are the test split, or failing that the validation split; or all of new data that names no split.
        """
        marks = {tuple(mark) for mark in trained_on}
        names = {mark[0] for mark in marks}
        alike = (at for at, image in enumerate(self.table["image"]) if _hash(image_stem(image)) in names)
        seen = self.select(np.array([at for at in alike if _fingerprint(self.files[at]) in marks], int))
        unseen = "all" if "test" in self.drawn and not len(seen) else "test" if len(self.split("test")) else "val"
        if name is None and not len(self.split(unseen)):
            raise InputError(f"no image under {self.root} was held out from training; --split all scores them anyway")
        if len(leaked := seen.split(name or unseen)):
            problem = f"the model was trained on {leaked.files.name(0)}, which is in the {name or unseen} split here"
            if name is None:
                raise InputError(
                    f"{problem}. Give the dataset_dir and datalist of its training, or else name a --split"
                )
            logger.warning("The scores are too good: %s", problem)
        chosen = self.required_split(name or unseen)
        logger.info("Scoring %s image(s): the split is %s", f"{len(chosen):,}", name or unseen)
        return chosen

    def sample(self) -> list[tuple[int, int]]:
        """Fingerprints of some training files, by which a model knows them again wherever they are."""
        files = self.split("train").files
        return [_fingerprint(files[at]) for at in range(0, len(files), len(files) // SAMPLED_FILES + 1)]

    def select(self, positions: np.ndarray) -> "Cases":
        return replace(self, table=self.table.iloc[positions])

    def digest(self, *labels: np.ndarray) -> str:
        """A fingerprint of the table and of any arrays of ``labels``."""
        digest = hashlib.sha256(self.table.to_csv().encode(errors="replace"))
        for array in labels:
            digest.update(array.tobytes())
        return digest.hexdigest()


def split_cases(root: Path, table: pd.DataFrame) -> Cases:
    """Check a table's splits, and fill in those that are blank. An image without a patient is its own.

    A row with no split follows its patient, or else trains. If no row has a split, a tenth of the patients test.
    If none validates, a tenth of them do. The draw depends on each patient's name alone: it is the same for every
    seed, and as images come and go. Fewer than ten patients all train.
    """
    table = table.reset_index(drop=True)
    blank = pd.Series("", table.index)
    patients = table.get("patient", blank).where(lambda named: named != "", table["image"])
    table = table.assign(patient=patients, split=table.get("split", blank))
    named = table[table["split"] != ""]
    for key in ("image", "patient"):
        pairs = named.drop_duplicates([key, "split"])
        if len(twice := pairs[key][pairs[key].duplicated()]):
            splits = " and ".join(pairs["split"][pairs[key] == twice.iloc[0]])
            raise InputError(
                f"{key} {twice.iloc[0]} is in {splits}; the scores would be too good. Keep it to one split"
            )
    if len(twice := table["image"][table["image"].duplicated()]):
        raise InputError(f"image {twice.iloc[0]} is listed twice, with different entries; keep one row")
    splits = patients.map(defaultdict(lambda: "train", zip(named["patient"], named["split"], strict=True)))
    drawn = ("val", "test") if named.empty else () if (splits == "val").any() else ("val",)
    for split in drawn if patients[splits == "train"].nunique() >= FEWEST_TO_SPLIT else ():
        splits[_draw(patients[splits == "train"], split)] = split
    return Cases(root, table.assign(split=splits), drawn)


def draw_test(table: pd.DataFrame, share: float) -> pd.DataFrame:
    """For a data set with no official split: about ``share`` of the patients test."""
    tests = table.index.isin(_draw(table["patient"], "test", share))
    return table.assign(split=np.where(tests, "test", "train"))


def _draw(patients: pd.Series, split: str, share: float = HELD_OUT_SHARE) -> pd.Index:
    """The rows of about a ``share`` of the patients, and of one at least."""
    lots = np.array([_hash(f"{split} {name}") / 2**48 for name in patients])
    return patients.index[lots <= max(share, lots.min(initial=1))]


def _fingerprint(path: str) -> tuple[int, int]:
    """Hashes of a file's name and of its content."""
    try:
        return _hash(image_stem(path)), zlib.crc32(Path(path).read_bytes())
    except (OSError, ValueError):  # reading it as an image names the cause
        return _hash(image_stem(path)), -1


def _hash(text: str) -> int:
    """48 bits that are the same in every process and release."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:6], "big")
