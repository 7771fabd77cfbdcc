# For two cores.
backbone: resnet18
epochs: 15
learning_rate: 1.0e-3
