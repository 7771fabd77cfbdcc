# A small model that learns on two cores: 600 steps, whatever the number of images.
backbone: resnet18
max_side: 512
view_size: 64
local_size: 32
part_scale: 0.5
max_blur: 0.7              # the paper's, scaled with the views
num_prototypes: 2048
hidden_size: 1024
head_batch_norm: true
part_reduction: sum
localizability_epochs: []
joint_epochs: [0, 3, 9]
steps_per_epoch: 50
batch_size: 32
micro_batch_size: 32
learning_rate: 4.0e-3      # 5e-4 at this batch size
warmup_epochs: 1
weight_decay: 0.04
teacher_momentum: 0.98
freeze_last_layer_epochs: 0.5
