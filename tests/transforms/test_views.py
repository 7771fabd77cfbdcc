import numpy as np
import pytest
import torch
from monai.data import DataLoader, Dataset
from monai.transforms import Compose
from PIL import Image
from scipy import ndimage
from torchvision.transforms import functional as TF

from monai_adam.errors import InputError
from monai_adam.transforms import Augmentation, Pyramid, RandAnchorCropd, RandPartWholeViews, RandPartWholeViewsd
from monai_adam.transforms.appearance import Appearance
from monai_adam.transforms.pyramid import Region

STILL = Augmentation(jitter_prob=0, max_blur=0, max_degrees=0)


def smooth(rng, rows, columns):
    field = ndimage.gaussian_filter(rng.random((rows, columns)), (rows / 16, columns / 16))
    return ((field - field.min()) / np.ptp(field)).astype(np.float32)


@pytest.mark.parametrize("shape", [(1, 300, 200), (3, 77, 501), (1, 1, 1), (1, 3, 900)])
def test_fourteen_views_of_any_image(shape):
    views = RandPartWholeViews().set_random_state(0)(torch.rand(shape))
    assert {name: tuple(group.shape) for name, group in views.items()} == {
        "whole": (1, shape[0], 224, 224),
        "parts": (4, shape[0], 224, 224),
        "global_crops": (1, shape[0], 224, 224),
        "local_crops": (8, shape[0], 96, 96),
    }
    for group in views.values():
        assert type(group) is torch.Tensor and group.dtype == torch.float32 and 0 <= group.min() <= group.max() <= 1


def test_the_first_phase_has_dinos_crops():
    transform = RandPartWholeViews(32, 16, phase="localizability", channels=3).set_random_state(0)
    views = transform(torch.rand(1, 64, 64))
    assert [tuple(group.shape) for group in views.values()] == [(2, 3, 32, 32), (8, 3, 16, 16)]
    regions = []
    for _ in range(50):
        transform.randomize()
        regions += [region for region, _ in transform.plan["local_crops"]]
    assert all(0.05 <= region.width * region.height <= 0.4 for region in regions)
    assert all(region.width / 2 <= region.x <= 1 - region.width / 2 for region in regions)
    assert np.std([region.x for region in regions]) > 0.1
    assert 25 < max(abs(region.degrees) for region in regions) <= 30


def test_joint_plans_follow_the_method():
    transform, plans = RandPartWholeViews().set_random_state(0), []
    for _ in range(400):
        transform.randomize()
        plans.append(transform.plan)
    bands = [(0.8, 1), (0.05, 0.1), *((tenth / 10, tenth / 10 + 0.1) for tenth in range(1, 8))]
    aspects = [(3 / 4, 4 / 3), *[(2 / 3, 1), (1, 3 / 2)] * 4]
    for plan in plans:
        for (crop, _), band, aspect in zip(plan["global_crops"] + plan["local_crops"], bands, aspects, strict=True):
            assert (crop.x, crop.y) == (0.5, 0.5) and max(crop.width, crop.height) <= 1
            assert band[0] <= crop.width * crop.height <= band[1] and aspect[0] <= crop.width / crop.height <= aspect[1]
    for group, blur_prob in {"whole": 0.1, "parts": 0.1, "global_crops": 1, "local_crops": 0.5}.items():
        regions, looks = zip(*(view for plan in plans for view in plan[group]), strict=True)
        assert np.mean([look.blur > 0 for look in looks]) == pytest.approx(blur_prob, abs=0.05)
        assert np.mean([look.contrast != 1 for look in looks]) == pytest.approx(0.8, abs=0.06)
        assert 9 < max(abs(region.degrees) for region in regions) <= 10


@pytest.mark.parametrize("size", [(512, 512), (333, 701), (40, 30)])
def test_views_match_plain_crops(rng, size):
    image = smooth(rng, *size)
    transform = RandPartWholeViews(48, 24, 0.5, augmentation=STILL).set_random_state(1)
    for group, views in transform(image[None]).items():
        for view, (region, _) in zip(views, transform.plan[group], strict=True):
            center, half = np.array([region.x, region.y]), np.array([region.width, region.height]) / 2
            box = np.concatenate([center - half, center + half]) * (size[::-1] * 2)
            expected = Image.fromarray(image).resize(view.shape[1:], Image.Resampling.BILINEAR, tuple(box))
            assert np.abs(view[0].numpy() - np.asarray(expected)).mean() < 0.006


