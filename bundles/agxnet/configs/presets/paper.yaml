# The published recipe: two DenseNet-121s from ImageNet, at 512 pixels, with no augmentation and no atlas.
# The paper trains --observations pneumonia,pneumothorax.
backbone: densenet121.tv_in1k
init_weights: imagenet
image_size: 512
augmentation: 0
flip: false
shared_trunk: false
fine_maps: false
pooling: mean
beta: 0.1
atlas: none
placement_weight: 0
equalize: false
epochs: 18
patience: 6
batch_size: 16
optimizer: sgd
learning_rate: 0.01
head_learning_rate: 0.01
warmup_epochs: 0
decay_epochs: 6
weight_decay: 1.0e-4
max_grad_norm: none
