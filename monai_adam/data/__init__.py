"""Finding, caching and serving images."""

from monai_adam.data.cache import PyramidCache
from monai_adam.data.datalist import read_datalist
from monai_adam.data.dataset import PyramidDataset
from monai_adam.data.image_list import ImageList, list_images
from monai_adam.data.sampler import StepSampler

__all__ = ["ImageList", "PyramidCache", "PyramidDataset", "StepSampler", "list_images", "read_datalist"]
