# For two cores and some thousands of images.
backbone: resnet18
image_size: 256
epochs: 8
learning_rate: 1.0e-3
