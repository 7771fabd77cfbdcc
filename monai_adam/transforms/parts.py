"""An anchor's parts: the cells of a grid, row by row."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import torch
from monai.config import KeysCollection, NdarrayOrTensor
from monai.transforms import MapTransform, Transform
from monai.utils import convert_to_tensor

from monai_adam.errors import InputError
from monai_adam.transforms.pyramid import Region


def grid_cells(grid: tuple[int, int] = (2, 2)) -> list[Region]:
    """The cells of a (rows, columns) grid, row by row."""
    rows, columns = grid
    if rows < 1 or columns < 1:
        raise InputError(f"grid needs at least one row and one column, not {grid}")
    return [
        Region((column + 0.5) / columns, (row + 0.5) / rows, 1 / columns, 1 / rows)
        for row in range(rows)
        for column in range(columns)
    ]


class SplitParts(Transform):
    """Cut a (channels, rows, columns) image into a (parts, channels, part rows, part columns) tensor, row by row.

    Where the grid does not divide a side, neighbours share a line of pixels, so that none is lost.
    """

    def __init__(self, grid: tuple[int, int] = (2, 2)) -> None:
        self.cells = grid_cells(grid)

    def __call__(self, img: NdarrayOrTensor) -> torch.Tensor:
        image = convert_to_tensor(img, track_meta=False)
        if image.ndim != 3:
            raise InputError(f"expected a (channels, rows, columns) image, not {tuple(image.shape)}")
        _, rows, columns = image.shape
        return torch.stack(
            [image[:, _span(cell.y, cell.height, rows), _span(cell.x, cell.width, columns)] for cell in self.cells]
        )


class SplitPartsd(MapTransform):
    """Dictionary twin of :class:`SplitParts`."""

    def __init__(self, keys: KeysCollection, grid: tuple[int, int] = (2, 2), allow_missing_keys: bool = False) -> None:
        super().__init__(keys, allow_missing_keys)
        self.splitter = SplitParts(grid)

    def __call__(self, data: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        return {**data, **{key: self.splitter(data[key]) for key in self.key_iterator(data)}}


def _span(center: float, share: float, side: int) -> slice:
    slack = 1e-9  # a third of 9 must not come out as 2.999... or 3.000...1
    start = math.floor((center - share / 2) * side + slack)
    return slice(start, start + math.ceil(share * side - slack))
