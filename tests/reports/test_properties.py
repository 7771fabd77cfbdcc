"""What must hold for any report, on seeded random ones."""

import random
import re
import textwrap

import numpy as np
import pytest

from monai_adam.reports import Label, TextReader, to_matrix

read = TextReader()
VOCABULARY = read.vocabulary
OBSERVATIONS = ["atelectasis", "consolidation", "infiltrate", "mass", "nodule", "opacity", "pneumonia"]
PLACES = [f"{side} {part}" for side in ("left", "right") for part in ("upper lobe", "lower lung", "apical lung")]
TEMPLATES = {
    "There is {what} in the {where}.": "present",
    "Unchanged {where} {what}.": "present",
    "No change in the {where} {what}.": "present",
    "There is no evidence of {what} in the {where}.": "absent",
    "The {where} {what} has resolved.": "absent",
    "Possible {what} within the {where}.": "uncertain",
    "Early {where} {what} cannot be excluded.": "uncertain",
}


def random_report(seed):
    """A report, and the (observation, region, status) that each of its sentences was made from."""
    rng = random.Random(seed)
    drawn = [(rng.choice(OBSERVATIONS), rng.choice(PLACES), rng.choice(list(TEMPLATES))) for _ in range(8)]
    body = " ".join(template.format(what=what, where=where) for what, where, template in drawn)
    text = f"INDICATION: Known {rng.choice(OBSERVATIONS)}.\n\nFINDINGS: {body}"
    return text, [(what, where, TEMPLATES[template]) for what, where, template in drawn]


@pytest.mark.parametrize(
    "restyle",
    [str, str.upper, str.lower, lambda text: text.replace(" ", "\u00a0"), lambda text: text.replace(". ", ".")]
    + [lambda text, width=width: textwrap.fill(text, width).replace("\n", "\r\n ") for width in (20, 45, 79)]
    + [lambda text: textwrap.fill(text.upper(), 33)],
)
def test_a_report_gives_back_what_it_was_made_from_in_any_style(restyle):
    for seed in range(40):
        text, truth = random_report(seed)
        assert [finding[:3] for finding in read(restyle(text))] == truth


def test_the_matrix_equals_a_plain_version_of_its_rule():
    for seed in range(60):
        text, truth = random_report(seed)
        expected = np.zeros((len(VOCABULARY.regions), len(VOCABULARY.observations)))
        for status, label in [("absent", Label.ABSENT), ("present", Label.PRESENT)]:
            for what, where, _ in (row for row in truth if row[2] == status):
                expected[VOCABULARY.regions.index(where), VOCABULARY.observations.index(what)] = label
        np.testing.assert_array_equal(to_matrix(read(text)), expected)


def test_swapping_sides_in_the_text_mirrors_the_matrix():
    for seed in range(40):
        text = random_report(seed)[0] + " Right middle lobe mass. Left rib fracture. Cardiomegaly."
        swapped = re.sub("(?i)left|right", lambda side: "left" if side[0].lower() == "right" else "right", text)
        np.testing.assert_array_equal(to_matrix(read(swapped)), to_matrix(read(text))[VOCABULARY.mirror])


def test_word_salad_gives_only_well_formed_findings():
    rng = random.Random(0)
    file = VOCABULARY.file
    groups = [*file.cues.values(), *file.sides.values(), *file.zones.values(), *file.sections.values()]
    groups += [entry.terms for entry in (*file.sites.values(), *rng.sample(list(file.observations.values()), 20))]
    groups += [["\n", "\n\n", ".", ":", "?", " - ", "\0", "İ", "\ud800", "1.5", "FINDINGS:"]] * 10
    count = 0
    for _ in range(1500):
        patterns = " ".join(rng.choice(rng.choice(groups)) for _ in range(rng.randint(0, 30)))
        findings = read(re.sub(r"\((.*?)\)", lambda choice: rng.choice(choice[1].split("|")), patterns))
        count += len(findings)
        assert to_matrix(findings).any() == any(finding.status != "uncertain" for finding in findings)
        assert all(finding.sentence[finding.start : finding.end].strip() for finding in findings)
    assert count > 1000
