"""Transforms that work in any MONAI ``Compose`` or bundle."""
