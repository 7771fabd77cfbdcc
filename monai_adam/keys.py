"""Names that transforms, networks, losses and engines agree on."""

from enum import Enum


class _Key(str, Enum):
    def __str__(self) -> str:
        return self.value

    def __repr__(self) -> str:
        return repr(self.value)


class Phase(_Key):
    """Pretraining's two phases: localizability alone, then all three losses."""

    LOCALIZABILITY = "localizability"
    JOINT = "joint"


class ViewKeys(_Key):
    """The groups of views of an anchor. Each is (views, channels, rows, columns), after any batch axis."""

    WHOLE = "whole"
    PARTS = "parts"
    GLOBAL_CROPS = "global_crops"
    LOCAL_CROPS = "local_crops"


class OutputKeys(_Key):
    """What the teacher and the student make of the views. Each is (batch, views, width)."""

    LOGITS = "logits"
    WHOLE = "whole"
    PARTS = "parts"


class LossKeys(_Key):
    """Adam-v2's three losses and their weighted sum."""

    TOTAL = "loss"
    LOCALIZABILITY = "localizability"
    COMPOSABILITY = "composability"
    DECOMPOSABILITY = "decomposability"
