"""Learn from medical images that nobody has annotated, with MONAI."""

__version__ = "0.1.0"
