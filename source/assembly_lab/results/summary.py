"""From episodes to ``summary.json``."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from assembly_lab.results.folder import COMPLETION, FORMAT_VERSION, JOINTS_AT_LIMIT, Row
from assembly_lab.results.sample import Sample
from assembly_lab.results.schema import Manifest, Share, SignalAccuracy, Summary
from assembly_lab.results.statistics import describe

SIGNALLED, FALSE_SIGNAL = "signalled_success", "signalled_falsely"
"""Columns of a task with a success signal: whether it was on at the episode's end, and ever on while untrue."""


def summarise(rows: Sequence[Row], manifest: Manifest) -> Summary:
    """Summarise all the episodes of one evaluation."""
    successes = [row for row in rows if row["success"]]
    sample, safe_force_n = Sample.from_rows(rows, manifest), manifest["safe_force_n"]
    rate = sample.success(rows)
    stages = Counter(column(rows, "stage"))
    return {
        "format_version": FORMAT_VERSION,
        "episodes": len(rows),
        "successes": len(successes),
        "success_rate": rate.value,
        "success_interval": list(rate.interval),
        "effective_episodes": round(rate.episodes, 1),
        "success_at_start": manifest.get("success_at_start", _met_at_once(rows, manifest)),
        "test": manifest.get("test"),
        "unfinished_training": manifest["policy"].get("unfinished"),
        "outcomes": dict(Counter(column(rows, "outcome")).most_common()),
        "stages": {name: stages[name] for name in manifest["stages"]} or None,
        "completion_time_s": describe(column(successes, time_column(rows))),
        "peak_force_n": describe(column(rows, "peak_force_n")),
        "safe_force_n": safe_force_n,
        "over_safe_force": None if safe_force_n is None else _share(sample, rows, "peak_force_n", safe_force_n),
        "touched_joint_limit": _share(sample, rows, "touched_joint_limit", 0),
        "joints_at_limit": dict(Counter(name for row in rows for name in _joints(row)).most_common()),
        "success_signal": _signal_accuracy(sample, rows) if SIGNALLED in rows[0] else None,
        "measures": {name: describe(column(rows, name)) for name in manifest.get("measures", ())},
        "return": describe(column(rows, "return")),
    }


def column(rows: Sequence[Row], name: str) -> list[Any]:
    """The values of one column, without the episodes that have none."""
    return [row[name] for row in rows if row[name] is not None]


def time_column(rows: Sequence[Row]) -> str:
    """The column with a success's completion time. Where success ends the episode, that is its duration."""
    return COMPLETION if rows and COMPLETION in rows[0] else "duration_s"


def _met_at_once(rows: Sequence[Row], manifest: Manifest) -> float:
    """The share of episodes whose criterion already held after their first step."""
    if time_column(rows) != COMPLETION or manifest.get("survival"):
        return 0.0
    return sum(time * manifest["control_rate_hz"] < 1.5 for time in column(rows, COMPLETION)) / len(rows)


def _joints(row: Row) -> list[str]:
    return (row.get(JOINTS_AT_LIMIT) or "").split()


def _signal_accuracy(sample: Sample, rows: Sequence[Row]) -> SignalAccuracy:
    false = [bool(row[FALSE_SIGNAL] or (row[SIGNALLED] and not row["success"])) for row in rows]
    missed = [bool(row["success"] and not row[SIGNALLED]) for row in rows]
    right = [(row["episode"], not any(wrong)) for row, *wrong in zip(rows, false, missed, strict=True)]
    return {"right": _share_of(sample, right), "false_alarms": sum(false), "missed": sum(missed)}


def _share(sample: Sample, rows: Sequence[Row], name: str, above: float) -> Share | None:
    flags = [(row["episode"], row[name] > above) for row in rows if row[name] is not None]
    return _share_of(sample, flags) if flags else None


def _share_of(sample: Sample, flags: list[tuple[int, bool]]) -> Share:
    rate = sample.rate(flags)
    return {"episodes": sum(flag for _, flag in flags), "rate": rate.value, "interval": list(rate.interval)}
