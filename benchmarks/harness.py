"""What the pretraining benchmarks share: the real bundle, and fair timing on a machine that drifts."""

import multiprocessing
import resource
import statistics
import time
from contextlib import ExitStack

from monai.bundle import ConfigParser

from monai_adam.cli.bundle import shipped_bundles


def pretraining_bundle(presets, **settings):
    """The bundle's parser, so that what is timed is what the command runs."""
    configs = shipped_bundles()["adam_pretraining"] / "configs"
    parser = ConfigParser()
    parser.read_config([configs / "train.yaml", *(configs / f"presets/{name}.yaml" for name in presets)])
    parser.update(settings)
    return parser


def compare(sides, rounds):
    """Time each side in turn, ``rounds`` times after one for warming up.

    A side is a function that sets up and returns the job to time. Each gets a process of its own, so that none gains
    from another's tuning of the allocator. Returns {name: (the rounds' seconds, peak resident GB)}.
    """
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pipes = {}
        for name, side in sides.items():
            pipes[name], far_end = context.Pipe()
            process = context.Process(target=_serve, args=(side, far_end))
            process.start()
            far_end.close()
            stack.callback(process.join)
            stack.callback(pipes[name].close)
            pipes[name].recv()
        results = {name: [] for name in sides}
        for _ in range(rounds):
            for name, pipe in pipes.items():
                pipe.send("go")
                results[name].append(pipe.recv())
    return {name: ([seconds for seconds, _ in runs], runs[-1][1]) for name, runs in results.items()}


def speedup(results, name, baseline):
    """The median of the ratios within each round."""
    return statistics.median(slow / fast for slow, fast in zip(results[baseline][0], results[name][0], strict=True))


def _serve(side, pipe):
    job = side()
    job()
    pipe.send("ready")
    try:
        while pipe.recv():
            start = time.perf_counter()
            job()
            pipe.send((time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9))
    except EOFError:
        pass
