"""Versioned checkpoint files, written atomically and opened without running code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from monai_adam import __version__
from monai_adam.errors import InputError
from monai_adam.files import atomic_path


@dataclass(frozen=True)
class CheckpointFormat:
    """A dictionary of tensors and plain values, marked with its ``format`` and ``format_version``."""

    name: str
    version: int

    def save(self, path: str | Path, content: dict[str, Any]) -> None:
        marks = {"format": self.name, "format_version": self.version, "monai_adam_version": __version__}
        with atomic_path(path) as partial, partial.open("wb") as file:
            torch.save(marks | content, file)

    def load(self, path: str | Path) -> dict[str, Any]:
        """The content, on the CPU. Tensors are mapped from the file, so reading only the plain values is quick."""
        try:
            content = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except Exception as error:  # torch raises all kinds on a damaged file
            raise InputError(f"{path}: damaged, or not a {self.name} file") from error
        if not isinstance(content, dict) or content.get("format") != self.name:
            held = ", ".join(map(str, list(content)[:5])) if isinstance(content, dict) else type(content).__name__
            raise InputError(f"{path}: not a {self.name} file; it holds {held}")
        if content["format_version"] > self.version:
            raise InputError(f"{path}: saved in format {content['format_version']} by a newer monai-adam; upgrade")
        return content


BACKBONE_FORMAT = CheckpointFormat("monai-adam backbone", version=1)
MODEL_FORMAT = CheckpointFormat("monai-adam model", version=1)
