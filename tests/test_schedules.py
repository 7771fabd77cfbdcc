import numpy as np
import pytest

from monai_adam.errors import InputError
from monai_adam.schedules import Curriculum, PretrainingSchedule, scale_epochs


def plain_cosine(start, end, steps):
    return end + 0.5 * (start - end) * (1 + np.cos(np.pi * np.arange(steps) / steps))


def test_each_phase_has_the_papers_schedules():
    schedule = PretrainingSchedule(Curriculum(), steps_per_epoch=3, batch_size=512, teacher_temperature=(0.04, 0.07))
    values = [schedule.at(step) for step in range(schedule.steps)]
    for phase, epochs in ((values[:1500], [200, 200, 100]), (values[1500:], [10, 90, 165])):
        steps = 3 * sum(epochs)
        expected = {
            "learning_rate": np.r_[np.arange(1, 31) / 30 * 1e-3, plain_cosine(1e-3, 1e-6, steps - 30)],
            "weight_decay": plain_cosine(0.04, 0.4, steps),
            "teacher_momentum": plain_cosine(0.996, 1, steps),
            "teacher_temperature": np.r_[np.linspace(0.04, 0.07, 30, endpoint=False), np.full(steps - 30, 0.07)],
            "last_layer_frozen": np.arange(steps) < 3,
        }
        for name, curve in expected.items():
            np.testing.assert_allclose([getattr(value, name) for value in phase], curve)
        assert [value.stage.level for value in phase] == np.repeat([0, 1, 2], np.multiply(epochs, 3)).tolist()
    assert [values[step].stage.phase for step in (1499, 1500)] == ["localizability", "joint"]


def test_a_short_run_is_not_all_warm_up():
    schedule = PretrainingSchedule(Curriculum([], [2]), steps_per_epoch=10)
    assert [schedule.at(step).warming_up for step in range(20)] == [True] * 5 + [False] * 15


def test_scaled_epochs_keep_the_total_and_the_stages(rng):
    for _ in range(200):
        epochs, total = [*(rng.integers(0, 3, 5) * rng.integers(1, 200, 5)).tolist(), 1], int(rng.integers(1, 900))
        scaled, used = np.array(scale_epochs(epochs, total)), np.array(epochs) > 0
        assert scaled.sum() == total and scaled[-1] and not scaled[~used].any()
        assert scaled[used].all() or total < used.sum()
        assert np.abs(scaled - np.multiply(epochs, total / sum(epochs))).max() < used.sum()
        assert scale_epochs(epochs, 2 * sum(epochs)) == [2 * count for count in epochs]


@pytest.mark.parametrize("lists", [([], []), ([0], [0]), ([1] * 5, [1]), ([1], [-1, 3])])
def test_impossible_curricula_are_refused(lists):
    with pytest.raises(InputError, match="_epochs"):
        Curriculum(*lists)
