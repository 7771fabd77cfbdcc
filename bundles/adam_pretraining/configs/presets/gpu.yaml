# One GPU: ImageNet weights, half-size parts, and the paper's shorter schedule for a pretrained start.
backbone: resnet50
init_weights: imagenet
part_scale: 0.5
head_batch_norm: true
part_reduction: sum
localizability_epochs: [70, 70, 30]
joint_epochs: [10, 50, 30]
batch_size: 128
micro_batch_size: 32
