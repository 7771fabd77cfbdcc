"""Pictures and charts as data URIs, to embed in a page."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

CHART_COLUMNS = 3


def image_uri(image: np.ndarray) -> str:
    """A (channels, rows, columns) image in 0..1."""
    pixels = np.rint(np.clip(image, 0, 1) * 255).astype(np.uint8)
    png = io.BytesIO()
    Image.fromarray(pixels[0] if len(pixels) == 1 else pixels.transpose(1, 2, 0)).save(png, "png")
    return _png_uri(png)


def curves_uri(
    history: Sequence[Mapping[str, float]], titles: Mapping[str, str], marks: Sequence[float] = (), axis: str = "step"
) -> str:
    """A chart against ``axis`` for each key of ``titles`` that ``history`` has, with dotted lines at ``marks``."""
    from matplotlib.figure import Figure

    names = [name for name in titles if any(name in record for record in history)]
    rows = math.ceil(len(names) / CHART_COLUMNS)
    figure = Figure((3.6 * CHART_COLUMNS, 2.3 * rows), layout="tight")
    for index, name in enumerate(names):
        axes = figure.add_subplot(rows, CHART_COLUMNS, index + 1)
        steps, values = zip(*((record[axis], record[name]) for record in history if name in record), strict=True)
        axes.plot(steps, values, color="#1f6fb2", linewidth=1.4, marker="." if len(steps) < 20 else "")
        for mark in marks:
            axes.axvline(mark, color="#8a94a0", linestyle=":", linewidth=1)
        axes.set(xlim=(0, history[-1][axis] * 1.02))
        axes.set_title(titles[name], fontsize=10, loc="left")
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    return figure_uri(figure)


def figure_uri(figure: Any) -> str:
    """A matplotlib figure."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return _png_uri(png)


def _png_uri(png: io.BytesIO) -> str:
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
