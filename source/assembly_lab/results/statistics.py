"""Intervals and tests, as functions on counts and arrays. Every interval is two-sided at 95%.

SciPy is imported inside the functions, because importing it before Isaac Sim starts crashes the start-up.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from assembly_lab.results.schema import MeanEstimate, Spread

ALPHA = 0.05
POWER = 0.8
_DEALS, _FEWEST_DEALS, _MOST_DEALT = 9999, 1499, 250_000
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)

type Interval = tuple[float, float]


class Rate(NamedTuple):
    """A share, and the number of independent episodes that it is worth."""

    value: float
    episodes: float

    @property
    def interval(self) -> Interval:
        return rate_interval(self.value * self.episodes, self.episodes)

    @property
    def counts(self) -> tuple[int, int]:
        """The nearest whole successes and episodes, for an exact test."""
        return round(self.value * round(self.episodes)), round(self.episodes)


def clustered_rate(successes: Sequence[float], episodes: Sequence[int]) -> Rate:
    """The mean of the envs' rates, from each env's counts, with Korn and Graubard's effective sample size.

    A small sample can miss the few envs that always fail, or never do. The spread between envs is therefore taken as
    if there were one more of each kind. The size lies between the number of envs and the number of episodes.
    """
    from scipy.special import stdtrit

    rates, envs, total = np.divide(successes, episodes), len(episodes), sum(episodes)
    size = envs
    if 1 < envs < total:
        padded = np.append(rates, [0.0, 1.0])
        size = envs * padded.mean() * (1 - padded.mean()) / padded.var() * (_Z / stdtrit(envs - 1, 1 - ALPHA / 2)) ** 2
    return Rate(float(rates.mean()), float(np.clip(size, envs, total)))


def rate_interval(successes: float, episodes: float) -> Interval:
    """The Clopper-Pearson interval, which covers at least 95% of the time at every rate, near 0 and 1 too."""
    from scipy.special import betaincinv

    failures = episodes - successes
    low = betaincinv(successes, failures + 1, ALPHA / 2) if successes else 0.0
    high = betaincinv(successes + 1, failures, 1 - ALPHA / 2) if failures else 1.0
    return float(low), float(high)


def paired_p_value(gained: int, lost: int) -> float:
    """McNemar's exact test: whether the episodes that flipped lean one way more than a fair coin would."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(gained, lost), gained + lost, 0.5))) if gained + lost else 1.0


def paired_interval(gained: int, lost: int, episodes: int) -> Interval:
    """The Bonett-Price interval for a difference of paired rates. It keeps a width when nothing flipped."""
    up, down = (gained + 1) / (episodes + 2), (lost + 1) / (episodes + 2)
    half = _Z * math.sqrt((up + down - (up - down) ** 2) / (episodes + 2))
    return max(-1.0, up - down - half), min(1.0, up - down + half)


def unpaired_p_value(baseline: tuple[int, int], candidate: tuple[int, int]) -> float:
    """Fisher's exact test on two (successes, episodes) counts."""
    from scipy.stats import fisher_exact

    return float(fisher_exact([[wins, total - wins] for wins, total in (baseline, candidate)]).pvalue)


def unpaired_interval(baseline: tuple[float, float], candidate: tuple[float, float]) -> Interval:
    """The Agresti-Caffo interval for the candidate's rate minus the baseline's."""
    (a, var_a), (b, var_b) = (
        ((wins + 1) / (total + 2), (wins + 1) * (total - wins + 1) / (total + 2) ** 3)
        for wins, total in (baseline, candidate)
    )
    half = _Z * math.sqrt(var_a + var_b)
    return max(-1.0, b - a - half), min(1.0, b - a + half)


def episodes_to_tell(difference: float, variance: float, alpha: float = ALPHA) -> int:
    """Episodes per result at which a true ``difference`` in rates is detected four times in five.

    Args:
        difference: The difference in success rate; not zero.
        variance: The variance of one episode's contribution to that difference.
        alpha: The level of the test.
    """
    z_level, z_power = NormalDist().inv_cdf(1 - alpha / 2), NormalDist().inv_cdf(POWER)
    spread = z_level * math.sqrt(variance + difference**2) + z_power * math.sqrt(variance)
    # The second term is the continuity correction that an exact test needs.
    return math.ceil((spread / difference) ** 2 + 2 / abs(difference))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false alarm among them stays at the level of one test."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]


