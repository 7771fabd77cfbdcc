"""A segmentation's logits as masks on the source image."""

from collections.abc import Sequence

import cv2
import numpy as np
from monai.config import NdarrayOrTensor
from monai.transforms import Transform
from monai.utils import convert_to_numpy


class LogitsToMasks(Transform):
    """Resize (classes, rows, columns) logits that span an image to its size, and cut them at a probability of a half.

    Gives booleans. The cut comes after the resizing, so edges are smooth.

    Args:
        exclusive: a pixel goes to its likeliest class alone.
    """

    def __init__(self, exclusive: bool = False) -> None:
        self.exclusive = exclusive

    def __call__(self, logits: NdarrayOrTensor, spatial_size: Sequence[int] | None = None) -> np.ndarray:
        planes = convert_to_numpy(logits, np.float32)
        if self.exclusive and len(planes) > 1:  # by how much each class leads both the background and its best rival
            second, first = np.partition(planes, -2, axis=0)[-2:]
            planes = planes - np.maximum(np.where(planes == first, second, first), 0)
        size = (planes.shape[1:] if spatial_size is None else spatial_size)[::-1]
        masks = np.zeros((len(planes), *size[::-1]), bool)
        taken = np.zeros(size[::-1], bool) if self.exclusive and len(planes) > 1 else None
        for plane, mask in zip(planes, masks, strict=True):
            if plane.max() > 0:
                np.greater(cv2.resize(np.ascontiguousarray(plane), tuple(size)), 0, out=mask)
            if taken is not None:
                mask &= ~taken
                taken |= mask
        return masks
