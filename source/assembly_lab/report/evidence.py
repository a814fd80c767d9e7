"""A result with its traces, and its failures in groups."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assembly_lab.report.endings import Ending, ending
from assembly_lab.results.folder import Result, Row
from assembly_lab.results.traces import PER_GROUP, Trace, load_traces

_OTHER_GROUPS = 3
_FATES = {
    "stuck": "{was} stuck there",
    "late": "had only just got there",
    "lost": "lost the part",
    "fell back": "fell back to the {stage} stage",
}


@dataclass(frozen=True)
class Group:
    """The failures that got as far as one stage, and ended in one way."""

    stage: str | None
    outcome: str
    rows: list[Row]
    endings: list[Ending]
    """Of its traced episodes."""
    longest_stage: tuple[str, float] | None
    """Where its traced episodes spent most of their time, and that share."""

    @property
    def label(self) -> str:
        return f"{self.outcome} at {self.stage}" if self.stage else self.outcome

    @property
    def unmet(self) -> dict[str, int]:
        """For each part of the success criterion, how many of its traced episodes lacked it at the end; most first."""
        return dict(Counter(part for each in self.endings for part in each.unmet).most_common())

    def account(self) -> str:
        """What became of its episodes and what they lacked, as sentences in which every statement has its count."""
        seen, sentences = len(self.endings), []
        fates = Counter((e.fate, e.stage if e.fate == "fell back" else None) for e in self.endings if e.fate)
        told = [
            f"{count:,} {_FATES[fate].format(was='was' if count == 1 else 'were', stage=stage)}"
            for (fate, stage), count in fates.most_common()
        ]
        if told:
            sentences.append(f"At the end, {' and '.join(filter(None, [', '.join(told[:-1]), told[-1]]))}.")
        if unmet := self.unmet:
            counts = ", ".join(f"{part} in {count:,}" for part, count in unmet.items())
            sentences.append(f"Parts of success unmet: {counts}.")
        if sentences and seen < len(self.rows):
            sentences.insert(0, f"The counts that follow are of {seen:,} whose states were kept.")
        return " ".join(sentences)


class Evidence:
    """What the page's sections draw on. A sweep's episodes are left out: they met other conditions."""

    def __init__(self, result: Result) -> None:
        self.result, self.manifest, self.rows = result, result.manifest, result.episodes
        self.traces = load_traces(result)
        self.successes = [row for row in self.rows if row["success"]]
        self.failures = [row for row in self.rows if not row["success"]]
        self.terms: list[str] = self.manifest.get("reward_terms", [])
        self.endings = {
            row["episode"]: ending(row, self.traces[row["episode"]], self.manifest)
            for row in self.failures
            if row["episode"] in self.traces
        }
        """Of the failures that have a trace, by episode."""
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
        """The largest group of failures in a few sentences, and then the other groups by name."""
        if not self.groups:
            return "No episode failed."
        group, failures = self.groups[0], len(self.failures)
        count = len(group.rows)
        if count == failures:
            who = "The one failure" if failures == 1 else f"All {failures:,} failures"
        else:
            who = f"{count:,} of the {failures:,} failures, the largest group,"
        where = f" got as far as the {group.stage} stage and" if group.stage else ""
        return " ".join(filter(None, [f"{who}{where} ended by {group.outcome}.", group.account(), self._others()]))

    def lost_the_part(self, rows: Sequence[Row]) -> list[Row]:
        """Those of some failures that are known to have lost it."""
        return [row for row in rows if (found := self.endings.get(row["episode"])) and found.fate == "lost"]

    def _others(self) -> str:
        if not (groups := self.groups[1:]):
            return ""
        named = [f"{len(group.rows):,} {group.label}" for group in groups[:_OTHER_GROUPS]]
        if left := sum(len(group.rows) for group in groups[_OTHER_GROUPS:]):
            named.append(f"and {left:,} more")
        rows = [row for group in groups for row in group.rows]
        least = "" if all(row["episode"] in self.endings for row in rows) else "at least "
        lost = f"; {least}{count:,} of those lost the part" if (count := len(self.lost_the_part(rows))) else ""
        return f"The rest: {', '.join(named)}{lost}."

    def _group(self, stage: str | None, outcome: str, rows: list[Row]) -> Group:
        traced = self.traced(rows)
        endings = [self.endings[row["episode"]] for row, _ in traced]
        return Group(stage, outcome, rows, endings, self.longest_stage([trace for _, trace in traced]))
