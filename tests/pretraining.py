"""Running the real pretraining bundle at a size that takes seconds."""

import os
import socket
import subprocess
import sys

import pytest
import torch
from ignite.engine import Events
from monai.bundle import ConfigWorkflow

from monai_adam.shipped import shipped_bundles

CONFIGS = shipped_bundles()["adam_pretraining"] / "configs"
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
    "device": "cpu",
    "precision": "fp32",
    "num_workers": 0,
}
WITHOUT_BATCH_NORM = {"backbone": "test_vit", "part_reduction": "sum"}


def workflow(images, output, presets=(), **settings):
    files = [str(CONFIGS / "train.yaml"), *(str(CONFIGS / f"presets/{name}.yaml") for name in presets)]
    paths = {"dataset_dir": str(images), "output_dir": str(output)}
    flow = ConfigWorkflow(files, logging_file=False, **TINY | paths | settings)
    flow.initialize()
    return flow


def train(images, output, presets=(), before=None, **settings):
    """Run to the end, after ``before(trainer)``, and return the trainer."""
    flow = workflow(images, output, presets, **settings)
    trainer = flow.parser.get_parsed_content("train::trainer")
    if before:
        before(trainer)
    flow.run()
    flow.finalize()
    return trainer


def launch(images, output, launcher=(), **settings):
    """Start the command that a user types."""
    paths = {"dataset_dir": images, "output_dir": output}
    options = [str(word) for name, value in (TINY | paths | settings).items() for word in (f"--{name}", value)]
    command = [sys.executable, *launcher, "-m", "monai.bundle", "run", "training"]
    return subprocess.Popen(
        [*command, "--config_file", str(CONFIGS / "train.yaml"), *options],
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)},
        cwd=images,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def torchrun(processes, nodes=1):
    """Each node's launcher, on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    shared = f"-m torch.distributed.run --nproc_per_node {processes} --nnodes {nodes} --master_addr 127.0.0.1"
    return [f"{shared} --master_port {port} --node_rank {node}".split() for node in range(nodes)]


def finish(process, status=0):
    try:
        text, _ = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, text
    return text


def saved(output):
    return torch.load(output / "resume.pt", weights_only=True)


def assert_same_state(first, second, tolerance=0.0):
    for part in ("network", "loss"):
        torch.testing.assert_close(saved(first)[part], saved(second)[part], atol=tolerance, rtol=0)


class Crash(Exception):
    pass


def crash_after(iteration, images, output, **settings):
    """Run, saving at every step, until a failure after ``iteration``."""

    def crash():
        raise Crash

    flow = workflow(images, output, **settings, **{"train::handlers::0::interval": 0})
    trainer = flow.parser.get_parsed_content("train::trainer")
    trainer.add_event_handler(Events.ITERATION_STARTED(once=iteration + 1), crash)
    with pytest.raises(Crash):
        trainer.run()
    flow.finalize()
