"""Vetting and caching the images before the first step."""

import logging
from dataclasses import dataclass

import numpy as np

from monai_adam.data import ImageList, PyramidCache
from monai_adam.data.cache import Inventory
from monai_adam.data.dataset import list_skipped
from monai_adam.engines.run_folder import RunFolder
from monai_adam.engines.runtime import Runtime
from monai_adam.errors import InputError

PROBLEMS_SHOWN = 3

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PreparedImages:
    """The readable files, their positions in the list that was given, and the channels to train with."""

    files: ImageList
    positions: np.ndarray
    channels: int


def prepare_images(
    files: ImageList, cache: PyramidCache, folder: RunFolder, runtime: Runtime, channels: int | None = None
) -> PreparedImages:
    """Fill the cache, and list the unreadable files in the run's folder. Without ``channels``, most images' count."""
    inventory = runtime.share(lambda: _take_inventory(files, cache, folder, runtime.cores))
    if runtime.local_rank == 0 and not runtime.is_main:
        cache.fill(files, runtime.cores)  # another node: nothing is left to do if it shares the first one's disk
    runtime.wait_for_all()
    readable = np.flatnonzero(inventory.channels)
    mostly_color = np.count_nonzero(inventory.channels == 3) >= len(readable) / 2
    kept = files.select(readable) if inventory.problems else files
    return PreparedImages(kept, readable, channels or 1 + 2 * int(mostly_color))


def _take_inventory(files: ImageList, cache: PyramidCache, folder: RunFolder, threads: int) -> Inventory:
    try:
        inventory = cache.fill(files, threads)
    except OSError as error:
        raise InputError(f"cache_dir {cache.folder}: {error.strerror}") from error
    problems = inventory.problems
    folder.skipped_file.unlink(missing_ok=True)
    if problems:
        list_skipped(folder.skipped_file, problems)
    if len(problems) == len(files):
        raise InputError(f"none of the {len(files)} file(s) is a readable 2D image; the first is {problems[0]}")
    for problem in problems[:PROBLEMS_SHOWN]:
        logger.warning("Skipping %s", problem)
    skipped = f"; {len(problems):,} skipped, listed in {folder.skipped_file}" if problems else ""
    logger.info("%s images, %s of them cached%s", f"{len(files) - len(problems):,}", f"{inventory.cached:,}", skipped)
    return inventory
