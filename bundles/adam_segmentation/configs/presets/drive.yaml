# DRIVE's vessels, with the paper's size and optimiser.
layout: drive
image_size: 512
optimizer: adam
learning_rate: 1.0e-3
head_learning_rate: none
weight_decay: 0
