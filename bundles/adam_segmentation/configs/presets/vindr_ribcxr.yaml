# VinDr-RibCXR's twenty ribs, with the paper's optimiser.
layout: vindr_ribcxr
optimizer: adam
learning_rate: 1.0e-3
head_learning_rate: none
weight_decay: 0
