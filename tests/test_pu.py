import math

import numpy as np
import pytest

from monai_adam.errors import InputError
from monai_adam.pu import Mixture, estimate_mixture, most_suspect


def plain_estimate(positive, unlabelled):
    slack = 1.01 * (math.sqrt(math.log(40) / (2 * len(unlabelled))) + math.sqrt(math.log(40) / (2 * len(positive))))
    shares = [(np.mean(unlabelled >= cut), np.mean(positive >= cut)) for cut in sorted([*positive, *unlabelled])]
    q_u, q_p = min(((q_u, q_p) for q_u, q_p in shares if q_p), key=lambda q: q[0] / q[1] + slack / q[1])
    return min(q_u / q_p, 1)


@pytest.mark.parametrize("seed", range(20))
def test_it_is_the_best_of_all_cuts_and_depends_on_the_order_alone(seed):
    rng = np.random.default_rng(seed)
    positive, unlabelled = (rng.normal(mean, 1, rng.integers(1, 80)).round(seed % 3 + 1) for mean in (seed % 4, 0))
    assert estimate_mixture(positive, unlabelled) == pytest.approx(plain_estimate(positive, unlabelled))
    assert estimate_mixture(np.exp(positive).tolist(), np.exp(unlabelled)) == estimate_mixture(positive, unlabelled)


@pytest.mark.parametrize("alpha", [0, 0.03, 0.14, 0.5])
def test_it_finds_a_known_share(rng, alpha):
    unlabelled = rng.normal(4 * (np.arange(5000) < alpha * 5000))
    assert estimate_mixture(rng.normal(4, 1, 1000), unlabelled) == pytest.approx(alpha, abs=0.02)


def test_an_unsound_estimate_is_doubted(rng):
    def doubt(gap, positives, negatives):
        labels = np.repeat([1, -1, -1, 0], [positives, 100, 900, negatives])
        truth = np.repeat([1, 1, 0, 0], [positives, 100, 900, negatives])
        return Mixture.estimate(rng.normal(gap * truth), labels, min_positives=20, max_alpha=0.5).doubt

    assert doubt(4, 100, 300) is None
    assert "no positive" in doubt(4, 0, 300)
    assert "under 20" in doubt(4, 5, 300)
    assert "too weak" in doubt(0.1, 100, 0)
    assert "known negatives" in doubt(1.3, 100, 300)


def test_suspects_are_the_top_of_the_unlabelled():
    scores, labels = np.array([9, 8, 1, 5, np.nan, 3, 2]), np.array([1, 0, -1, -1, -1, -1, -1])
    assert most_suspect(scores, labels, 0.5).tolist() == [3, 5]


def test_no_scores_is_an_error():
    with pytest.raises(InputError, match="positive_scores"):
        estimate_mixture([], [0.5])
