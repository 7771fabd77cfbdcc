# For two cores: 1,000 steps, whatever the number of masks.
backbone: resnet18
augmentation: 2.0
epochs: 40
steps_per_epoch: 25
batch_size: 4
learning_rate: 1.0e-3
