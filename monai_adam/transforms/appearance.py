"""Jitter and blur of one view."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

LUMA = np.array([0.299, 0.587, 0.114])
WHITE = 1 - 2e-6  # so that rounding never passes 1, and only steps that stretch the range need a clip
FAINTEST_BLUR = 0.25  # below this sigma, a neighbour weighs under 0.04%
_GREY_AXIS_CROSS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / math.sqrt(3)


@dataclass(frozen=True)
class Appearance:
    """Factors for brightness, contrast and saturation; a hue shift in turns; a blur's sigma in pixels."""

    brightness: float = 1.0
    contrast: float = 1.0
    saturation: float = 1.0
    hue: float = 0.0
    blur: float = 0.0

    def apply(self, pixels: np.ndarray, white: float, out: np.ndarray) -> None:
        """Write (rows, columns[, RGB]) ``pixels`` in 0..``white`` to float32 ``out`` in 0..1, changed in that order."""
        gain = self.brightness * WHITE / white
        if self.brightness > 1:  # saturate first, so that one pass does both brightness and contrast
            pixels = cv2.threshold(pixels, white / self.brightness, 0, cv2.THRESH_TRUNC)[1]
        means = cv2.mean(pixels)
        mean = means[0] if out.ndim == 2 else float(LUMA @ means[:3])
        cv2.addWeighted(pixels, gain * self.contrast, pixels, 0, gain * (1 - self.contrast) * mean, out, cv2.CV_32F)
        if self.contrast > 1:
            _clip(out)
        if out.ndim == 3 and (self.saturation != 1 or self.hue):
            cv2.transform(out, self._color_matrix(), dst=out)
            _clip(out)
        if self.blur > FAINTEST_BLUR:
            width = 2 * math.ceil(3 * self.blur) + 1
            cv2.GaussianBlur(out, (width, width), self.blur, dst=out)

    def _color_matrix(self) -> np.ndarray:
        """A blend with the grey picture, then a turn of RGB space about its grey axis."""
        saturate = self.saturation * np.eye(3) + (1 - self.saturation) * LUMA
        cos, sin = math.cos(math.tau * self.hue), math.sin(math.tau * self.hue)
        return (cos * np.eye(3) + (1 - cos) / 3 + sin * _GREY_AXIS_CROSS) @ saturate


def _clip(pixels: np.ndarray) -> None:
    pixels.clip(0, WHITE, out=pixels)
