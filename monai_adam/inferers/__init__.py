"""MONAI inferers: what to make of a trained network's output."""

from monai_adam.inferers.localization import LocalizationInferer

__all__ = ["LocalizationInferer"]
