"""PNG, JPEG, TIFF, GIF and BMP. Pillow reads the header; OpenCV decodes, as it keeps 16 bits in colour too."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageSequence, UnidentifiedImageError

from monai_adam.transforms.readers.picture import Picture, check_size, to_full_range

TIFF_PHOTOMETRIC, WHITE_IS_ZERO = 262, 0


def read_raster(path: Path) -> Picture:
    content = path.read_bytes()
    try:
        header = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "TIFF", "GIF", "BMP"))
    except UnidentifiedImageError:
        raise ValueError("not a PNG, JPEG, TIFF, GIF, BMP, DICOM, NIfTI or NRRD image") from None
    negative = getattr(header, "tag_v2", {}).get(TIFF_PHOTOMETRIC) == WHITE_IS_ZERO
    check_size(header.height, header.width, _count_slices(header))
    values = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if values is None:
        raise ValueError(f"a damaged or incomplete {header.format} file")
    pixels = to_full_range(values[..., 2::-1] if values.ndim == 3 else values)
    return Picture(~pixels if negative and values.itemsize > 1 else pixels)  # OpenCV inverts only up to 8 bits


def _count_slices(header: Image.Image) -> int:
    """Frames of the first one's size: a smaller one is a thumbnail, and a camera's second JPEG a preview."""
    if header.format == "MPO" or not getattr(header, "is_animated", False):
        return 1
    size = header.size
    return sum(frame.size == size for frame in ImageSequence.Iterator(header))
