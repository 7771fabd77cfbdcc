"""Where the installed bundles are."""

from importlib.resources import files
from pathlib import Path


def shipped_bundles() -> dict[str, Path]:
    """Their folders, by name."""
    root = Path(str(files("monai_adam.bundles")))
    return {configs.parent.name: configs.parent for configs in sorted(root.glob("*/configs"))}
