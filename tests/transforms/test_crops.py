import copy

import numpy as np
import pytest
import torch
from ignite.engine import Engine
from monai.data import DataLoader, Dataset, MetaTensor
from monai.transforms import Compose

from monai_adam.errors import InputError
from monai_adam.handlers import CurriculumHandler
from monai_adam.transforms import (
    CropScaleCurriculum,
    CropScaleCurriculumd,
    Pyramid,
    RandAnchorCrop,
    RandAnchorCropd,
    SplitParts,
    SplitPartsd,
)


def numbered(rows, columns):
    return torch.arange(rows * columns, dtype=torch.float32).view(1, rows, columns)


def test_anchor_is_a_crop_of_the_levels_size(rng):
    for _ in range(30):
        rows, columns, level = *rng.integers(1, 70, 2).tolist(), int(rng.integers(4))
        image = numbered(rows, columns)
        anchor = RandAnchorCrop(level).set_random_state(level)(MetaTensor(image))
        height, width = max(rows // 2**level, 1), max(columns // 2**level, 1)
        top, left = divmod(int(anchor[0, 0, 0]), columns)
        assert torch.equal(anchor.as_tensor(), image[:, top : top + height, left : left + width])
        assert anchor.affine[:2, -1].tolist() == [top, left]
        window = RandAnchorCrop(level).set_random_state(level)(Pyramid.from_pixels(image[0].numpy()))
        assert (window.rows, window.columns) == (range(top, top + height), range(left, left + width))


def test_anchor_reaches_every_position():
    crop = RandAnchorCrop(1).set_random_state(0)
    assert {int(crop(numbered(4, 4))[0, 0, 0]) for _ in range(120)} == {0, 1, 2, 4, 5, 6, 8, 9, 10}


def test_anchor_twin_crops_keys_alike_and_follows_the_seed():
    def crops(seed):
        transform = Compose([RandAnchorCropd(["image", "label"], level=2)]).set_random_state(seed)
        return transform({"image": numbered(64, 48), "label": numbered(64, 48)})

    assert torch.equal(crops(1)["image"], crops(1)["label"])
    assert not torch.equal(crops(1)["image"], crops(2)["image"])


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="level"):
        RandAnchorCrop(-1)
    with pytest.raises(InputError, match="channels, rows, columns"):
        RandAnchorCrop(1)(torch.zeros(1, 8, 8, 8))


def test_parts_come_row_by_row():
    image = numbered(4, 6)
    expected = torch.stack([image[:, :2, :3], image[:, :2, 3:], image[:, 2:, :3], image[:, 2:, 3:]])
    assert torch.equal(SplitPartsd("image")({"image": image})["image"], expected)


def test_parts_lose_no_pixel(rng):
    for _ in range(40):
        (rows, columns), grid = rng.integers(3, 30, 2).tolist(), tuple(rng.integers(1, 4, 2).tolist())
        parts = SplitParts(grid)(numbered(rows, columns).numpy())
        assert parts.shape == (np.prod(grid), 1, -(-rows // grid[0]), -(-columns // grid[1]))
        assert len(parts.unique()) == rows * columns


def test_curriculum_goes_coarse_to_fine_in_each_phase():
    crop, widths = CropScaleCurriculum([1, 2], [0, 1, 1]), []
    for epoch in range(6):
        crop.set_epoch(epoch)
        widths.append(crop(numbered(16, 16)).shape[-1])
    assert widths == [16, 8, 8, 8, 4, 4]


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_the_level_reaches_persistent_workers(start_method):
    curriculum = copy.deepcopy(CropScaleCurriculumd("image", [1, 1], [0, 0, 1]))
    dataset = Dataset([{"image": numbered(16, 16)}] * 4, Compose([curriculum]))
    loader = DataLoader(dataset, 1, batch_size=2, persistent_workers=True, multiprocessing_context=start_method)
    seen = []
    engine = Engine(lambda _, batch: seen.append((batch["phase"][0], batch["image"].shape[-1])))
    CurriculumHandler(curriculum).attach(engine)
    engine.run(loader, max_epochs=3)
    assert seen == [("localizability", 16)] * 2 + [("localizability", 8)] * 2 + [("joint", 4)] * 2
