"""The RadGraph reader, on small graphs in both releases' formats."""

import random
import re

import pytest

from monai_adam.errors import InputError
from monai_adam.reports import RadGraphReader, TextReader

read = RadGraphReader()
V1 = {"A": "ANAT-DP", "P": "OBS-DP", "N": "OBS-DA", "U": "OBS-U"}
XL = {
    "A": "Anatomy::definitely present",
    "P": "Observation::definitely present",
    "N": "Observation::definitely absent",
    "U": "Observation::uncertain",
}
RELATIONS = {"m": "modify", "l": "located_at", "s": "suggestive_of"}


def graph(marked, labels=V1):
    """A record from "left/Am2 lung/A": a word, its label, then relations to entities counted from 1."""
    tokens, entities = [], {}
    for piece in marked.split():
        words, _, mark = piece.partition("/")
        start = len(tokens)
        tokens += words.split("_")
        if mark:
            entities[str(len(entities) + 1)] = {
                "tokens": " ".join(tokens[start:]),
                "label": labels[mark[0]],
                "start_ix": start,
                "end_ix": len(tokens) - 1,
                "relations": [[RELATIONS[kind], target] for kind, target in re.findall(r"([mls])(\d+)", mark)],
            }
    return {"text": " ".join(tokens), "entities": entities}


def said(record):
    return {" ".join(finding[:3]) for finding in read(record)}


CASES = {
    "No pneumothorax/N .": {"pneumothorax unspecified absent"},
    "Small/Pm4 left/Am3 pleural/A effusion/Pl3 .": {"effusion left pleura present"},
    "Opacity/Pl4 in the right/Am3 lower/Am4 lobe/A .": {"opacity right lower lobe present"},
    "Opacity/Pl4 at the left/Am3 lung/A base/Am3 .": {"opacity left lower lung present"},
    "Opacity/Pl2 in the right_upper_lobe/A .": {"opacity right upper lobe present"},
    "Bibasilar/A atelectasis/Pl1 .": {"atelectasis left lower lung present", "atelectasis right lower lung present"},
    "Nodules/Pl6 in the right/Am6 upper/Am6 and left/Am6 lower/Am6 lobes/A .": {
        "nodule right upper lobe present",
        "nodule left lower lobe present",
    },
    "Left/Am2 basal/A opacity/Pl2s4 may be pneumonia/U .": {
        "opacity left lower lung present",
        "pneumonia left lower lung uncertain",
    },
    "The heart/A is mildly/Pm3 enlarged/Pl1 .": {"cardiomegaly heart present"},
    "Heart/A size/Am1 is normal/Pl1 .": {"cardiomegaly heart absent"},
    "Lungs/A are clear/Pl1 and ribs/A intact/Pl3 .": set(),
    "The mediastinal/A contour/Pl1 is stable/Pl1 .": set(),
    "The lungs/A are well/Pm3 expanded/Pl1 .": set(),
    "Hilar/A outlines/Pl1 are unremarkable/Pm2 .": set(),
    "Left/Am2 rib/A exostosis/Pl2 .": {"other left ribs present"},
    "Subcutaneous/A emphysema/Pl1 .": {"subcutaneous emphysema chest wall present"},
    "Right/Am2 chest/A tube/Pl2 .": {"chest tube right pleura present"},
    "No consolidative/Pm2 opacity/N .": {"consolidation unspecified absent", "opacity unspecified absent"},
    # The graph outranks the words: on status, on place, and on what is a finding.
    "Effusion/N , says the graph .": {"effusion pleura absent"},
    "Left/Am2 hilum/A is where we see a mass/Pl2 near the right rib .": {"mass left hilum present"},
    "Pneumonia and edema/P .": {"edema unspecified present"},
    # Missing edges.
    "Left/A lower/A lobe/A pneumonia/P .": {"pneumonia left lower lobe present"},
    "Left/A pleural/A effusion/Pl2 .": {"effusion left pleura present"},
    "Effusion/Pl9 .": {"effusion pleura present"},
    # Cycles.
    "Left/Am2 lung/Am1 mass/Pl2m3 .": {"mass left lung present"},
    "INDICATION : pneumonia/P . FINDINGS : edema/P .": {"edema unspecified present"},
    "HISTORY : pneumonia/P . There is edema/P .": {"edema unspecified present"},
}


@pytest.mark.parametrize("labels", [V1, XL], ids=["v1", "xl"])
@pytest.mark.parametrize("marked", CASES)
def test_graph(marked, labels):
    assert said(graph(marked, labels)) == CASES[marked]


def test_both_readers_agree_on_one_report():
    record = graph("Right/Am2 apical/A pneumothorax/Pl2 . No left/Am5 pleural/A effusion/Nl5 . Possible edema/U .")
    assert read(record) == TextReader()(record["text"])
    assert len(read(record)) == 3


def test_measurement_labels_null_relations_and_two_labellers():
    record = graph("3_cm/Pm2 nodule/P .", XL)
    record["entities"]["1"]["label"] = "Observation::measurement::definitely present"
    record["entities"]["2"]["relations"] = None
    nested = {"text": record["text"], "labeler_1": {"entities": record["entities"]}, "labeler_2": {"entities": {}}}
    assert said(nested) == {"nodule unspecified present"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "OBS-XX"}, "not a RadGraph label"),
        ({"end_ix": 7}, "within the text's 2 tokens"),
        ({"start_ix": "0"}, "start_ix"),
        ({"tokens": "mass"}, "not the text's words"),
        ({"relations": [["modify"]]}, "pair"),
        ({"relations": 3}, "must be a list"),
    ],
)
def test_a_bad_entity_is_named(change, message):
    record = graph("Edema/P .")
    record["entities"]["1"] |= change
    with pytest.raises(InputError, match=f"entity 1.*{message}"):
        read(record)


@pytest.mark.parametrize("record", [[], "text", {"text": "Edema ."}, {"entities": {}}, {"text": "", "labeler_1": 1}])
def test_what_is_no_record_is_refused(record):
    with pytest.raises(InputError, match="RadGraph record"):
        read(record)


def test_any_graph_gives_findings_of_the_vocabulary():
    rng = random.Random(0)
    words = ["left", "base", "lobe", "heart", "mass", "enlarged", "normal", "odd", "and", ".", "chest_tube", "a_._b"]
    count = 0
    for _ in range(300):
        size = rng.randint(1, 40)
        edges = ["".join(f"{rng.choice('mls')}{rng.randint(1, size)}" for _ in range(3)) for _ in range(size)]
        for finding in read(graph(" ".join(f"{rng.choice(words)}/{rng.choice('APNU')}{edge}" for edge in edges))):
            count += 1
            assert finding.anatomy in read.vocabulary.regions and finding.observation in read.vocabulary.observations
            assert 0 <= finding.start < finding.end <= len(finding.sentence)
    assert count > 500
