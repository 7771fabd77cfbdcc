import pytest
import torch

from monai_adam.engines.runtime import choose_device, fastest_precision
from monai_adam.files import atomic_path


@pytest.mark.parametrize(("capability", "precision"), [((6, 1), "fp32"), ((7, 0), "fp16"), ((9, 0), "bf16")])
def test_precision_follows_the_gpu(monkeypatch, capability, precision):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    assert fastest_precision(torch.device("cuda")) == precision


def test_each_process_takes_its_own_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    chosen = [choose_device(*request) for request in (("auto",), ("cuda:2",), ("auto", 3), ("cpu", 3))]
    assert list(map(str, chosen)) == ["cuda:0", "cuda:2", "cuda:3", "cpu"]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "model.pt").write_text("old")
    with pytest.raises(OSError, match="full"), atomic_path(path) as partial:
        partial.write_text("ne")
        raise OSError("full")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
