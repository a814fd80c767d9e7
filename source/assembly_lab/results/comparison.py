"""Candidates against a baseline."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from assembly_lab.config.fields import Difference, bullets, condensed, differences, suggestion, within
from assembly_lab.errors import InputError
from assembly_lab.results import statistics
from assembly_lab.results.conditions import REWARD_FIELDS, VARIABLE, manifest_differences
from assembly_lab.results.folder import Result, Row
from assembly_lab.results.remedies import how_to_match
from assembly_lab.results.sample import Sample
from assembly_lab.results.statistics import ALPHA, Interval
from assembly_lab.results.summary import time_column

SAME_WITHIN, _TOO_SMALL, _FEWEST_FOR_SAME = 0.01, 1e-3, 6
"""Means are the same when they are shown to lie within this share of each other, or within 1 ms or 1 mN."""

type Direction = Literal["faster", "slower", "gentler", "rougher"]


@dataclass(frozen=True)
class Change:
    """The candidate's mean of a measure minus the baseline's."""

    mean: float
    interval: Interval


@dataclass(frozen=True)
class JudgedChange(Change):
    """A change in time or force, with a verdict."""

    baseline_mean: float
    """Over the episodes that were compared."""
    pairs: int | None
    """The starts that were compared. ``None`` when unpaired, as are the next two."""
    lower_in: int | None
    """The starts from which the candidate's value was the lower."""
    higher_in: int | None
    p_value: float
    adjusted_p_value: float
    """Holm-adjusted for the tests of time and force of all the candidates. The verdict rests on this one."""
    verdict: Direction | Literal["same", "cannot tell"]


@dataclass(frozen=True)
class Comparison:
    """One candidate against the baseline. Every difference is the candidate's value minus the baseline's."""

    baseline: str
    candidate: str
    paired: bool
    pairing: str
    """How the episodes were paired, or why they could not be."""
    success_difference: float
    success_difference_interval: Interval
    p_value: float
    adjusted_p_value: float
    """Holm-adjusted for the number of candidates. The verdict rests on this one."""
    verdict: Literal["better", "worse", "cannot tell"]
    episodes_needed: int | None
    """With "cannot tell": the episodes per result that would likely settle the difference that was seen."""
    gained: list[int] | None
    """The episodes that only the candidate won; ``None`` when unpaired."""
    lost: list[int] | None
    completion_time_s: JudgedChange | None
    """Over the successes; ``None`` if there are fewer than two to compare."""
    peak_force_n: JudgedChange | None
    """Over all episodes; ``None`` unless both measured force in the same way."""
    returns: Change | None
    """``None`` unless both were paid by the same reward."""
    same_force: bool
    same_reward: bool
    differences: list[Difference]


def compare(baseline: Result, candidates: Sequence[Result], vary: Collection[str] = ()) -> list[Comparison]:
    """Compare each candidate with the baseline.

    Args:
        baseline: A result.
        candidates: The results to set beside it.
        vary: The conditions that the comparison is about, which are listed and not refused: ``"physics"``.

    Raises:
        InputError: A candidate was tested under another criterion, start distribution, limit or physics.
    """
    for name in set(vary) - VARIABLE.keys():
        raise InputError(f"A comparison cannot vary {name!r}. {suggestion(name, VARIABLE)}")
    pairs = [_Pair(baseline, candidate, vary) for candidate in candidates]
    adjusted = statistics.holm([pair.p_value for pair in pairs])
    measures = [measure for pair in pairs for measure in (pair.time, pair.force) if measure]
    for measure, p in zip(measures, statistics.holm([measure.p_value for measure in measures]), strict=True):
        measure.adjusted_p_value = p
    return [pair.conclude(p, ALPHA / len(pairs)) for pair, p in zip(pairs, adjusted, strict=True)]


