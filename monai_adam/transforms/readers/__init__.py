"""File formats in, one kind of picture out. ``LoadImage2D`` is the public face of this package."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from monai_adam.errors import InputError
from monai_adam.transforms.readers.jsrt import is_jsrt, read_jsrt
from monai_adam.transforms.readers.picture import Picture
from monai_adam.transforms.readers.raster import read_raster
from monai_adam.transforms.readers.slices import read_nifti, read_nrrd
from monai_adam.transforms.readers.tiff import TIFF_SIGNATURES, read_tiff

__all__ = ["Picture", "looks_like_image", "read_picture"]

DICOM_SIGNATURE = b"DICM"
RASTER_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp")
DICOM_SUFFIXES = (".dcm", ".dicom")
NIFTI_SUFFIXES = (".nii", ".nii.gz")
NRRD_SUFFIXES = (".nrrd", ".nhdr")
IMAGE_SUFFIXES = (*RASTER_SUFFIXES, *DICOM_SUFFIXES, *NIFTI_SUFFIXES, *NRRD_SUFFIXES)


def read_picture(path: str | os.PathLike) -> Picture:
    """Decode a 2D image file. Whatever is wrong with it becomes an ``InputError`` that names it."""
    path = Path(path)
    try:
        picture = _reader_for(path)(path)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # decoders raise all kinds on a damaged file
        cause = getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"{path}: {cause}") from error
    return replace(picture, pixels=np.ascontiguousarray(_drop_redundant_channels(picture.pixels)))


def looks_like_image(path: str) -> bool:
    """Whether a file found in a folder is meant as an image: by its suffix, or by DICOM's signature."""
    name = Path(path).name.lower()
    if name.endswith(IMAGE_SUFFIXES) or is_jsrt(Path(name)):
        return True
    try:
        return name != "dicomdir" and Path(path).is_file() and _head(Path(path)).endswith(DICOM_SIGNATURE, 128)
    except OSError:
        return False


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(132)


def _reader_for(path: Path) -> Callable[[Path], Picture]:
    name, head = path.name.lower(), _head(path)
    if head.endswith(DICOM_SIGNATURE, 128) or name.endswith(DICOM_SUFFIXES):
        from monai_adam.transforms.readers.dicom import read_dicom

        return read_dicom
    if is_jsrt(path):
        return read_jsrt
    if head.startswith(TIFF_SIGNATURES):
        return read_tiff
    if name.endswith(NIFTI_SUFFIXES):
        return read_nifti
    return read_nrrd if name.endswith(NRRD_SUFFIXES) else read_raster


def _drop_redundant_channels(pixels: np.ndarray) -> np.ndarray:
    """Drop alpha, and keep one channel of a grey picture that was saved as colour."""
    if pixels.ndim == 2:
        return pixels
    first = pixels[..., 0]
    if pixels.shape[2] < 3 or all(np.array_equal(first, pixels[..., channel]) for channel in (1, 2)):
        return first
    return pixels[..., :3]
