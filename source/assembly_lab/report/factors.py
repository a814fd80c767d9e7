"""Success against each start and randomisation variable."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assembly_lab.results.folder import Result
from assembly_lab.results.sample import Sample
from assembly_lab.results.statistics import ALPHA, Interval, holm, spread_p_value

_EPISODES_PER_BIN, _FEWEST_BINS, _MOST_BINS = 20, 3, 8


@dataclass(frozen=True)
class Bin:
    """The episodes whose value lies in one range."""

    low: float
    high: float
    successes: int
    episodes: int
    rate: float
    interval: Interval

    def __str__(self) -> str:
        where = f"at {self.low:.3g}" if self.low == self.high else f"from {self.low:.3g} to {self.high:.3g}"
        return f"{self.rate:.0%} {where}"


@dataclass(frozen=True)
class Factor:
    """One variable."""

    name: str
    bins: list[Bin]
    p_value: float
    """Of success not depending on it, allowing for the number of variables."""

    @property
    def telling(self) -> bool:
        return self.p_value < ALPHA

    def __str__(self) -> str:
        ordered = sorted(self.bins, key=lambda found: found.rate)
        return f"Success depends on {self.name}: {ordered[-1]}, but {ordered[0]}."


def factors(result: Result) -> list[Factor]:
    """The variables that varied, the most telling first."""
    rows, manifest = result.episodes, result.manifest
    won, sample = np.array([row["success"] for row in rows]), Sample.of(result)
    names = [
        name for name in (*manifest["starts"], *manifest["randomisation"], "action_delay_steps") if name in rows[0]
    ]
    binned = {name: _bins(np.array([row[name] for row in rows], dtype=float), won, sample) for name in names}
    binned = {name: bins for name, bins in binned.items() if len(bins) > 1}
    tests = [spread_p_value([b.successes for b in bins], [b.episodes for b in bins]) for bins in binned.values()]
    found = zip(binned.items(), holm([p for p, _ in tests]), tests, strict=True)
    ranked = sorted(found, key=lambda item: (item[2][0], -item[2][1]))
    return [Factor(name, bins, adjusted) for (name, bins), adjusted, _ in ranked]


def without_effect(found: Sequence[Factor], episodes: int) -> str:
    """The variables that were not shown to matter, summed up; empty if there are none."""
    if not (idle := [factor.name for factor in found if not factor.telling]):
        return ""
    other = " other" * (len(idle) < len(found))
    return (
        f"No{other} variable matters, as far as {episodes:,} episodes can show. "
        f"Tested, with no clear effect: {', '.join(sorted(idle))}."
    )


def _bins(values: np.ndarray, won: np.ndarray, sample: Sample) -> list[Bin]:
    """Equal shares of the episodes; or one for each value, if it takes few."""
    distinct, place = np.unique(values, return_inverse=True)
    if len(distinct) > _MOST_BINS or len(distinct) == len(values):
        count = np.clip(len(values) // _EPISODES_PER_BIN, _FEWEST_BINS, _MOST_BINS)
        place = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
    masks = [place == index for index in np.unique(place)]
    rates = [sample.rate(zip(np.flatnonzero(mask).tolist(), won[mask].tolist(), strict=True)) for mask in masks]
    return [
        Bin(float(values[m].min()), float(values[m].max()), int(won[m].sum()), int(m.sum()), rate.value, rate.interval)
        for m, rate in zip(masks, rates, strict=True)
    ]