def mean_difference(
    baseline: Sequence[float], candidate: Sequence[float], *, paired: bool
) -> tuple[float, Interval] | None:
    """The candidate's mean minus the baseline's, with its t interval (Welch's when unpaired).

    Returns ``None`` when either side has fewer than two values.
    """
    from scipy.special import stdtrit

    a, b = np.asarray(baseline, dtype=float), np.asarray(candidate, dtype=float)
    if min(len(a), len(b)) < 2:
        return None
    samples = [b - a] if paired else [a, b]
    variances = np.array([sample.var(ddof=1) / len(sample) for sample in samples])
    mean, half = float(b.mean() - a.mean()), 0.0
    if variances.sum() > 0:
        shares = variances / variances.sum()
        freedom = 1 / sum(share**2 / (len(sample) - 1) for share, sample in zip(shares, samples, strict=True))
        half = float(stdtrit(freedom, 1 - ALPHA / 2)) * math.sqrt(variances.sum())
    return mean, (mean - half, mean + half)


def mean_p_value(baseline: Sequence[float], candidate: Sequence[float], *, paired: bool) -> float:
    """Whether two means differ: Fisher's randomisation test when paired, and otherwise Welch's t test.

    The paired test flips the signs of the differences at random. Unlike a t test, it finds a gain on every start even
    when one start gains far more than the others. Neither test gives a p-value below the chance of the most extreme
    arrangement, because durations are whole steps, and a few of them can agree exactly by luck.
    """
    from scipy.stats import ttest_ind_from_stats

    a, b = np.asarray(baseline, dtype=float), np.asarray(candidate, dtype=float)
    if a.mean() == b.mean():
        return 1.0
    if not paired:
        test = ttest_ind_from_stats(a.mean(), a.std(ddof=1), len(a), b.mean(), b.std(ddof=1), len(b), equal_var=False)
        return max(float(test.pvalue), 2 / math.comb(len(a) + len(b), len(a)))
    gaps = (b - a)[b != a]
    deals = int(np.clip(_MOST_DEALT // len(gaps), _FEWEST_DEALS, _DEALS))
    flipped = np.random.default_rng(0).integers(2, size=(deals, len(gaps)), dtype=bool)
    sums = gaps.sum() - 2 * np.einsum("ij,j->i", flipped, gaps)
    as_far = np.count_nonzero(np.abs(sums) >= abs(gaps.sum()) * (1 - 1e-9))
    return max(float(1 + as_far) / (1 + deals), 2 * 0.5 ** len(gaps))


def describe(values: Sequence[float]) -> Spread:
    """Mean, median, 95th percentile and maximum; each ``None`` when there are no values."""
    if not len(values):
        return {"mean": None, "median": None, "p95": None, "max": None}
    median, p95, top = np.percentile(values, [50, 95, 100])
    return {"mean": float(np.mean(values)), "median": float(median), "p95": float(p95), "max": float(top)}


def mean_interval(values: Sequence[float]) -> MeanEstimate:
    """The ``mean`` and its t ``interval``; each ``None`` where there are too few values."""
    found = mean_difference([0.0] * len(values), values, paired=True)
    return {"mean": float(np.mean(values)) if len(values) else None, "interval": list(found[1]) if found else None}


def spread_p_value(successes: Sequence[int], episodes: Sequence[int]) -> tuple[float, float]:
    """Whether groups differ in their success rate: a p-value, and Pearson's statistic.

    The p-value comes from dealing the successes out at random, as the chi-squared law is wrong for rare failures.
    """
    sizes, rate = np.asarray(episodes), sum(successes) / sum(episodes)
    if rate in (0, 1):
        return 1.0, 0.0
    deals = int(np.clip(_MOST_DEALT // len(sizes), _FEWEST_DEALS, _DEALS))
    dealt = np.random.default_rng(0).multivariate_hypergeometric(sizes, sum(successes), size=deals)
    spread = ((np.vstack([successes, dealt]) - rate * sizes) ** 2 / (sizes * rate * (1 - rate))).sum(axis=1)
    return float(np.mean(spread >= spread[0] - 1e-9)), float(spread[0])
