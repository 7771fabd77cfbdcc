"""Writing findings.csv."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from monai_adam.files import atomic_path
from monai_adam.reports.findings import Report
from monai_adam.tables import as_text

COLUMNS = ("report_id", "observation", "anatomy", "status", "sentence")


@contextmanager
def findings_writer(path: str | Path) -> Iterator[Callable[[Report], None]]:
    """Yield a function that adds a report's rows. The file appears only when the block ends without an error."""
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)

        def write(report: Report) -> None:
            rows = dict.fromkeys(finding[:4] for finding in report.findings)
            table.writerows(map(as_text, (report.id, *row)) for row in rows)

        yield write
