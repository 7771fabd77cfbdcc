"""Whether each phrase states, denies or hedges its observations."""

from monai_adam.reports.findings import Status
from monai_adam.reports.phrases import HEDGES, LIST_LINKS, VERBS, Phrase

# A supposed observation ("evaluate for pneumonia") is no finding at all.
_STATUS: dict[str | None, Status | None] = {
    None: "present",
    "persist": "present",
    "deny": "absent",
    "hedge": "uncertain",
    "guess": "uncertain",
    "suppose": None,
}


def assert_phrases(phrases: list[Phrase], guesses: bool = True) -> list[Status | None]:
    """The status of each of one sentence's phrases. Without ``guesses``, what is merely possible has none."""
    scopes = _scopes(phrases)
    for index, phrase in enumerate(phrases):
        for subject in _subjects(phrases, index) if phrase.closer else []:
            if scopes[subject] not in ("deny", "suppose"):
                scopes[subject] = phrase.closer
    for index in range(1, len(phrases)):
        if scopes[index - 1] is None and scopes[index] in (None, *HEDGES) and _offers_choice(phrases, index):
            first = index - 1
            while first and phrases[first].link == "comma" and _listed_bare(phrases[first - 1], scopes[first - 1]):
                first -= 1
            scopes[first:index] = ["hedge"] * (index - first)
        if scopes[index] is None and scopes[index - 1] in HEDGES and _offers_choice(phrases, index):
            scopes[index] = scopes[index - 1]
    return [_STATUS[scope] if guesses or scope != "guess" else None for scope in scopes]


def _offers_choice(phrases: list[Phrase], index: int) -> bool:
    """ "Atelectasis or pneumonia" commits to neither; "pacemaker/ICD" names one thing."""
    one, another = phrases[index - 1].mentions, phrases[index].mentions
    return phrases[index].link == "or" and bool(one and another) and one[-1].value != another[0].value


def _listed_bare(phrase: Phrase, scope: str | None) -> bool:
    """Whether a phrase opens the choice in "opacity due to atelectasis, edema or pneumonia"."""
    return scope is None and phrase.link == "means" and bool(phrase.mentions)


def _scopes(phrases: list[Phrase]) -> list[str | None]:
    """The cue that governs each phrase from before it."""
    scopes: list[str | None] = []
    scope, verb_seen = None, False
    for index, phrase in enumerate(phrases):
        if scope and _leaves_scope(phrases, index, scope, verb_seen):
            scope = None
        for opener in phrase.openers:
            # "No opacity to suggest pneumonia" still denies, and "to ensure resolution of" still supposes.
            if scope != "suppose" and not (scope == "deny" and opener in HEDGES):
                scope = opener
        verb_seen = verb_seen or bool(phrase.kinds & VERBS)
        scopes.append(scope)
    return scopes


def _leaves_scope(phrases: list[Phrase], index: int, scope: str, verb_seen: bool) -> bool:
    phrase = phrases[index]
    if phrase.link in ("or", "means"):
        return False
    if phrase.link == "with":
        return scope != "suppose" or bool(phrase.openers)
    if phrase.link not in LIST_LINKS or phrase.openers or phrase.kinds & {"affirm", "normal"}:
        return True
    if phrase.mentions and phrase.lead & VERBS:  # "no effusion, the heart is enlarged"
        return True
    if _list_goes_on_to_or(phrases, index):
        return False
    return bool(phrase.lead & {"side", "zone", "introduce"} or (verb_seen and phrase.kinds & VERBS))


def _list_goes_on_to_or(phrases: list[Phrase], index: int) -> bool:
    later = (phrases[position].link for position in range(index + 1, len(phrases)))
    return next((link for link in later if link not in ("comma", "and")), None) == "or"


def _subjects(phrases: list[Phrase], index: int) -> list[int]:
    """The phrases that a closing cue speaks of: "the effusion and the edema have resolved"."""
    phrase = phrases[index]
    subjects, listed = [index], False
    # With no observation of its own, as in "the opacity, seen before, has resolved", it looks for one.
    searching = not phrase.mentions and "introduce" not in phrase.lead
    while index > 0 and phrases[index].link != "stop":
        link, earlier = phrases[index].link, phrases[index - 1]
        listed = listed or link == "or" or (link == "and" and "verb" not in phrase.kinds)
        afterthought = searching and (link == "which" or phrase.closer in HEDGES)  # "the effusion is small, if any"
        finished = (earlier.kinds & VERBS or earlier.closer) and not afterthought
        if finished or not (searching or (listed and link in LIST_LINKS)):
            break
        index -= 1
        subjects.append(index)
        searching = searching and not earlier.mentions
    return subjects
