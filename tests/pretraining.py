"""The pretraining bundle at a size that takes seconds."""

from tests.running import Bundle

TINY = {
    "backbone": "test_resnet",
    "init_weights": "random",
    "view_size": 32,
    "local_size": 16,
    "num_prototypes": 64,
    "hidden_size": 32,
    "localizability_epochs": [1],
    "joint_epochs": [0, 1, 1],
    "batch_size": 4,
    "learning_rate": 0.05,
    "teacher_momentum": 0.9,
}
WITHOUT_BATCH_NORM = {"backbone": "test_vit", "part_reduction": "sum"}


PRETRAINING = Bundle("adam_pretraining", TINY)
CONFIGS = PRETRAINING.configs
workflow, train, launch, crash_after = (
    PRETRAINING.workflow,
    PRETRAINING.train,
    PRETRAINING.launch,
    PRETRAINING.crash_after,
)
