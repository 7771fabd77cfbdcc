"""The MONAI Bundles that ship with monai-adam."""
