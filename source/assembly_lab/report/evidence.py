"""A result with its traces, and its failures in groups."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assembly_lab.results.folder import Result, Row
from assembly_lab.results.traces import PER_GROUP, Trace, load_traces

_NEARLY_ALL, _LAST_S = 0.8, 0.5


@dataclass(frozen=True)
class Group:
    """The failures that got as far as one stage, and ended in one way."""

    stage: str | None
    outcome: str
    rows: list[Row]
    unmet: list[str]
    """The parts of the success criterion that nearly all of its traced episodes did not hold at the end."""
    longest_stage: tuple[str, float] | None
    """Where its traced episodes spent most of their time, and that share."""

    @property
    def label(self) -> str:
        return f"{self.outcome} at {self.stage}" if self.stage else self.outcome


class Evidence:
    """What the page's sections draw on. A sweep's episodes are left out: they met other conditions."""

    def __init__(self, result: Result) -> None:
        self.result, self.manifest, self.rows = result, result.manifest, result.episodes
        self.traces = load_traces(result)
        self.successes = [row for row in self.rows if row["success"]]
        self.failures = [row for row in self.rows if not row["success"]]
        self.terms: list[str] = self.manifest.get("reward_terms", [])
        grouped = defaultdict(list)
        for row in self.failures:
            grouped[row["stage"], row["outcome"]].append(row)
        groups = [self._group(stage, outcome, rows) for (stage, outcome), rows in grouped.items()]
        self.groups = sorted(groups, key=lambda group: -len(group.rows))
        """The largest first."""

    def traced(self, rows: Sequence[Row]) -> list[tuple[Row, Trace]]:
        """The rows in the fair sample, with their traces; or, if they are too few, all that have a trace."""
        kept = [(row, self.traces[row["episode"]]) for row in rows if row["episode"] in self.traces]
        fair = [pair for pair in kept if pair[0]["episode"] < self.manifest["traces"]["sample"]]
        return fair if len(fair) >= PER_GROUP else kept

    def longest_stage(self, traces: Sequence[Trace]) -> tuple[str, float] | None:
        """The stage in which some episodes spent most time, and its share of their time."""
        stages = self.manifest["stages"]
        times = [np.bincount(t.stage, t.spans_s, len(stages)) for t in traces if t.stage is not None]
        total = np.sum(times, axis=0)
        return (stages[total.argmax()], float(total.max() / total.sum())) if times else None

    def funnel(self) -> dict[str, int]:
        """How many episodes got at least as far as each stage. A success has passed them all."""
        stopped, left, reached = Counter(row["stage"] for row in self.failures), len(self.rows), {}
        for stage in self.manifest["stages"]:
            reached[stage] = left
            left -= stopped[stage]
        return reached

    def dominant_failure(self) -> str:
        """One sentence."""
        if not self.groups:
            return "No episode failed."
        group, failures = self.groups[0], len(self.failures)
        count = len(group.rows)
        if count == failures:
            who = "The one failure" if failures == 1 else f"All {failures:,} failures"
        else:
            who = f"{count:,} of the {failures:,} failures, the largest group,"
        where = f" got as far as the {group.stage} stage and" if group.stage else ""
        lacking = f", with these parts of success unmet: {', '.join(group.unmet)}" if group.unmet else ""
        return f"{who}{where} ended by {group.outcome}{lacking}."

    def _group(self, stage: str | None, outcome: str, rows: list[Row]) -> Group:
        traces = [trace for _, trace in self.traced(rows)]
        # An episode that ran out of time may have flickered in and out of a part, which its last frame would hide.
        ends = [trace.time_s >= trace.time_s[-1] - _LAST_S * rows[0]["truncated"] for trace in traces]
        lacking = Counter(
            part
            for trace, end in zip(traces, ends, strict=True)
            for part, met in trace.criterion.items()
            if not met[end].all()
        )
        unmet = [part for part, count in lacking.items() if count >= _NEARLY_ALL * len(traces)]
        return Group(stage, outcome, rows, unmet, self.longest_stage(traces))
