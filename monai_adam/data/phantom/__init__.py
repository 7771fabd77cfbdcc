"""Synthetic chest X-rays with masks, landmarks, lesions and reports, for demonstrations and tests.

Geometry is in pixels, x to the right and y down. Left and right are the patient's: the left lung and the heart are on
the picture's right.
"""

from monai_adam.data.phantom.dataset import write_phantoms
from monai_adam.data.phantom.lesions import LABELS, Lesion
from monai_adam.data.phantom.patient import Phantom, draw_phantom

__all__ = ["LABELS", "Lesion", "Phantom", "draw_phantom", "write_phantoms"]
