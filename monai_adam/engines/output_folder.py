"""The folder that a job writes to."""

import itertools
from collections.abc import Sequence
from typing import Any

from filelock import FileLock, Timeout

from monai_adam.data.dataset import list_skipped
from monai_adam.engines.runtime import Runtime
from monai_adam.engines.settings import Settings
from monai_adam.errors import InputError
from monai_adam.files import write_json
from monai_adam.ownership import claim_outputs, read_mark


class OutputFolder:
    """Guards ``output_dir``: one job at a time writes there, and it replaces no file that is not ours.

    Training, evaluation and inference may share a folder. The last job's report, metrics, settings and list of skipped
    files have the plain names, and another job's are kept with its name in front, as in ``training_report.html``.

    Args:
        outputs: the names of the other files and folders that the job writes.
    """

    def __init__(self, settings: Settings, runtime: Runtime, outputs: Sequence[str] = ()) -> None:
        self.path, self.settings, self.runtime = settings.output_dir, settings, runtime
        self.report_file, self.metrics_file = self.path / "report.html", self.path / "metrics.json"
        self.settings_file, self.skipped_file = self.path / "settings.json", self.path / "skipped.txt"
        self._records = self.report_file, self.metrics_file, self.settings_file, self.skipped_file
        self._outputs = [self.path / name for name in outputs]
        self._lock = FileLock(self.path / ".lock", timeout=0, is_singleton=True)

    def claim(self) -> None:
        """Take the folder until :meth:`release`, or refuse."""
        self.runtime.share(self._claim)

    def release(self) -> None:
        self._lock.release(force=True)

    def skipped(self) -> list[str]:
        """A line for each file that was skipped."""
        return sorted(set(self.skipped_file.read_text("utf-8").splitlines())) if self.skipped_file.exists() else []

    def write_skipped(self, problems: Sequence[str]) -> None:
        """Start the list of skipped files afresh. Without ``problems`` there is none."""
        self.skipped_file.unlink(missing_ok=True)
        if problems:
            list_skipped(self.skipped_file, problems)

    def write_settings(self, **resolved: Any) -> dict[str, Any]:
        """Write and return the settings, with what the runtime and the job have ``resolved``."""
        runtime = self.runtime
        machine = {
            "device": str(runtime.device),
            "precision": runtime.precision,
            "num_workers": runtime.num_workers,
            "processes": runtime.world_size,
        }
        settings = self.settings.model_dump(mode="json") | machine | resolved
        write_json(self.settings_file, settings)
        return settings

    def _claim(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise InputError(f"another run is writing to output_dir {self.path}") from None
        except OSError as error:
            raise InputError(f"output_dir {self.path}: {error.strerror}") from error
        self._check()
        job, last_job = self.settings.job, read_mark(self.path)["job"]
        claim_outputs(self.path, job, (output.name for output in (*self._outputs, *self._records)))
        if last_job not in (None, job):
            for file in filter(lambda file: file.exists(), self._records):
                file.replace(file.with_name(f"{last_job}_{file.name}"))

    def _check(self) -> None:
        """An earlier job's output may be this one's input, such as masks that have been corrected."""
        for given, output in itertools.product(self.settings.inputs(), self._outputs):
            if given.resolve().is_relative_to(output.resolve()):
                raise InputError(
                    f"{self.settings.job} would overwrite its own input {given}; choose another output_dir"
                )
