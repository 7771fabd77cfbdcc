"""Phantoms are varied, and what they say about themselves is true of their pixels."""

import csv
import re

import cv2
import numpy as np
import pytest

from monai_adam.data.phantom import LABELS, draw_phantom, write_phantoms
from monai_adam.data.phantom.anatomy import draw_chest
from monai_adam.data.phantom.canvas import Canvas
from monai_adam.data.phantom.lesions import draw_lesion
from monai_adam.errors import InputError

SIZE = 128


@pytest.fixture(scope="module")
def phantoms():
    return [draw_phantom(seed, SIZE) for seed in range(120)]


def pixels_of(mask):
    return np.argwhere(mask)[:, ::-1]


def sentences_about(label, report):
    words = f"{label}|enlarged" if label == "cardiomegaly" else label
    return [sentence for sentence in report.lower().split(".") if re.search(words, sentence)]


def is_denial(sentence):
    return "no" in sentence.split()


def read_table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_seed_fixes_everything_and_omit_share_changes_only_the_report(phantoms):
    again, silent = draw_phantom(1, SIZE), draw_phantom(1, SIZE, omit_share=1)
    assert again.image.dtype == np.uint8 and again.image.shape == (SIZE, SIZE)
    assert (again.report, again.lesions) == (phantoms[1].report, phantoms[1].lesions)
    assert np.array_equal(again.image, phantoms[1].image) and np.array_equal(again.image, silent.image)


@pytest.mark.parametrize("size", [32, 75, 600])
def test_any_size_shows_the_same_patient(phantoms, size):
    usual, other, zoom = phantoms[1], draw_phantom(1, size), size / SIZE
    small = [cv2.resize(each.image, (16, 16), interpolation=cv2.INTER_AREA).astype(int) for each in (usual, other)]
    assert np.abs(small[0] - small[1]).mean() < 2
    assert other.report == usual.report and usual.lesions
    for name, point in usual.landmarks.items():
        assert np.add(other.landmarks[name], 0.5) == pytest.approx(np.add(point, 0.5) * zoom)
    for lesion, zoomed in zip(usual.lesions, other.lesions, strict=True):
        assert zoomed.box == pytest.approx(np.multiply(lesion.box, zoom), abs=2 * max(zoom, 1))


def test_landmarks_lie_in_the_picture_and_on_their_masks(phantoms):
    for phantom in phantoms:
        assert all(0 <= value <= SIZE - 1 for point in phantom.landmarks.values() for value in point)
        for side in ("left", "right"):
            lung = phantom.masks[f"{side}_lung"]
            homes = {"apex": lung, "costophrenic": lung, "dome": lung | phantom.masks["heart"]}
            for name, mask in {**homes, "clavicle_head": phantom.masks["clavicles"]}.items():
                assert np.linalg.norm(pixels_of(mask) - phantom.landmarks[f"{side}_{name}"], axis=1).min() < 2


def test_the_left_lung_and_the_heart_are_on_the_pictures_right_and_lungs_are_dark(phantoms):
    for phantom in phantoms:
        x = {name: pixels_of(mask)[:, 0].mean() for name, mask in phantom.masks.items()}
        assert x["right_lung"] < x["heart"] < x["left_lung"]
        assert x["heart"] > (phantom.landmarks["left_dome"][0] + phantom.landmarks["right_dome"][0]) / 2
        lungs, heart = phantom.masks["left_lung"] | phantom.masks["right_lung"], phantom.masks["heart"]
        assert not (lungs & heart).any()
        assert phantom.image[lungs].mean() + 40 < phantom.image[heart].mean()


def test_copying_positions_between_patients_is_far_off(phantoms):
    points = np.array([list(phantom.landmarks.values()) for phantom in phantoms])
    assert np.linalg.norm(points[1:] - points[:-1], axis=-1).mean() > 0.07 * SIZE


@pytest.mark.parametrize("label", [label for label in LABELS if label != "cardiomegaly"])
def test_a_box_is_the_tightest_around_a_visible_change(label):
    rng = np.random.default_rng(0)
    for _ in range(4):
        canvas = Canvas(SIZE, rng)
        lesion, change = draw_lesion(canvas, rng, draw_chest(canvas, rng, enlarged_heart=False), label, mentioned=True)
        changed = pixels_of(change)
        assert lesion.box == (*changed.min(axis=0), *np.ptp(changed, axis=0) + 1)
        assert np.abs(change).max() > 0.12


