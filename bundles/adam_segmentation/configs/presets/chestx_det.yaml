# ChestX-Det's thirteen diseases.
layout: chestx_det
