"""From episodes to ``summary.json``."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from assembly_lab.results.folder import FORMAT_VERSION, Row
from assembly_lab.results.statistics import describe, rate_interval


def summarise(rows: Sequence[Row], manifest: dict[str, Any]) -> dict[str, Any]:
    """Summarise all the episodes of one evaluation."""
    successes = [row for row in rows if row["success"]]
    forces, safe_force_n = column(rows, "peak_force_n"), manifest["safe_force_n"]
    stages = Counter(column(rows, "stage"))
    return {
        "format_version": FORMAT_VERSION,
        "episodes": len(rows),
        "successes": len(successes),
        "success_rate": len(successes) / len(rows),
        "success_interval": list(rate_interval(len(successes), len(rows))),
        "outcomes": dict(Counter(column(rows, "outcome")).most_common()),
        "stages": {name: stages[name] for name in manifest["stages"]} or None,
        "completion_time_s": describe(column(successes, "duration_s")),
        "peak_force_n": describe(forces),
        "safe_force_n": safe_force_n,
        "over_safe_force": None if safe_force_n is None else _share([force > safe_force_n for force in forces]),
        "touched_joint_limit": _share(column(rows, "touched_joint_limit")),
        "measures": {name: describe(column(rows, name)) for name in manifest["measures"]},
        "return": describe(column(rows, "return")),
    }


def column(rows: Sequence[Row], name: str) -> list[Any]:
    """The values of one column, without the episodes that have none."""
    return [row[name] for row in rows if row[name] is not None]


def _share(flags: Sequence[int]) -> dict[str, Any] | None:
    if not flags:
        return None
    count = sum(flags)
    return {"episodes": count, "rate": count / len(flags), "interval": list(rate_interval(count, len(flags)))}
