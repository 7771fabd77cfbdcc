"""Running a segmentation network whole or in tiles."""

from monai.inferers import Inferer, SimpleInferer, SlidingWindowInferer

TILES_AT_ONCE = 8


def segmentation_inferer(tile_size: int | None = None) -> Inferer:
    """With ``tile_size``, windows of that side overlap by a quarter, and each counts most at its centre."""
    if not tile_size:
        return SimpleInferer()
    return SlidingWindowInferer((tile_size, tile_size), TILES_AT_ONCE, overlap=0.25, mode="gaussian")
