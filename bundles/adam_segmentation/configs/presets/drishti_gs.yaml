# Drishti-GS's optic disc, with the paper's optimiser.
layout: drishti_gs
optimizer: adam
learning_rate: 1.0e-3
head_learning_rate: none
weight_decay: 0
