import numpy as np
import pytest
import torch
from PIL import Image

from monai_adam.data.phantom import draw_phantom


def pytest_collection_modifyitems(items):
    for item in items:
        for marker in item.iter_markers("cuda"):
            needed = marker.kwargs.get("gpus", 1)
            if torch.cuda.device_count() < needed:
                item.add_marker(pytest.mark.skip(reason=f"needs {needed} CUDA GPU(s)"))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def chest_folder(tmp_path_factory):
    """Twelve small synthetic chests. Copy the folder before changing it."""
    folder = tmp_path_factory.mktemp("chests")
    for seed in range(12):
        Image.fromarray(draw_phantom(seed, size=96).image).save(folder / f"{seed:02}.png")
    return folder
