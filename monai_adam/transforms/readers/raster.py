"""PNG, JPEG, GIF and BMP. Pillow reads the header; OpenCV decodes, as it keeps 16 bits in colour too."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from monai_adam.errors import InputError
from monai_adam.transforms.readers.picture import Picture, check_size, to_full_range


def read_raster(path: Path) -> Picture:
    content = path.read_bytes()
    try:
        header = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "BMP"))
    except UnidentifiedImageError:
        raise InputError("not a PNG, JPEG, TIFF, GIF, BMP, DICOM, NIfTI or NRRD image") from None
    frames = 1 if header.format == "MPO" else getattr(header, "n_frames", 1)  # a camera's second JPEG is a preview
    check_size(header.height, header.width, frames)
    values = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if values is None:
        raise InputError(f"a damaged or incomplete {header.format} file")
    return Picture(to_full_range(values[..., 2::-1] if values.ndim == 3 else values))