class _Measure:
    """The test of one candidate's time or force. ``a`` and ``b`` are independent values, in step when paired."""

    def __init__(self, a: list[float], b: list[float], paired: bool, words: tuple[Direction, Direction]) -> None:
        self.a, self.b, self.paired, self.words = a, b, paired, words
        self.p_value = self.adjusted_p_value = statistics.mean_p_value(a, b, paired=paired)

    def conclude(self) -> JudgedChange:
        found = statistics.mean_difference(self.a, self.b, paired=self.paired)
        assert found is not None
        mean, interval = found
        margin = max(SAME_WITHIN * abs(fmean(self.a)), _TOO_SMALL)
        verdict: Direction | Literal["same", "cannot tell"] = "cannot tell"
        if max(map(abs, interval)) < margin and min(len(self.a), len(self.b)) >= _FEWEST_FOR_SAME:
            verdict = "same"
        elif self.adjusted_p_value < ALPHA:
            verdict = self.words[mean > 0]
        gaps = [b - a for a, b in zip(self.a, self.b, strict=True)] if self.paired else []
        return JudgedChange(
            mean=mean,
            interval=interval,
            baseline_mean=fmean(self.a),
            pairs=len(gaps) if gaps else None,
            lower_in=sum(gap < 0 for gap in gaps) if gaps else None,
            higher_in=sum(gap > 0 for gap in gaps) if gaps else None,
            p_value=self.p_value,
            adjusted_p_value=self.adjusted_p_value,
            verdict=verdict,
        )


class _Pair:
    """The test of one candidate, before it is adjusted for the others."""

    def __init__(self, baseline: Result, candidate: Result, vary: Collection[str]) -> None:
        self.baseline, self.candidate = baseline, candidate
        self.choices = _choices(baseline, candidate, vary)
        self.samples = Sample.of(baseline), Sample.of(candidate)
        self.paired, self.pairing = _pairing(baseline, candidate, self.samples)
        shared = min(len(baseline.episodes), len(candidate.episodes)) if self.paired else None
        self.a, self.b = baseline.episodes[:shared], candidate.episodes[:shared]
        rates = self.samples[0].success(self.a), self.samples[1].success(self.b)
        self.difference = rates[1].value - rates[0].value
        self.gained = self.lost = None
        if self.paired:
            self.gained, self.lost = _only_won_by(self.b, self.a), _only_won_by(self.a, self.b)
            flips = len(self.gained), len(self.lost)
            self.p_value = statistics.paired_p_value(*flips)
            self.interval = statistics.paired_interval(*flips, len(self.a))
            self.variance = max(0.0, sum(flips) / len(self.a) - self.difference**2)
        else:
            self.p_value = statistics.unpaired_p_value(rates[0].counts, rates[1].counts)
            self.interval = statistics.unpaired_interval(
                *((rate.value * rate.episodes, rate.episodes) for rate in rates)
            )
            self.variance = sum(
                rate.value * (1 - rate.value) * len(rows) / rate.episodes
                for rate, rows in zip(rates, (self.a, self.b), strict=True)
            )
        sensor = ("force_sensor", f"env.scene.{baseline.manifest['force_sensor']}")
        self.same_force = not any(within(d.field, sensor) and "history" not in d.field for d in self.choices)
        self.same_force &= baseline.manifest.get("force_sampling") == candidate.manifest.get("force_sampling")
        self.time = self._measure(time_column(self.a), ("faster", "slower"), successes_only=True)
        self.force = self._measure("peak_force_n", ("gentler", "rougher")) if self.same_force else None

    def conclude(self, adjusted_p_value: float, alpha: float) -> Comparison:
        verdict: Literal["better", "worse", "cannot tell"] = "cannot tell"
        needed = None
        if adjusted_p_value < ALPHA:
            verdict = "better" if self.difference > 0 else "worse"
        elif self.difference:
            needed = statistics.episodes_to_tell(self.difference, self.variance, alpha)
        same_reward = not any(within(d.field, REWARD_FIELDS) for d in self.choices)
        returns = statistics.mean_difference(*self._values("return"), paired=self.paired) if same_reward else None
        return Comparison(
            baseline=str(self.baseline.folder),
            candidate=str(self.candidate.folder),
            paired=self.paired,
            pairing=self.pairing,
            success_difference=self.difference,
            success_difference_interval=self.interval,
            p_value=self.p_value,
            adjusted_p_value=adjusted_p_value,
            verdict=verdict,
            episodes_needed=needed,
            gained=self.gained,
            lost=self.lost,
            completion_time_s=self.time.conclude() if self.time else None,
            peak_force_n=self.force.conclude() if self.force else None,
            returns=Change(*returns) if returns else None,
            same_force=self.same_force,
            same_reward=same_reward,
            differences=self.choices,
        )

    def _measure(self, name: str, words: tuple[Direction, Direction], successes_only: bool = False) -> _Measure | None:
        a, b = self._values(name, successes_only)
        return _Measure(a, b, self.paired, words) if min(len(a), len(b)) > 1 else None

    def _values(self, name: str, successes_only: bool = False) -> tuple[list[float], list[float]]:
        a, b = (
            [row for row in rows if row[name] is not None and (row["success"] or not successes_only)]
            for rows in (self.a, self.b)
        )
        if self.paired:
            both = {row["episode"] for row in a} & {row["episode"] for row in b}
            a, b = ([row for row in rows if row["episode"] in both] for rows in (a, b))
        return self.samples[0].independent(a, name), self.samples[1].independent(b, name)


