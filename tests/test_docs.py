import re
import shutil
from pathlib import Path

from monai_adam.engines import PretrainingSettings
from monai_adam.networks import Backbone, save_backbone

DOCS = Path(__file__).parents[1] / "docs"


def test_the_python_examples_run(tmp_path, chest_folder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(chest_folder, "images")
    save_backbone(Backbone("resnet18"), "output/model.pt", view_size=32)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL):
        exec(example, names)
    assert names["embedding"].shape == (1, 512)
    assert names["losses"]["decomposability"].isfinite()


def test_every_setting_is_documented():
    documented = set(re.findall(r"`(\w+)`", (DOCS / "settings.md").read_text()))
    assert PretrainingSettings.model_fields.keys() <= documented
