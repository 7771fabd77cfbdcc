# For two cores.
backbone: resnet18
epochs: 20
steps_per_epoch: 25
batch_size: 4
learning_rate: 1.0e-3
