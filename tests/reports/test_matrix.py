"""Sparse matrices, their summary and the MONAI transform."""

import pickle

import numpy as np
import pytest
import torch
from monai.data import DataLoader, Dataset
from monai.transforms import Compose

from monai_adam.errors import InputError
from monai_adam.reports import Finding, Label, Report, ReportMatrices, Summary, TextReader, to_matrix
from monai_adam.transforms.reports import ReportToMatrix, ReportToMatrixd

read = TextReader()
TEXTS = {
    "007": "No left effusion. Left effusion. No left effusion. No right effusion. No mass.",
    "b": "Bilateral effusions. Possible mass. Left effusion.",
    "c": "No effusion. The lungs are clear and the heart is normal.",
    "d": "",
    "e": "Guten Tag.",
}
REPORTS = [Report(name, read(text), not text) for name, text in TEXTS.items()]
MATRICES = ReportMatrices.from_reports(REPORTS)


def test_present_beats_absent_beats_unlabelled():
    labels = MATRICES.observation_labels()
    assert labels[:, MATRICES.observations.index("effusion")].tolist() == [2, 2, 1, 0, 0]
    assert labels[:, MATRICES.observations.index("mass")].tolist() == [1, 0, 0, 0, 0]
    assert MATRICES[0][MATRICES.regions.index("left pleura"), MATRICES.observations.index("effusion")] == Label.PRESENT


def test_only_present_observations_make_a_region_abnormal():
    abnormal = [{MATRICES.regions[row] for row in np.flatnonzero(flags)} for flags in MATRICES.abnormal_regions()]
    assert abnormal == [{"left pleura"}, {"left pleura", "right pleura"}, set(), set(), set()]


def test_sparse_summaries_equal_the_dense_ones():
    dense = np.stack(list(MATRICES))
    assert MATRICES.cells.nnz == np.count_nonzero(dense) == 7
    np.testing.assert_array_equal(MATRICES.observation_labels(), dense.max(axis=1))
    np.testing.assert_array_equal(MATRICES.abnormal_regions(), (dense == Label.PRESENT).any(axis=2))


def test_saving_and_loading(tmp_path):
    MATRICES.save(tmp_path / "labels")
    loaded = ReportMatrices.load(tmp_path / "labels")
    assert (loaded.ids, loaded.regions, loaded.observations) == (list(TEXTS), MATRICES.regions, MATRICES.observations)
    np.testing.assert_array_equal(list(loaded), list(MATRICES))


def test_a_later_format_or_a_damaged_file_is_refused(tmp_path):
    np.savez(tmp_path / "later.npz", version=2)
    with pytest.raises(InputError, match="format version 2"):
        ReportMatrices.load(tmp_path / "later.npz")
    (tmp_path / "cut.npz").write_bytes((tmp_path / "later.npz").read_bytes()[:50])
    with pytest.raises(InputError, match="damaged"):
        ReportMatrices.load(tmp_path / "cut.npz")


def test_findings_of_another_vocabulary_are_refused():
    with pytest.raises(InputError, match="another vocabulary"):
        to_matrix([Finding("sprain", "wrist", "present", "Sprain", 0, 6)])


def test_the_summary_counts_reports_not_mentions():
    summary = Summary()
    for report in REPORTS:
        summary.add(report)
    assert summary.shares()[0] == ("effusion", 40, 20, 40, [("left pleura", 100), ("right pleura", 50)])
    assert (summary.total, summary.empty, summary.unrecognised, summary.warnings()) == (5, ["d"], ["e"], [])


def test_the_transform_works_in_a_loader_and_leaves_its_input_alone():
    data = [{"report": text, "name": name} for name, text in TEXTS.items()]
    transform = pickle.loads(pickle.dumps(Compose([ReportToMatrixd("report")])))
    batch = next(iter(DataLoader(Dataset(data, transform), batch_size=5)))
    assert batch["report"].dtype == torch.int8
    np.testing.assert_array_equal(batch["report"], list(MATRICES))
    assert batch["name"] == list(TEXTS) and data[1]["report"] == TEXTS["b"]


def test_the_transform_takes_radgraph_and_missing_reports():
    transform = ReportToMatrix()
    entity = {"tokens": "Edema", "label": "OBS-DA", "start_ix": 0, "end_ix": 0}
    assert torch.equal(transform({"text": "Edema", "entities": {"1": entity}}), transform("No edema"))
    assert not transform(None).any() and not transform(float("nan")).any()
    assert ReportToMatrixd("report", allow_missing_keys=True)({"a": 1}) == {"a": 1}
    with pytest.raises(InputError, match="not int"):
        transform(3)
