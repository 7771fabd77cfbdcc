"""Conventions for pixels in OpenCV's layout: (rows, columns) for grey, (rows, columns, RGB) for colour."""

import cv2
import numpy as np

from monai_adam.errors import InputError


def white_level(pixels: np.ndarray) -> float:
    """The value of white: 1 for floats, the type's largest for integers."""
    return 1.0 if pixels.dtype.kind == "f" else 256.0**pixels.itemsize - 1


def count_channels(pixels: np.ndarray) -> int:
    return 1 if pixels.ndim == 2 else pixels.shape[2]


def check_channels(channels: int | None) -> int | None:
    if channels not in (None, 1, 3):
        raise InputError(f"channels must be 1 or 3, not {channels!r}")
    return channels


def with_channels(pixels: np.ndarray, channels: int | None) -> np.ndarray:
    """Convert to grey (1) or to colour (3); None leaves the pixels as they are."""
    if channels in (None, count_channels(pixels)):
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY if channels == 1 else cv2.COLOR_GRAY2RGB)


def shrink(pixels: np.ndarray, max_side: int) -> np.ndarray:
    """Average a larger picture down to ``max_side`` pixels on its longer side."""
    if (zoom := max_side / max(pixels.shape[:2])) >= 1:
        return pixels
    size = [max(round(side * zoom), 1) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def as_channels_first(pixels: np.ndarray) -> np.ndarray:
    """(channels, rows, columns) float32 in 0..1."""
    return np.divide(np.atleast_3d(pixels).transpose(2, 0, 1), white_level(pixels), dtype=np.float32, order="C")
