# The published recipe: one rate for the whole network, at 224 pixels.
backbone: resnet50
image_size: 224
optimizer: adamw
learning_rate: 2.5e-4
head_learning_rate: none
weight_decay: 0.05
warmup_epochs: 0
pooling: mean
