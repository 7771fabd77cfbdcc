"""What a classifier says of an image."""

from typing import Any

import torch
from monai.inferers import Inferer


class GradCAMInferer(Inferer):
    """Runs a ``Classifier``. Gives its logits as ``pred``, and as ``maps`` each class's Grad-CAM, before the ReLU.

    A class that the image speaks against everywhere then still has a likeliest place.
    """

    def __call__(self, inputs: torch.Tensor, network: Any, *args: Any, **kwargs: Any) -> dict[str, torch.Tensor]:
        output = network(inputs, *args, **kwargs)
        return {"pred": output.logits, "maps": output.maps}
