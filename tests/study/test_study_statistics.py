"""Intervals and tests across seeds, by seeded simulation; and curves with known answers."""

import numpy as np
import pytest
from scipy.special import ndtr

from assembly_lab.results.statistics import rate_interval
from assembly_lab.study import curves
from assembly_lab.study.statistics import gap, mean_rate_interval

TRIALS = 1000
KINDS = {
    "alike": (lambda rng, n: np.full(n, 0.7), 0.7),
    "spread": (lambda rng, n: rng.beta(3, 3, n), 0.5),
    "near the top": (lambda rng, n: rng.beta(9, 1, n), 0.9),
    "rare": (lambda rng, n: rng.beta(1, 30, n), 1 / 31),
    "all or nothing": (lambda rng, n: (rng.random(n) < 0.5).astype(float), 0.5),
}


def rates(rng, kind, seeds, hardness):
    """Every seed takes the same starts, and a start that is hard for one tends to be hard for all."""
    luck = ndtr(0.8 * hardness + 0.6 * rng.normal(size=(seeds, len(hardness))))
    return (luck < KINDS[kind][0](rng, seeds)[:, None]).mean(axis=1).tolist()


def coverage(kind, seeds, episodes):
    rng = np.random.default_rng(0)
    found = [mean_rate_interval(rates(rng, kind, seeds, rng.normal(size=episodes)), episodes) for _ in range(TRIALS)]
    return np.mean([low <= KINDS[kind][1] <= high for low, high in found])


def false_alarms(kind, seeds):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        hardness = rng.normal(size=64)
        alarms += gap(rates(rng, kind, seeds, hardness), rates(rng, kind, seeds, hardness), 64).p_value < 0.05
    return alarms / TRIALS


@pytest.mark.parametrize("kind", ["alike", "spread", "near the top", "rare"])
@pytest.mark.parametrize(("seeds", "episodes"), [(3, 64), (3, 1024), (10, 64)])
def test_the_interval_covers_the_mean_over_all_seeds(kind, seeds, episodes):
    assert coverage(kind, seeds, episodes) > 0.94


def test_three_seeds_that_learn_all_or_nothing_agree_by_chance_one_time_in_four():
    """The limit that the table warns of."""
    assert [coverage("all or nothing", 3, episodes) for episodes in (64, 1024)] == pytest.approx([0.75] * 2, abs=0.04)
    assert coverage("all or nothing", 10, 64) > 0.94


@pytest.mark.parametrize("kind", KINDS)
def test_equal_variants_rarely_raise_a_false_alarm(kind):
    assert false_alarms(kind, 3) < 0.05


@pytest.mark.parametrize("wins", [0, 20, 64])
def test_identical_seeds_are_no_surer_than_their_episodes(wins):
    assert mean_rate_interval([wins / 64] * 3, 64) == pytest.approx(rate_interval(wins, 64))
    assert mean_rate_interval([wins / 64], 64) is None


def test_the_p_value_agrees_with_the_interval():
    gaps = [gap([rate, rate + 0.1, rate + 0.2], [0.1, 0.2, 0.25], 64) for rate in np.linspace(0, 0.8, 17)]

    assert [each.p_value < 0.05 for each in gaps] == [each.interval[0] > 0 for each in gaps]
    assert gaps[-1].p_value < 0.05 < gaps[0].p_value


def curve(window=4, **tags):
    logged = {getattr(curves, tag, tag): np.array(values, dtype=float) for tag, values in tags.items()}
    return curves.curve({"iteration": np.arange(len(next(iter(tags.values())))), **logged}, "won", 100, window)


def test_quick_successes_between_bursts_of_time_outs_are_not_mastery():
    bursts = [1, 1, 1, 0] * 3
    counted = curve(SUCCESS=bursts, ENDED=[2, 2, 2, 54] * 3)
    uncounted = curve(SUCCESS=bursts, **{"Episode_Termination/won": [0.1] * 12})

    assert counted.success == uncounted.success == [0.1] * 9
    assert (counted.steps_to_first_success, counted.steps_to_95) == (100, None)


def test_under_a_curriculum_only_full_starts_count():
    found = curve(
        window=2,
        SUCCESS=[1, 1, 1, 1, 0.8, 1, 1],
        FULL_SHARE=[0, 0, 0.1, 0.1, 0.4, 0.6, 1],
        FULL_SUCCESS=[0, 0, 0.1, 0.1, 0.2, 0.6, 1],
    )

    assert (found.starts, found.steps_to_first_success, found.steps_to_95) == ("full difficulty", 300, 700)
    assert found.success == [None, None, None, 0.6, 0.8, 1.0]
    assert found.success_at_any_start[0] == 1


def test_other_tasks_fall_back_on_their_success_term():
    found = curve(window=2, **{"Episode_Termination/won": [np.nan, 0, 0.96, 0.96], "Curriculum/level": [0] * 4})

    assert (found.starts, found.steps_to_first_success, found.steps_to_95) == ("perhaps eased", 300, 400)
    assert curve(other=[1] * 5).starts == "not logged"
    assert curve(SUCCESS=[1, 1]).steps_to_95 is None  # Shorter than one episode limit.
