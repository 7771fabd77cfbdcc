"""What a report says, in the one form that both readers give."""

from typing import Literal, NamedTuple

Status = Literal["present", "absent", "uncertain"]


class Finding(NamedTuple):
    """One observation in one region. ``sentence[start:end]`` are the words that name the observation."""

    observation: str
    anatomy: str
    status: Status
    sentence: str
    start: int
    end: int


class Report(NamedTuple):
    """A report's findings, in reading order. ``empty`` says that it had no text at all."""

    id: str
    findings: list[Finding]
    empty: bool = False
