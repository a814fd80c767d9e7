"""The intervals and tests keep their promises, by seeded simulation and against SciPy's high-level tests."""

import numpy as np
import pytest
from scipy import stats

from assembly_lab.results import statistics

TRIALS = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


@pytest.mark.parametrize("episodes", [10, 64, 1024])
@pytest.mark.parametrize("rate", [0.01, 0.5, 0.9, 0.995])
def test_the_rate_interval_covers(rng, episodes, rate):
    intervals = [statistics.rate_interval(wins, episodes) for wins in rng.binomial(episodes, rate, TRIALS)]

    assert np.mean([covers(interval, rate) for interval in intervals]) > 0.943


@pytest.mark.parametrize(("wins", "episodes"), [(0, 1), (0, 64), (60, 64), (1024, 1024)])
def test_the_rate_interval_is_clopper_pearson(wins, episodes):
    assert statistics.rate_interval(wins, episodes) == pytest.approx(stats.binomtest(wins, episodes).proportion_ci())


@pytest.mark.parametrize("episodes", [64, 1024])
@pytest.mark.parametrize(("gain", "loss"), [(0.02, 0.02), (0.1, 0.01), (0.3, 0.2)])
def test_the_paired_interval_covers(rng, episodes, gain, loss):
    flips = rng.multinomial(episodes, [gain, loss, 1 - gain - loss], TRIALS)
    coverage = np.mean([covers(statistics.paired_interval(up, down, episodes), gain - loss) for up, down, _ in flips])

    assert 0.94 < coverage < 0.999


@pytest.mark.parametrize(("first", "second"), [(0.5, 0.6), (0.95, 0.9)])
def test_the_unpaired_interval_covers(rng, first, second):
    counts = rng.binomial([100, 200], [first, second], (TRIALS, 2))
    intervals = [statistics.unpaired_interval((a, 100), (b, 200)) for a, b in counts]

    assert 0.94 < np.mean([covers(interval, second - first) for interval in intervals]) < 0.975


@pytest.mark.parametrize(("gain", "loss"), [(0.06, 0.02), (0.03, 0.0), (0.3, 0.2)])
def test_the_episodes_that_would_tell_do_tell(rng, gain, loss):
    episodes = statistics.episodes_to_tell(gain - loss, gain + loss - (gain - loss) ** 2)
    flips = rng.multinomial(episodes, [gain, loss, 1 - gain - loss], TRIALS)

    assert 0.77 < np.mean([statistics.paired_p_value(up, down) < 0.05 for up, down, _ in flips]) < 0.93


def test_holm_s_adjustment():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("paired", [True, False])
def test_the_interval_of_a_mean_difference_is_the_t_test_s(rng, paired):
    a, b = rng.normal(0, 1, 20), rng.normal(1, 3, 20)
    test = stats.ttest_rel(b, a) if paired else stats.ttest_ind(b, a, equal_var=False)

    assert statistics.mean_difference(a, b, paired=paired)[1] == pytest.approx(test.confidence_interval())
