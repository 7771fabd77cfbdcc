# For two cores.
backbone: resnet18
image_size: 256
epochs: 20
learning_rate: 1.0e-3
