import itertools

import pytest

from monai_adam.data import StepSampler
from monai_adam.errors import InputError


def test_any_number_of_processes_sees_the_same_batches(rng):
    for _ in range(30):
        world_size, micro = int(rng.integers(1, 4)), int(rng.integers(2, 9))
        batch_size = int(rng.integers(2 * world_size, 20))
        samplers = [StepSampler(45, batch_size, micro, rank=rank, world_size=world_size) for rank in range(world_size)]
        pieces, count = [list(sampler) for sampler in samplers], samplers[0].accumulation_steps
        assert all(len(own) == len(samplers[0]) for own in pieces)
        assert all(2 <= len(piece) <= max(micro, 3) for own in pieces for piece in own)
        for step, batch in enumerate(StepSampler(45, batch_size)):
            shared = (draw for own in pieces for piece in own[step * count : (step + 1) * count] for draw in piece)
            assert sorted(shared) == sorted(batch)


def test_each_pass_is_a_new_order_without_repeats():
    sampler = StepSampler(12, 4)
    first, second = ([draw.position for batch in sampler for draw in batch] for _ in range(2))
    assert sorted(first) == sorted(second) == list(range(12)) and first != second


def test_it_resumes_inside_an_epoch():
    sampler = StepSampler(10, 4, steps_per_epoch=5)
    unbroken = list(itertools.chain(sampler, sampler))
    sampler.set_step(7)
    assert list(sampler) == unbroken[7:]
    assert len({draw.seed for batch in unbroken for draw in batch}) == 40


def test_a_batch_too_small_to_share_is_refused():
    with pytest.raises(InputError, match="batch_size 6"):
        StepSampler(100, 6, world_size=4)