def test_lesions_lie_on_their_side_and_in_their_zone(phantoms):
    for phantom in phantoms:
        for lesion in (lesion for lesion in phantom.lesions if lesion.side):
            x, y, w, h = lesion.box
            assert (phantom.masks[f"{lesion.side}_lung"] | phantom.masks["heart"])[y : y + h, x : x + w].mean() > 0.25
            assert lesion.side == ("left" if x + w / 2 > phantom.landmarks["carina"][0] else "right")
            top, bottom = (phantom.landmarks[f"{lesion.side}_{name}"][1] for name in ("apex", "dome"))
            third = min(int(3 * (y + h / 2 - top) / (bottom - top)), 2)
            assert ("upper", "middle", "lower")[third] == lesion.zone


def test_cardiomegaly_means_a_heart_over_half_as_wide_as_the_chest(phantoms):
    for phantom in phantoms:
        chest = phantom.landmarks["left_costophrenic"][0] - phantom.landmarks["right_costophrenic"][0]
        heart = cv2.boundingRect(phantom.masks["heart"].astype(np.uint8))
        boxes = [lesion.box for lesion in phantom.lesions if lesion.label == "cardiomegaly"]
        assert boxes == ([heart] if heart[2] / chest > 0.52 else [])


def test_reports_state_what_is_mentioned_and_deny_only_what_is_absent(phantoms):
    denied = set()
    for phantom in phantoms:
        assert re.fullmatch(".*Synthetic.* FINDINGS: .+ IMPRESSION: .+", phantom.report)
        lesions = {lesion.label: lesion for lesion in phantom.lesions}
        for label in LABELS:
            sentences = sentences_about(label, phantom.report)
            if label in lesions:
                assert bool(sentences) == lesions[label].mentioned
                assert all((lesions[label].side or "") in each and not is_denial(each) for each in sentences)
            elif sentences:
                assert all(map(is_denial, sentences))
                denied.add(label)
    assert denied == set(LABELS)


def test_the_omitted_share_is_as_asked(phantoms):
    omitted = [not lesion.mentioned for phantom in phantoms for lesion in phantom.lesions]
    assert np.mean(omitted) == pytest.approx(0.3, abs=0.08)
    for share in (0, 1):
        lesions = [lesion for seed in range(6) for lesion in draw_phantom(seed, 32, share).lesions]
        assert {lesion.mentioned for lesion in lesions} == {share == 0}


def test_the_tables_agree_with_each_other_and_with_the_files(tmp_path):
    write_phantoms(tmp_path, 10, size=64)
    tables = {path.stem: read_table(path) for path in tmp_path.glob("*.csv")}
    assert set(tables) == {"labels", "reports", "boxes", "landmarks", "lungs", "heart", "clavicles"}
    identities = {(row["image"], row["patient"], row["split"]) for rows in tables.values() for row in rows}
    assert sorted(split for *_, split in identities) == ["test"] * 2 + ["train"] * 6 + ["val"] * 2
    positives = {(row["image"], label) for row in tables["labels"] for label in LABELS if row[label] == "1"}
    assert positives and positives == {(row["image"], row["label"]) for row in tables["boxes"]}
    for row in tables["lungs"]:
        image, mask = (cv2.imread(str(tmp_path / row[key]), cv2.IMREAD_UNCHANGED) for key in ("image", "label"))
        assert row["image"].startswith("images/synthetic_") and image.shape == mask.shape == (64, 64)
        assert set(np.unique(mask)) == {0, 255} and image[mask > 0].mean() < image.mean()
    assert "Synthetic" in (tmp_path / "README.txt").read_text()


def test_writing_again_replaces_the_phantoms_and_keeps_other_files(tmp_path):
    write_phantoms(tmp_path, 3, size=32)
    first = (tmp_path / "images/synthetic_00000.png").read_bytes()
    (tmp_path / "images/mine.png").touch()
    write_phantoms(tmp_path, 1, size=32)
    assert {path.name for path in (tmp_path / "images").iterdir()} == {"mine.png", "synthetic_00000.png"}
    assert (tmp_path / "images/synthetic_00000.png").read_bytes() == first


def test_another_data_set_is_never_overwritten(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "labels.csv"):
        with pytest.raises(InputError, match=r"^folder"):
            write_phantoms(folder, 1)
    assert (tmp_path / "labels.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "value"),
    [("count", 0), ("count", 2.5), ("size", 8), ("seed", -1), ("omit_share", 30), ("omit_share", "half")],
)
def test_a_bad_argument_is_named_before_anything_is_written(tmp_path, name, value):
    with pytest.raises(InputError, match=f"^{name}"):
        write_phantoms(tmp_path, **{"count": 1, name: value})
    assert not any(tmp_path.iterdir())
