"""Findings from a report's plain text."""

from pathlib import Path

from monai_adam.reports.findings import Finding
from monai_adam.reports.mentions import MentionReader
from monai_adam.reports.sentences import SentenceSplitter
from monai_adam.reports.vocabulary import Vocabulary, as_vocabulary


class TextReader:
    """Reads free text by rules, in time linear in its length.

    Args:
        vocabulary: a vocabulary or its file; by default the built-in one.
        guesses: keep what is merely possible ("may be", "cannot exclude") as uncertain. If not, only what is
            likely or one of a choice is. The matrix is the same either way.

    Example:
        >>> [finding[:3] for finding in TextReader()("Small left effusion. No pneumothorax.")]
        [('effusion', 'left pleura', 'present'), ('pneumothorax', 'unspecified', 'absent')]
    """

    def __init__(self, vocabulary: Vocabulary | str | Path | None = None, guesses: bool = True) -> None:
        self.vocabulary = as_vocabulary(vocabulary)
        self._split = SentenceSplitter(self.vocabulary)
        self._reader = MentionReader(self.vocabulary, guesses)

    def __call__(self, text: str) -> list[Finding]:
        findings: list[Finding] = []
        previous = None
        for start, end in self._split(text):
            sentence = " ".join(text[start:end].split())
            mentions = self._reader.mentions(self.vocabulary.lexicon.scan(sentence), previous)
            for mention in mentions:
                findings += self._reader.findings(mention, sentence)
            previous = mentions[-1] if mentions else None
        return findings
