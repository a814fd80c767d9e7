"""How a failure stood when it ended, read from its trace."""

from __future__ import annotations

from typing import Literal, NamedTuple

from assembly_lab.results.folder import Row
from assembly_lab.results.schema import Manifest
from assembly_lab.results.traces import Trace

LAST_S = 0.5
"""An episode that ran out of time may have flickered in and out of a state, which its last frame would hide."""
LATE_SHARE = 0.9
"""An episode that first reached its furthest stage after this share of its time was slow, and not stuck."""


class Ending(NamedTuple):
    """The end of one failure."""

    fate: Literal["lost", "fell back", "stuck", "late"] | None
    """``None`` if the task has no stages, or if a termination came at the furthest stage."""
    stage: str | None
    """Where it ended."""
    unmet: list[str]
    """The parts of the success criterion that did not hold."""


def ending(row: Row, trace: Trace, manifest: Manifest) -> Ending:
    """Read the last frame of a terminated episode, or the last half second of one that ran out of time."""
    end = trace.time_s >= trace.time_s[-1] - LAST_S * row["truncated"]
    unmet = [part for part, met in trace.criterion.items() if not met[end].all()]
    if trace.stage is None:
        return Ending(None, None, unmet)
    stages, carrying = manifest["stages"], set(manifest["traces"].get("carrying_stages", ()))
    last, furthest = trace.stage[end].max(), stages.index(row["stage"])
    if last < furthest:
        lost = stages[last] not in carrying and not carrying.isdisjoint(stages[last : furthest + 1])
        return Ending("lost" if lost else "fell back", stages[last], unmet)
    if not row["truncated"]:
        return Ending(None, stages[last], unmet)
    late = trace.time_s[(trace.stage >= furthest).argmax()] > max(LATE_SHARE * trace.time_s[-1], trace.time_s[0])
    return Ending("late" if late else "stuck", stages[last], unmet)
