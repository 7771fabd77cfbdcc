"""The output folder: whose run it holds, and the file that resumes it."""

import logging
from functools import cached_property
from typing import Any

from filelock import FileLock, Timeout

from monai_adam.data import ImageList
from monai_adam.engines.runtime import Runtime
from monai_adam.engines.settings import Settings
from monai_adam.errors import InputError
from monai_adam.files import PARTIAL_SUFFIX
from monai_adam.networks.checkpoint_format import CheckpointFormat

RESUME_FORMAT = CheckpointFormat("monai-adam resume", version=1)
SAMPLED_FILES = 16

logger = logging.getLogger(__name__)


class RunFolder:
    """Guards ``output_dir``, so that a run resumes its own work and never overwrites another's."""

    def __init__(self, settings: Settings, files: ImageList, runtime: Runtime) -> None:
        self.path, self.runtime = settings.output_dir, runtime
        self.resume_file, self.model_file = self.path / "resume.pt", self.path / "model.pt"
        self.skipped_file = self.path / "skipped.txt"
        self._identity = {
            "recipe": settings.recipe(),
            "source": [str(settings.dataset_dir), files.digest() if settings.datalist else None],
            "files": files.digest(SAMPLED_FILES),
        }
        self._lock = FileLock(self.path / ".lock", timeout=0, is_singleton=True)

    def claim(self) -> None:
        """Take the folder until :meth:`release`. Refuses if another run is using it, or has left its work there."""
        self.runtime.share(self._claim)

    def release(self) -> None:
        self._lock.release(force=True)

    @cached_property
    def resolved(self) -> dict[str, Any]:
        """What the run to resume worked out from its data, and keeps if files come or go. Empty for a new run."""
        return self.runtime.share(lambda: self._read().get("resolved", {}))

    def load(self) -> dict[str, Any]:
        """The saved state, in every process; empty for a new run."""
        return self.runtime.share(self._read)

    def save(self, state: dict[str, Any]) -> None:
        RESUME_FORMAT.save(self.resume_file, self._identity | state)

    def _read(self) -> dict[str, Any]:
        return RESUME_FORMAT.load(self.resume_file) if self.resume_file.exists() else {}

    def _claim(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise InputError(f"another run is writing to output_dir {self.path}") from None
        except OSError as error:
            raise InputError(f"output_dir {self.path}: {error.strerror}") from error
        if saved := self._read():
            self._check_same_run(saved)
        elif self.model_file.exists():
            raise InputError(f"output_dir {self.path} holds a model.pt but no resume.pt; choose another output_dir")
        for leftover in self.path.glob(f".*.pt.*{PARTIAL_SUFFIX}"):
            leftover.unlink()

    def _check_same_run(self, saved: dict[str, Any]) -> None:
        recipe: Any = self._identity["recipe"]
        differences = [
            f"{name} was {value}, not {recipe[name]}"
            for name, value in saved["recipe"].items()
            if recipe.get(name, value) != value
        ]
        same_files = saved["files"] == self._identity["files"]
        if not same_files and saved["source"] != self._identity["source"]:
            differences.append(f"it trained on other images, from {saved['source'][0]}")
        if differences:
            raise InputError(
                f"output_dir {self.path} holds a different run ({'; '.join(differences)}); choose another output_dir"
            )
        if not same_files:
            logger.warning("Images have come or gone since this run began. It goes on with those that are there now.")