def test_parts_are_the_quarters_row_by_row():
    quarters = np.kron([[0.2, 0.4], [0.6, 0.8]], np.ones((50, 70)))[None]
    parts = RandPartWholeViews(16, 8, augmentation=STILL)(quarters)["parts"]
    assert parts[:, 0, 8, 8].tolist() == pytest.approx([0.2, 0.4, 0.6, 0.8], abs=1e-4)


@pytest.mark.parametrize("degrees", [-25, 10])
def test_a_turned_window_matches_crop_resize_rotate(rng, degrees):
    image = smooth(rng, 600, 900)
    view = Pyramid.from_pixels(image).crop(slice(101, 401), slice(303, 753)).sample(Region(degrees=degrees), 64)
    plain = Image.fromarray(image[101:401, 303:753]).resize((64, 64)).rotate(degrees, Image.Resampling.BILINEAR)
    assert np.abs(view - np.asarray(plain))[12:-12, 12:-12].max() < 0.02


@pytest.mark.parametrize(("size", "period"), [((1024, 1024), 2), ((1024, 1024), 3), ((500, 500), 2), ((200, 2000), 7)])
def test_shrinking_is_anti_aliased(size, period):
    stripes = np.broadcast_to(0.5 + 0.5 * np.cos(2 * np.pi * np.arange(size[1]) / period), (1, *size))
    whole = RandPartWholeViews(augmentation=STILL)(stripes.copy())["whole"]
    assert whole[..., 4:-4].std() < 0.03  # the stripes' own is 0.35 to 0.5


def test_16_bits_survive():
    ramp = np.tile(np.arange(30000, 30200, dtype=np.uint16), (1, 200, 1))  # under one 8-bit step
    assert len(RandPartWholeViews(augmentation=STILL)(ramp)["whole"].unique()) > 150


@pytest.mark.parametrize("channels", [1, 3])
def test_appearance_matches_torchvision(rng, channels):
    for _ in range(10):
        image = torch.rand(channels, 32, 32)
        look = Appearance(*rng.uniform(0.6, 1.4, 2), rng.uniform(0.8, 1.2), blur=rng.uniform(0.3, 2))
        expected = TF.adjust_contrast(TF.adjust_brightness(image, look.brightness), look.contrast)
        expected = TF.gaussian_blur(TF.adjust_saturation(expected, look.saturation), 15, look.blur)
        pixels = image.permute(1, 2, 0).squeeze(2).contiguous().numpy()
        look.apply(pixels, 1.0, out := np.empty_like(pixels))
        np.testing.assert_allclose(out, expected.permute(1, 2, 0).squeeze(2), atol=2e-3)


def test_hue_turns_the_way_torchvision_does():
    pixels = np.full((2, 2, 3), (0.7, 0.4, 0.3), np.float32)
    Appearance(hue=1 / 3).apply(pixels, 1.0, out := np.empty_like(pixels))
    np.testing.assert_allclose(out[0, 0], TF.adjust_hue(torch.tensor(pixels.T), 1 / 3)[:, 0, 0], atol=1e-5)


def test_twin_in_a_stock_monai_loader():
    def batch(seed):
        steps = Compose([RandAnchorCropd("image", 1), RandPartWholeViewsd("image", view_size=16, local_size=8)])
        data = [{"image": torch.linspace(0, 1, 40 * side).view(1, 40, side), "id": side} for side in (30, 50)]
        loader = DataLoader(Dataset(data, steps), batch_size=2)
        steps.set_random_state(seed)
        return next(iter(loader))

    assert batch(0).keys() == {"id", "whole", "parts", "global_crops", "local_crops"}
    assert batch(0)["parts"].shape == (2, 4, 1, 16, 16)
    assert torch.equal(batch(0)["parts"], batch(0)["parts"]) and not torch.equal(batch(0)["parts"], batch(1)["parts"])


def test_unscaled_intensities_are_refused_not_clipped():
    with pytest.raises(InputError, match=r"intensities in 0\.\.1"):
        RandPartWholeViews()(torch.rand(1, 32, 32) * 255)


@pytest.mark.parametrize("channels", [1, 3])
def test_views_of_pure_black_and_white_stay_in_range(channels):
    image, transform = torch.zeros(channels, 64, 64), RandPartWholeViews(32, 16).set_random_state(0)
    image[:, 20:] = 1
    for _ in range(100):
        assert all(0 <= views.min() <= views.max() <= 1 for views in transform(image).values())
