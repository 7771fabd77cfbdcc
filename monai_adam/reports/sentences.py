"""Cutting a report into sections and sentences, and keeping those that describe the image."""

import re
from collections.abc import Iterator

from monai_adam.errors import InputError
from monai_adam.reports.lexicon import spellings
from monai_adam.reports.vocabulary import Vocabulary

MAX_REPORT_LENGTH = 100_000
# Longer runs are cut. All later work is done sentence by sentence, so this keeps it linear in the report's length.
MAX_SENTENCE_LENGTH = 600
_MAX_HEADING_LENGTH = 60

Span = tuple[int, int]

# Every repeat is bounded, so that no pattern backtracks over more than a few words.
_HEADING_END = re.compile(r":|(?<![.\s])\r?$| [-\u2013\u2014] ", re.MULTILINE)
_HEADING_WORD = re.compile(r"[^\W\d_]+|/")
_BOUNDARY = re.compile(
    r"(?=[.!?\n\u2022])(?:"
    r"(?P<stop>[.!](?!\d)|(?<=[^\W\d]{2})\.|\?(?=\s{1,8}[A-Z]))"
    r"|(?P<paragraph>\n[ \t\r]{0,80}\n)"
    r"|\n[ \t]{0,80}(?:(?P<item>(?:[-*\u2022]|\d\d?\))(?=\s?[^\W\d]))|(?P<label>(?=[\w /]{1,40}:))|(?=[A-Z]))"
    r"|\u2022)"
)
_ABBREVIATION = re.compile(r"(?:\b(?:vs|approx|dr|poss|prob|bilat|rt|lt|cf|incl|e\.g|i\.e)|(?<!\S)[eilr])\Z", re.I)
_OPEN_LINE = re.compile(r"(?:[,:/]|\b(?:no|not|or|and|nor|of|the|a|an|in|at|with|without|for|to|is|are))\s*\Z", re.I)
_CONTINUATION = re.compile(r"(?:or|and|nor|of|is|are|has|have)\b", re.I)
_CONTENT = re.compile(r"[^\W_](?:.*\S)?|\?.*\S", re.DOTALL)


class SentenceSplitter:
    """Finds the sentences that describe the image.

    A report with a findings heading is read under that and its summary alone. In any other, all is read but the
    background, which ends with its paragraph.

    Args:
        vocabulary: names the sections.
        flattened: the text has lost its line breaks, so without a findings heading the background is one sentence.
    """

    def __init__(self, vocabulary: Vocabulary, flattened: bool = False) -> None:
        self.flattened = flattened
        self.sections = {
            tuple(words): section
            for section, patterns in vocabulary.file.sections.items()
            for pattern in patterns
            for words in spellings(pattern)
        }

    def __call__(self, text: str) -> Iterator[Span]:
        if len(text) > MAX_REPORT_LENGTH:
            raise InputError(f"a report has {len(text):,} characters; the limit is {MAX_REPORT_LENGTH:,}")
        headings = [("preamble", 0, 0), *self._headings(text)]
        awaiting_findings = headed = any(section == "findings" for section, _, _ in headings)
        ends = [start for _, start, _ in headings[1:]] + [len(text)]
        for (section, _, start), end in zip(headings, ends, strict=True):
            if section in ("findings", "summary"):
                awaiting_findings = False
            if awaiting_findings or (section == "background" and headed):
                continue
            skipping = section in ("background", "note")
            for span, closes_paragraph in _sentences(text, start, end):
                if not skipping:
                    yield span
                elif closes_paragraph or section == "note" or self.flattened:
                    skipping = False

    def _headings(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each known heading's section, start and end."""
        resume = 0
        for mark in _HEADING_END.finditer(text):
            window = max(resume, mark.start() - _MAX_HEADING_LENGTH)
            line = max(window, text.rfind("\n", window, mark.start()) + 1)
            start = max(line, text.rfind(".", line, mark.start()) + 1)
            words = list(_HEADING_WORD.finditer(text, start, mark.start()))
            names = tuple(word[0].lower() for word in words)
            # Before a colon a heading may run on from other words, as in "FINAL REPORT INDICATION:".
            # Without one it must fill its line, and not be the end of a wrapped sentence.
            colon = mark[0] == ":"
            for first, word in enumerate(words if colon else words[: start == line]):
                if names[first:] in self.sections and (word[0][0].isupper() or (colon and first == 0)):
                    yield self.sections[names[first:]], word.start(), mark.end()
                    break
            resume = mark.end() if colon else resume


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[Span, bool]]:
    """Each sentence of ``text[start:end]``, and whether a paragraph or a heading in capitals follows it."""
    punctuated = text.find(".", start, end) >= 0
    boundaries = [match for match in _BOUNDARY.finditer(text, start, end) if _ends_sentence(match, punctuated)]
    # A question mark stays in its sentence, as a hedge.
    cuts = [(match.start() + (match[0] == "?"), match.end()) for match in boundaries]
    spans = []
    for cut, resume in [*cuts, (end, end)]:
        while start < cut:
            limit = start + MAX_SENTENCE_LENGTH
            stop = cut if cut <= limit else max(text.rfind(" ", start + MAX_SENTENCE_LENGTH // 2, limit), 0) or limit
            if content := _CONTENT.search(text, start, stop):
                spans.append(content.span())
            start = stop
        start = resume
    for span, (following, _) in zip(spans, [*spans[1:], (end, end)], strict=False):
        gap = text[span[1] : following]
        label, colon, _ = text[following : following + _MAX_HEADING_LENGTH].partition(":")
        yield span, gap.count("\n") > 1 or bool(colon and label.isupper() and "." not in label)


def _ends_sentence(match: re.Match[str], punctuated: bool) -> bool:
    text, position = match.string, match.start()
    if match["stop"]:
        return not _ABBREVIATION.search(text, max(position - 7, 0), position)
    if match["item"] or match["paragraph"] or match[0] == "\u2022":
        return True
    # A lone line break is a hard wrap, unless the next line opens like a sentence and this one could close.
    if _OPEN_LINE.search(text, max(position - 16, 0), position) or _CONTINUATION.match(text, match.end()):
        return False
    return match["label"] is not None or not punctuated or text[match.end() + 1 : match.end() + 2].islower()
