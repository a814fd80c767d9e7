"""A stress sweep: the same episodes again at each value of each condition, and where the policy breaks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from assembly_lab.config.fields import value_at
from assembly_lab.results import statistics
from assembly_lab.results.folder import CONDITION, SWEPT_VALUE, Row
from assembly_lab.results.sample import Sample
from assembly_lab.results.schema import Manifest, Measured, Range, SweepPoint, SweptCondition
from assembly_lab.results.summary import time_column

BREAK_DROP = 0.1
"""The least fall in the success rate that counts as breaking, however certain a smaller one is."""


def points(sweep: Mapping[str, Sequence[float]]) -> list[tuple[str, float]]:
    """Each condition and value. With n episodes, point ``p`` has those from ``(p + 1) * n`` up to ``(p + 2) * n``."""
    return [(name, value) for name, values in sweep.items() for value in values]


def is_setting(condition: str) -> bool:
    """Whether a condition is a field of the task's config, which needs a new scene for each value."""
    return condition.startswith("env.")


def summarise_sweep(base: Sequence[Row], swept: Sequence[Row], manifest: Manifest) -> dict[str, SweptCondition] | None:
    """For each condition: its standard range, the measures at each value, and the breaking point on either side."""
    found: dict[str, SweptCondition] = {}
    sample = Sample.from_rows(base, manifest)
    for name, values in manifest.get("sweep", {}).items():
        groups = {
            value: [r for r in swept if (r[CONDITION], r[SWEPT_VALUE]) == (name, value)] for value in sorted(values)
        }
        measured = [_point(value, rows, base, sample) for value, rows in groups.items()]
        standard = _standard(name, manifest)
        middle, broken = sum(standard) / 2, [point["value"] for point in measured if point["broken"]]
        found[name] = {
            "standard": standard,
            "breaks_below": max((value for value in broken if value < middle), default=None),
            "breaks_above": min((value for value in broken if value >= middle), default=None),
            "points": measured,
        }
    return {name: condition for name, condition in found.items() if condition["points"]} or None


def breaking_point(condition: SweptCondition) -> str:
    """One condition's summary, in a few words."""
    rates = {point["value"]: point["success_rate"] for point in condition["points"]}
    breaks = [value for value in (condition["breaks_below"], condition["breaks_above"]) if value is not None]
    if breaks:
        return "breaks at " + " and at ".join(f"{value:g} ({rates[value]:.0%} succeed)" for value in breaks)
    tried = f"from {min(rates):g} to {max(rates):g}" if len(rates) > 1 else f"at {min(rates):g}"
    return f"no break found {tried} (at worst {min(rates.values()):.0%} succeed)"


def _point(value: float, rows: Sequence[Row], base: Sequence[Row], sample: Sample) -> SweepPoint:
    before, now = sample.success(base), sample.success(rows)
    if sample.repeatable:
        flips = [row["success"] - other["success"] for row, other in zip(rows, base, strict=True)]
        p_value = statistics.paired_p_value(flips.count(1), flips.count(-1))
    else:
        p_value = statistics.unpaired_p_value(before.counts, now.counts)
    broken = p_value < statistics.ALPHA and round(before.value - now.value, 9) >= BREAK_DROP
    measured = measure(rows, sample)
    return {"value": value, "first_episode": rows[0]["episode"], **measured, "p_value": p_value, "broken": broken}


def measure(rows: Sequence[Row], sample: Sample) -> Measured:
    """Success, time and force, each with its interval."""
    rate, successes = sample.success(rows), [row for row in rows if row["success"]]
    return {
        "episodes": len(rows),
        "successes": len(successes),
        "success_rate": rate.value,
        "success_interval": list(rate.interval),
        "completion_time_s": statistics.mean_interval(sample.independent(successes, time_column(rows))),
        "peak_force_n": statistics.mean_interval(sample.independent(rows, "peak_force_n")),
    }


def _standard(name: str, manifest: Manifest) -> Range:
    if is_setting(name):
        value = value_at(manifest, name)
        assert isinstance(value, int | float), "Only numbers are swept."
        return [value, value]
    return (manifest["starts"] | manifest["randomisation"]).get(name) or manifest["action_delay_steps"]
