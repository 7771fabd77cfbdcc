"""CSV tables, read as text and written so that a spreadsheet runs none of it."""

import gzip
from pathlib import Path
from typing import TYPE_CHECKING, Any

from monai_adam.files import atomic_path

if TYPE_CHECKING:
    import pandas as pd


def read_table(path: Path, **options: Any) -> "pd.DataFrame":
    """Every cell as text, from UTF-8 with commas, semicolons or tabs; gzipped if its name says so."""
    import pandas as pd

    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        header = next((line for line in file if line.strip()), "")
    text = {"dtype": str, "keep_default_na": False, "index_col": False, "skipinitialspace": True}
    table = pd.read_csv(path, sep=max(",;\t", key=header.count), **text, **options)
    table = table.rename(columns=str.strip).fillna("")
    if len(twice := table.columns[table.columns.str.lower().duplicated()]):
        raise ValueError(f"two columns are named {twice[0]}")
    return table


def write_table(path: str | Path, table: "pd.DataFrame") -> None:
    """Write ``table`` without its index, with numbers to six digits."""
    words = table.select_dtypes(exclude="number")
    table = table.assign(**{name: words[name].map(as_text) for name in words}).rename(columns=as_text)
    with atomic_path(path) as partial:
        table.to_csv(partial, index=False, float_format="%.6g", errors="replace")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that opens like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
