import cv2
import nibabel
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from monai_adam.data import Cases, MaskClasses, MaskTargets, needs_tiles
from monai_adam.data.mask_files import decode_runs
from monai_adam.errors import InputError

SHAPE = (40, 60)
MASK = np.zeros(SHAPE, np.uint8)
MASK[:25, 10:45] = 1
CLASSES = MASK + (np.arange(60) > 30).astype(np.uint8) * MASK


def palette(indices, colors):
    image = Image.fromarray(indices).convert("P")
    image.putpalette(colors)
    return image


SAVED = {
    "0-1.png": Image.fromarray(MASK),
    "0-255.png": Image.fromarray(MASK * 255),
    "1-bit.png": Image.fromarray(MASK > 0),
    "1-bit.tif": Image.fromarray(MASK > 0),
    "16-bit 0-1.png": Image.fromarray(MASK.astype(np.uint16)),
    "16-bit.png": Image.fromarray(MASK * np.uint16(65535)),
    "palette.png": palette(MASK, [0, 0, 0, 128, 0, 0]),
    "palette.tif": palette(MASK, [0, 0, 0, 128, 0, 0]),
    "white first.gif": palette(1 - MASK, [255, 255, 255, 0, 0, 0]),
    "red first.png": palette(1 - MASK, [255, 0, 0, 0, 0, 0]),
    "red.png": Image.fromarray(MASK[..., None] * np.uint8([255, 0, 0])),
    "painted.png": Image.fromarray(MASK[..., None] * np.uint8([0, 0, 0, 255])),
    "soft.png": Image.fromarray(cv2.blur(MASK * 255, (3, 1))),
    "lossy.jpg": Image.fromarray(MASK * 255),
}


def cases_of(folder, *names, **columns):
    columns = columns or {"label": names}
    table = pd.DataFrame(columns).assign(image="image.png", split="train", height=SHAPE[0], width=SHAPE[1])
    return Cases(folder, table)


def read(cases, wanted=None):
    return MaskClasses.choose(cases, wanted).read(cases, 0, SHAPE)


@pytest.mark.parametrize("name", SAVED)
def test_one_mask_however_it_is_saved(tmp_path, name):
    SAVED[name].save(tmp_path / name)
    assert np.array_equal(read(cases_of(tmp_path, name)), MASK[None])


def test_class_maps_however_they_are_saved(tmp_path):
    Image.fromarray(CLASSES).save(tmp_path / "numbers.png")
    Image.fromarray(CLASSES * 127).save(tmp_path / "greys.png")
    palette(CLASSES, [0, 0, 0, 0, 200, 0, 200, 0, 0]).save(tmp_path / "palette.png")
    nibabel.Nifti1Image(CLASSES.T.astype(np.int16)[..., None], np.eye(4)).to_filename(tmp_path / "slice.nii.gz")
    for name, wanted in {
        "numbers.png": ["a", "b"],
        "palette.png": None,
        "slice.nii.gz": None,
        "greys.png": ["a=127", "b=254"],
    }.items():
        assert np.array_equal(read(cases_of(tmp_path, name), wanted), [CLASSES == 1, CLASSES == 2]), name


def test_a_float_slice_with_the_first_class_alone(tmp_path):
    nibabel.Nifti1Image(MASK.T.astype(np.float32), np.eye(4)).to_filename(tmp_path / "m.nii")
    assert np.array_equal(read(cases_of(tmp_path, "m.nii"), ["a", "b"]), [MASK, 0 * MASK])


def test_a_bad_mask_is_named(tmp_path):
    Image.fromarray(MASK.T).save(tmp_path / "turned.png")
    Image.fromarray(CLASSES * 2).save(tmp_path / "four.png")
    Image.fromarray(CLASSES * 127).save(tmp_path / "greys.png")
    palette(CLASSES, [0, 0, 0, 0, 200, 0, 200, 0, 0]).convert("RGB").save(tmp_path / "colours.png")
    Image.fromarray(np.where(np.arange(60) == 9, 255, CLASSES).astype(np.uint8)).save(tmp_path / "bordered.png")
    SAVED["0-1.png"].save(tmp_path / "numbers.jpg")
    causes = [
        ("bordered.png", None, "bordered.png has several grey levels"),
        ("numbers.jpg", None, "save it as PNG"),
        ("turned.png", ["a"], "turned.png is 40 x 60, and its image 60 x 40"),
        ("gone.png", ["a"], "gone.png: No such file"),
        ("", ["a"], "image.png has no mask"),
        ("four.png", ["a", "b"], "four.png has the value 4; the classes are a=1, b=2"),
        ("greys.png", ["a"], "greys.png has several grey levels.*name1=127,name2=254"),
        ("colours.png", ["a"], "colours.png has several colours"),
        ("rle:1 2 3", ["a"], "not pairs"),
        ("rle:0 99999999999", ["a"], "not pairs"),
        ("polygon:1 2 nan 4", ["a"], "corners"),
    ]
    for entry, wanted, cause in causes:
        cases = cases_of(tmp_path, entry)
        with pytest.raises(InputError, match=cause):
            MaskTargets(cases, MaskClasses.choose(cases, wanted), 30)


def test_overlapping_classes_and_their_shrunk_copy(tmp_path):
    Image.fromarray(MASK).save(tmp_path / "m.png")
    cases = cases_of(tmp_path, a=["m.png"], b=["polygon:0 0 19 0 19 9 0 9|rle:2399 1"], c=["none"], note=["text"])
    classes = MaskClasses.choose(cases)
    assert classes.names == ["a", "b", "c"] and read(cases).sum(axis=(1, 2)).tolist() == [875, 201, 0]
    small = MaskTargets(cases, classes, 30)(0)["label"]
    assert small.shape == (3, 20, 30) and (small.sum(axis=(1, 2)) * 4 / 255).round().tolist() == [875, 201, 0]


@pytest.mark.parametrize("seed", range(5))
def test_run_lengths_round_trip(seed):
    mask = np.random.default_rng(seed).random((7, 5)) < 0.5
    words, gap, run = [], 0, 0
    for pixel in [*mask.T.ravel(), False]:
        if run and not pixel:
            words, gap, run = [*words, gap, run], 0, 0
        gap, run = gap + (not pixel), run + pixel
    assert np.array_equal(decode_runs(" ".join(map(str, words)), (7, 5)) > 0, mask)


def test_thin_masks_ask_for_tiles(tmp_path):
    lines = np.zeros((400, 400), np.uint8)
    lines[::20] = 255
    for name, pixels in {"image.png": lines, "thick.png": cv2.dilate(lines, np.ones((12, 1)))}.items():
        Image.fromarray(pixels).save(tmp_path / name)
    thin, thick = (cases_of(tmp_path, name) for name in ("image.png", "thick.png"))
    assert needs_tiles(thin, None, 100) and not needs_tiles(thin, None, 400) and not needs_tiles(thick, None, 100)
    assert not needs_tiles(thin, None, 100, tiles=False)
