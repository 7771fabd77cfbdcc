# NIH's ChestX-ray14.
layout: chestxray14
