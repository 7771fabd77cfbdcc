# The published recipe: ResNet-50 from random weights, 765 epochs at batch 512.
# On fewer than eight GPUs, gradients are accumulated to the same batch.
backbone: resnet50
init_weights: random
batch_size: 512
localizability_epochs: [200, 200, 100]
joint_epochs: [10, 90, 165]
part_scale: 1.0
part_reduction: mean
