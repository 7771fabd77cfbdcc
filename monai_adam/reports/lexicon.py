"""Finding known phrases in a sentence."""

import itertools
import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from monai_adam.errors import InputError

MAX_SPELLINGS = 10_000
_WORD = re.compile(r"([^\W_]+|[,;:/?&])")
_CHOICE = re.compile(r"\(([^()]*)\)")
_MEANINGS = ""  # the key under which a trie node keeps them; no word is empty


class Term(NamedTuple):
    """A known phrase at ``sentence[start:end]``. ``kind`` is observation, site, side, zone or a cue's name."""

    kind: str
    value: str
    start: int
    end: int


def spellings(pattern: str) -> list[list[str]]:
    """The word sequences that a pattern such as ``"(no|without) (interval|) change"`` stands for."""
    choices = [part.split("|") for part in _CHOICE.split(pattern.lower())]
    if math.prod(map(len, choices)) > MAX_SPELLINGS:
        raise InputError(f"the phrase {pattern[:60]!r} has over {MAX_SPELLINGS:,} spellings")
    return [words for parts in itertools.product(*choices) if (words := _WORD.findall(" ".join(parts)))]


class Lexicon:
    """A trie of words. A phrase may have several meanings: "RLL" is a side, a zone and a site."""

    def __init__(self) -> None:
        self._root: dict[str, Any] = {}

    def add(self, pattern: str, kind: str, value: str = "") -> None:
        for words in spellings(pattern):
            node = self._root
            for word in words:
                node = node.setdefault(word, {})
            node.setdefault(_MEANINGS, {})[kind, value] = None

    def scan(self, sentence: str) -> list[Term]:
        """The longest known phrases, from left to right."""
        pieces = _WORD.split(sentence)  # gaps and words in turn
        words = list(map(str.lower, pieces[1::2]))
        offsets = list(itertools.accumulate(map(len, pieces)))
        root, terms, resume = self._root, [], 0
        for first, word in enumerate(words):
            if word not in root or first < resume:
                continue
            node, position = root[word], first + 1
            meanings: Iterable[tuple[str, str]] = ()
            while node:
                if _MEANINGS in node:
                    meanings, resume = node[_MEANINGS], position
                node = node.get(words[position]) if position < len(words) else None
                position += 1
            for kind, value in meanings:
                terms.append(Term(kind, value, offsets[2 * first], offsets[2 * resume - 1]))
        return terms
