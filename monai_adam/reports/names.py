"""The vocabulary's names for what other people's tables call things."""

from monai_adam.reports.text import TextReader
from monai_adam.reports.vocabulary import OTHER, UNSPECIFIED, Vocabulary


def observation_named(name: str, vocabulary: Vocabulary) -> str | None:
    """The one observation that ``name`` means, if any: ``infiltrate`` for "Infiltration"."""
    if name in vocabulary.columns:
        return name
    findings = TextReader(vocabulary)(name.replace("_", " "))
    return _only({finding.observation for finding in findings if finding.status == "present"} - {OTHER})


def region_named(name: str, vocabulary: Vocabulary) -> str | None:
    """The one region that ``name`` means, if any: ``right hilum`` for "right hilar structures"."""
    if name in vocabulary.rows:
        return name
    findings = TextReader(vocabulary)(f"{vocabulary.observations[0]} in the {name}")
    return _only({finding.anatomy for finding in findings} - {UNSPECIFIED, OTHER})


def _only(names: set[str]) -> str | None:
    return names.pop() if len(names) == 1 else None
