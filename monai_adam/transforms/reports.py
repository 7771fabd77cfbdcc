"""A radiology report becomes a region x observation matrix."""

import math
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import torch
from monai.config import KeysCollection
from monai.transforms import MapTransform, Transform

from monai_adam.errors import InputError
from monai_adam.reports import RadGraphReader, TextReader, Vocabulary, as_vocabulary, to_matrix


class ReportToMatrix(Transform):
    """Turn a report's text, or its RadGraph record, into a (regions, observations) int8 tensor.

    The values are those of ``monai_adam.reports.Label``: 0 unlabelled, 1 absent, 2 present.
    A missing report (None or NaN, as a table's empty cell is read) is all unlabelled.

    Args:
        vocabulary: a vocabulary or its file; by default the built-in one. It names the rows and columns.
    """

    def __init__(self, vocabulary: Vocabulary | str | Path | None = None) -> None:
        self.vocabulary = as_vocabulary(vocabulary)
        self._read_text = TextReader(self.vocabulary)
        self._read_graph = RadGraphReader(self.vocabulary)

    def __call__(self, report: str | Mapping[str, Any] | float | None) -> torch.Tensor:
        if isinstance(report, str):
            findings = self._read_text(report)
        elif isinstance(report, Mapping):
            findings = self._read_graph(report)
        elif report is None or (isinstance(report, float) and math.isnan(report)):
            findings = []
        else:
            raise InputError(f"a report must be text or a RadGraph record, not {type(report).__name__}")
        return torch.from_numpy(to_matrix(findings, self.vocabulary))


class ReportToMatrixd(MapTransform):
    """Dictionary twin of :class:`ReportToMatrix`: each key's report is replaced by its matrix."""

    def __init__(
        self,
        keys: KeysCollection,
        vocabulary: Vocabulary | str | Path | None = None,
        allow_missing_keys: bool = False,
    ) -> None:
        super().__init__(keys, allow_missing_keys)
        self.converter = ReportToMatrix(vocabulary)

    def __call__(self, data: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        return {**data, **{key: self.converter(data[key]) for key in self.key_iterator(data)}}
