"""AGXNet written straight from the paper's formulas, in timm and PyTorch. The tests also check ours against it."""

import timm
import torch
from torch import nn
from torch.nn import functional as F


class PlainAGXNet(nn.Module):
    def __init__(self, observations, regions, backbone="densenet121", channels=3, beta=0.1, pretrained=False):
        super().__init__()
        self.anatomy, self.observation = (
            timm.create_model(backbone, pretrained=pretrained, in_chans=channels, num_classes=0) for _ in range(2)
        )
        self.anatomy_classifier = nn.Linear(self.anatomy.num_features, regions)
        self.classifier = nn.Linear(self.observation.num_features, observations)
        self.beta = beta

    def forward(self, images, present=None):
        f_a, f_o = self.anatomy.forward_features(images), self.observation.forward_features(images)
        anatomy_logits = self.anatomy_classifier(f_a.mean(dim=(2, 3)))
        if present is None:
            return self.classifier(f_o.mean(dim=(2, 3))), anatomy_logits
        cams = torch.einsum("jc,bcyx->bjyx", self.anatomy_classifier.weight, f_a)
        h = torch.einsum("bjk,bjyx->bkyx", present, cams)
        h = h - h.amin(dim=(2, 3), keepdim=True)
        h = h / (h.amax(dim=(2, 3), keepdim=True) + 1e-7)
        attended = (1 + self.beta * h[:, :, None]) * f_o[:, None]
        logits = (attended.mean(dim=(3, 4)) * self.classifier.weight).sum(dim=2) + self.classifier.bias
        return logits, anatomy_logits


def balanced_loss(logits, positive, positive_share):
    on_positives = (1 - positive_share) * positive * F.logsigmoid(logits.float())
    on_negatives = positive_share * (1 - positive) * F.logsigmoid(-logits.float())
    return -(on_positives + on_negatives).mean()