def _choices(baseline: Result, candidate: Result, vary: Collection[str]) -> list[Difference]:
    try:
        conditions, choices = manifest_differences(baseline.manifest, candidate.manifest)
        left, right = baseline.manifest["policy"], candidate.manifest["policy"]
        if left["agent"] and right["agent"]:
            choices += differences(left["agent"], right["agent"], "agent")
            ours, theirs = left["trained_with"] or {}, right["trained_with"] or {}
            for key in (key for key in ours if key in theirs):
                choices += differences(ours[key], theirs[key], f"trained_with.{key}")
    except KeyError as error:
        raise InputError(
            f"The manifest of {baseline.folder} or {candidate.folder} lacks {error}. Restore it, or evaluate again."
        ) from error
    varied = [field for name in vary for field in VARIABLE[name]]
    if refused := [d for d in conditions if not within(d.field, varied)]:
        flags = [name for name, fields in VARIABLE.items() if any(within(d.field, fields) for d in refused)]
        raise InputError(
            f"{baseline.folder} and {candidate.folder} were tested under different conditions:\n"
            f"{bullets(condensed(refused))}\n"
            + "".join(f"If the {name} is what you are comparing, add --vary {name}.\n" for name in flags)
            + how_to_match(baseline, candidate, refused)
        )
    return conditions + choices


def _pairing(baseline: Result, candidate: Result, samples: Sequence[Sample]) -> tuple[bool, str]:
    if not (baseline.manifest["starts_controlled"] and candidate.manifest["starts_controlled"]):
        return False, "unpaired, because the evaluator does not control this task's starts"
    if loose := dict.fromkeys(draw for sample in samples for draw in (*sample.unpaired_draws, *sample.envs_differ)):
        return False, f"unpaired, because the episode's number does not decide {', '.join(loose)}"
    if baseline.manifest["seed"] != candidate.manifest["seed"]:
        return False, "unpaired, because the seeds differ"
    shared = list(zip(baseline.episodes, candidate.episodes, strict=False))
    if any(a["start_id"] != b["start_id"] for a, b in shared):
        return False, "unpaired, because the start_ids differ"
    return True, f"paired on the {len(shared)} starts that both ran"


def _only_won_by(winner: Sequence[Row], other: Sequence[Row]) -> list[int]:
    return [a["episode"] for a, b in zip(winner, other, strict=True) if a["success"] and not b["success"]]
