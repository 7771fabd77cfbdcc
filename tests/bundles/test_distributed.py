"""Several gloo processes on loopback give what one process gives."""

import json

import pytest

from tests.pretraining import WITHOUT_BATCH_NORM, crash_after, launch, train
from tests.running import assert_same_state, finish, torchrun

SETTINGS = WITHOUT_BATCH_NORM | {"batch_size": 5}


@pytest.fixture(scope="module")
def alone(tmp_path_factory, chest_folder):
    output = tmp_path_factory.mktemp("alone")
    train(chest_folder, output, **SETTINGS)
    return output


def test_two_processes(tmp_path, chest_folder, alone):
    (launcher,) = torchrun(processes=2)
    text = finish(launch(chest_folder, tmp_path, launcher, num_workers=1, **SETTINGS))
    assert text.count("Report:") == 1 and "images/s" in text
    assert json.loads((tmp_path / "settings.json").read_text())["processes"] == 2
    assert_same_state(tmp_path, alone, tolerance=2e-4)


def test_two_nodes_without_a_shared_disk_resume_one_process(tmp_path, chest_folder, alone):
    crash_after(3, chest_folder, tmp_path / "0", micro_batch_size=5, **SETTINGS)
    launchers = enumerate(torchrun(processes=1, nodes=2))
    nodes = [launch(chest_folder, tmp_path / f"{node}", launcher, **SETTINGS) for node, launcher in launchers]
    assert "Resuming from step 3" in "".join(map(finish, nodes))
    assert_same_state(tmp_path / "0", alone, tolerance=2e-4)
    assert [path.name for path in (tmp_path / "1").iterdir()] == ["cache"]
