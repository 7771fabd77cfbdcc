"""Grouping a sentence's terms into phrases: the units that have one status and one place."""

from dataclasses import dataclass, field

from monai_adam.reports.lexicon import Term

MENTIONS = frozenset({"observation", "normal"})
VERBS = frozenset({"verb", "plural_verb"})
HEDGES = frozenset({"hedge", "guess"})
LIST_LINKS = frozenset({"comma", "and", "or"})
# Where links meet, as in ", and with", the strongest stands.
_LINKS = {"comma": 0, "and": 1, "or": 2, "which": 3, "with": 4, "means": 5, "stop": 6}
# Each cue that opens a scope, with the link that it makes after a mention.
_OPENERS = {"deny": "with", "hedge": "means", "guess": "means", "persist": "with", "suppose": "with"}
_CLOSERS = {"denied": "deny", "hedged": "hedge", "guessed": "guess", "supposed": "suppose"}


@dataclass(slots=True)
class Phrase:
    """In "no effusion or pneumothorax", the second phrase has the link ``or`` and the first the opener ``deny``.

    Attributes:
        link: what joins it to the phrase before.
        terms: all its terms, in order.
        mentions: those that are an observation or a word for normality.
        kinds: the kinds of its terms.
        lead: the kinds that come before its first mention.
        openers: the cues that open a scope here: deny, hedge, guess, persist or suppose.
        closer: the cue that looks back on it, by the same names.
    """

    link: str
    terms: list[Term] = field(default_factory=list)
    mentions: list[Term] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)
    lead: set[str] = field(default_factory=set)
    openers: list[str] = field(default_factory=list)
    closer: str | None = None

    def add(self, term: Term) -> None:
        self.terms.append(term)
        self.kinds.add(term.kind)
        if term.kind in MENTIONS:
            self.mentions.append(term)
        elif not self.mentions:
            self.lead.add(term.kind)


def split_phrases(terms: list[Term]) -> list[Phrase]:
    """Cut at each link, and where a cue or a mention cannot belong to the phrase so far."""
    phrases = [Phrase("stop")]
    for index, term in enumerate(terms):
        phrase, kind = phrases[-1], term.kind
        if kind in _LINKS:
            if phrase.terms:
                phrases.append(Phrase(kind))
            elif _LINKS[kind] > _LINKS[phrase.link]:
                phrase.link = kind
            continue
        if kind in _CLOSERS:
            if _looks_back(kind, phrase, _next_mention(terms, index)):
                phrase.closer = _CLOSERS[kind]
            else:
                kind = _CLOSERS[kind]
        elif kind == "deny" and _answers_label(phrase, _next_mention(terms, index)):
            phrase.closer = kind
        if phrase.mentions and (kind in _OPENERS or (phrase.closer and kind in MENTIONS)):
            phrase = Phrase(_OPENERS.get(kind, "with"))
            phrases.append(phrase)
        if kind in _OPENERS:
            phrase.openers.append(kind)
        phrase.add(term)
    return phrases


def _next_mention(terms: list[Term], index: int) -> Term | None:
    """The first mention after ``terms[index]`` and before the next link."""
    for position in range(index + 1, len(terms)):
        if terms[position].kind in MENTIONS:
            return terms[position]
        if terms[position].kind in _LINKS:
            break
    return None


def _looks_back(kind: str, phrase: Phrase, following: Term | None) -> bool:
    """True for "edema resolved" and "edema is likely"; false for "resolved edema" and "opacity is likely edema"."""
    return following is None or (bool(phrase.mentions) and _CLOSERS[kind] not in HEDGES)


def _answers_label(phrase: Phrase, following: Term | None) -> bool:
    """Whether a denial answers a form's label, as in "Effusion: no" and "Effusion: no effusion is seen"."""
    if not phrase.mentions or phrase.terms[-1].kind != "colon":
        return False
    return following is None or following.value == phrase.mentions[-1].value
