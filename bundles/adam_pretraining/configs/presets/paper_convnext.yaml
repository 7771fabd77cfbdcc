# The paper's large model: ConvNeXt-B from ImageNet-22K weights.
backbone: convnext_base.fb_in22k
init_weights: imagenet
batch_size: 160
micro_batch_size: 20
localizability_epochs: [70, 70, 30]
joint_epochs: [10, 50, 30]
part_reduction: mean
