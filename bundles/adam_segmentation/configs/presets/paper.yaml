# The published recipe: one rate for the whole U-Net, at 224 pixels. A data set's preset goes after it.
backbone: resnet50
image_size: 224
optimizer: adamw
learning_rate: 2.0e-4
head_learning_rate: none
warmup_epochs: 0
tiles: false
