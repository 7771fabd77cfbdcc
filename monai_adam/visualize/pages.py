"""Self-contained HTML pages from the templates beside this module."""

from pathlib import Path
from typing import Any

import jinja2

from monai_adam.files import atomic_path

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("monai_adam.visualize"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_page(path: str | Path, template: str, **values: Any) -> None:
    """Fill ``template`` with ``values``, which are escaped, and write it to ``path``."""
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", errors="replace") as page:
        page.writelines(_TEMPLATES.get_template(template).generate(**values))
