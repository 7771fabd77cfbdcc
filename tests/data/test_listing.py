import json

import pytest

from monai_adam.data import list_images, read_datalist
from monai_adam.errors import InputError


def names(images):
    return [images.name(index) for index in range(len(images))]


def test_a_folder_is_searched_for_images_alone(tmp_path):
    dicom = bytes(128) + b"DICM"
    files = {"b/é 1.PNG": b"", "a/1.nii.gz": b"", "IM0001": dicom, "DICOMDIR": dicom, "notes.txt": b"text"}
    for name, content in (files | {"._1.png": b"", ".git/1.png": b""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    images = list_images(tmp_path)
    assert names(images) == ["IM0001", "a/1.nii.gz", "b/é 1.PNG"]
    assert list(images) == [str(tmp_path / name) for name in names(images)]


@pytest.mark.parametrize(
    "text",
    [
        "image,patient,split\na/1.png,007,train\n2.png,8,val\n",
        "\ufeffImage;Patient;Split\r\na\\1.png;007;Training\r\n;;\r\n2.png;8;validate\r\n",
        '\nimage, patient, split\n"a/1.png", 007 ,\n\n2.png, 8, val\n',
    ],
)
def test_datalists_as_people_save_them(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert read_datalist(tmp_path / "list.csv").to_numpy().tolist() == [
        ["a/1.png", "007", "train"],
        ["2.png", "8", "val"],
    ]
    assert names(list_images(tmp_path, tmp_path / "list.csv")) == ["a/1.png"]


def test_decathlon_json(tmp_path):
    content = {"name": "x", "training": [{"image": "1.png"}, {"image": "/data/2.png"}], "test": ["3.png"]}
    (tmp_path / "list.json").write_text(json.dumps(content))
    assert list(list_images(tmp_path, tmp_path / "list.json")) == [str(tmp_path / "1.png"), "/data/2.png"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("list.csv", "path\n1.png", "column named image"),
        ("list.csv", "image,split\n1.png,holdout", "1.png has split 'holdout'"),
        ("list.csv", "image,split\n1.png,test", "no train rows"),
        ("list.csv", "image,split\n", "no train rows"),
        ("list.csv", "", "No columns"),
        ("list.json", "{", "line 1"),
        ("list.json", "[]", "expected an object"),
    ],
)
def test_bad_datalists_are_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        list_images(tmp_path, tmp_path / name)
