"""The text of a phantom's report."""

from collections.abc import Sequence

import numpy as np

from monai_adam.data.phantom.lesions import LABELS, Lesion

_DENIED_SHARE = 0.4
_STATEMENTS = {
    "cardiomegaly": ("The heart is enlarged.", "There is cardiomegaly.", "The cardiac silhouette is enlarged."),
    "effusion": (
        "There is a {side} pleural effusion.",
        "A pleural effusion blunts the {side} costophrenic angle.",
        "An effusion is seen at the {side} lung base.",
    ),
    "mass": (
        "There is a mass in the {side} {zone} zone.",
        "A lobulated mass is seen in the {side} {zone} lung.",
        "The {side} {zone} zone contains a large mass.",
    ),
    "nodule": (
        "There is a nodule in the {side} {zone} zone.",
        "A small nodule projects over the {side} {zone} lung.",
        "A well-defined {side} {zone} zone nodule is noted.",
    ),
    "pneumonia": (
        "There is pneumonia in the {side} {zone} zone.",
        "Patchy pneumonia is seen in the {side} {zone} lung.",
        "The {side} {zone} zone shows pneumonia.",
    ),
    "pneumothorax": (
        "There is a {side} apical pneumothorax.",
        "A pneumothorax is seen at the {side} apex.",
        "A {side} pneumothorax is present.",
    ),
}
_DENIALS = ("No {label}.", "There is no {label}.", "No {label} is seen.", "There is no evidence of {label}.")
_REMARKS = ("The trachea is midline.", "The ribs are intact.", "The clavicles are intact.", "The spine is intact.")
# Neither calls the study normal, which would deny the findings that were left out.
_EMPTY_IMPRESSIONS = ("As described above.", "Nothing further to add.")


def compose_report(rng: np.random.Generator, lesions: Sequence[Lesion]) -> str:
    """One line of text that states the mentioned lesions, is silent on the others, and denies some absent findings."""
    mentioned = [lesion for lesion in lesions if lesion.mentioned]
    present = {lesion.label for lesion in lesions}
    denied = [label for label in LABELS if label not in present and rng.random() < _DENIED_SHARE]
    findings = [
        *(rng.choice(_STATEMENTS[lesion.label]).format(side=lesion.side, zone=lesion.zone) for lesion in mentioned),
        *(rng.choice(_DENIALS).format(label=label) for label in denied),
        rng.choice(_REMARKS),
    ]
    rng.shuffle(findings)
    impression = " ".join(_summary(lesion) for lesion in mentioned) or rng.choice(_EMPTY_IMPRESSIONS)
    return f"EXAMINATION: Synthetic frontal chest radiograph. FINDINGS: {' '.join(findings)} IMPRESSION: {impression}"


def _summary(lesion: Lesion) -> str:
    return f"{lesion.side or ''} {lesion.label}.".strip().capitalize()
