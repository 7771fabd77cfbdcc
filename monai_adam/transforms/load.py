"""The one reader of 2D images."""

import os
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import torch
from monai.config import KeysCollection
from monai.data import MetaTensor
from monai.transforms import MapTransform, Transform
from monai.utils import ImageMetaKey, MetaKeys

from monai_adam.transforms.pixels import as_channels_first, check_channels, with_channels
from monai_adam.transforms.readers import read_picture


class LoadImage2D(Transform):
    """Read a PNG, JPEG, TIFF, GIF, BMP, DICOM, or single-slice NIfTI or NRRD file as a viewer shows it.

    The result is a (channels, rows, columns) float32 MetaTensor in 0..1, upright, with bone bright. Its
    ``meta["pixel_spacing"]`` holds the millimetres between rows and between columns, or NaN. No other tag is kept.

    Args:
        channels: 1 or 3 converts every image to grey or to colour. By default each keeps what it needs.

    Raises:
        InputError: the file is missing, damaged, a volume, or over 80 million pixels.
    """

    def __init__(self, channels: int | None = None) -> None:
        self.channels = check_channels(channels)

    def __call__(self, path: str | os.PathLike) -> MetaTensor:
        picture = read_picture(path)
        image = as_channels_first(with_channels(picture.pixels, self.channels))
        meta = {
            ImageMetaKey.FILENAME_OR_OBJ: os.fspath(path),
            MetaKeys.SPATIAL_SHAPE: np.array(image.shape[1:]),
            MetaKeys.ORIGINAL_CHANNEL_DIM: 0,
            "pixel_spacing": np.array(picture.spacing),
        }
        return MetaTensor(torch.from_numpy(image), meta=meta)


class LoadImage2Dd(MapTransform):
    """Dictionary twin of :class:`LoadImage2D`."""

    def __init__(self, keys: KeysCollection, channels: int | None = None, allow_missing_keys: bool = False) -> None:
        super().__init__(keys, allow_missing_keys)
        self.loader = LoadImage2D(channels)

    def __call__(self, data: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        return {**data, **{key: self.loader(data[key]) for key in self.key_iterator(data)}}
