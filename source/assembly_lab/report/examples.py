"""The episodes that are worth watching."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from assembly_lab.errors import PROGRAM, quoted
from assembly_lab.report.evidence import Evidence
from assembly_lab.results.folder import CONDITION, SWEPT_VALUE, Row

MAX_GROUPS = 8
VIDEOS = "videos"


def representatives(evidence: Evidence) -> dict[int, list[str]]:
    """Each chosen episode, with what it stands for."""
    chosen = [("Typical success", _typical(evidence, evidence.successes))] if evidence.successes else []
    for group in evidence.groups[:MAX_GROUPS]:
        lost = {row["episode"] for row in evidence.lost_the_part(group.rows)}
        others = [row for row in group.rows if row["episode"] not in lost and row["episode"] in evidence.traces]
        chosen.append((f"Typical {group.label}", _typical(evidence, others if lost and others else group.rows)))
    if dropped := evidence.lost_the_part(evidence.failures):
        chosen.append(("Typical lost part", _typical(evidence, dropped)))
    records = (("Highest force", evidence.rows, "peak_force_n"), ("Best-paid failure", evidence.failures, "return"))
    for title, rows, name in records:
        if values := {row["episode"]: row[name] for row in rows if row[name] is not None}:
            chosen.append((title, max(values, key=values.__getitem__)))
    return {index: [title for title, other in chosen if other == index] for _, index in chosen}


def swept_failure(evidence: Evidence, condition: str, value: float) -> Row:
    """A typical episode of the largest group of failures at one point of the sweep."""
    point = [row for row in evidence.result.swept if (row[CONDITION], row[SWEPT_VALUE]) == (condition, value)]
    groups = [(row["outcome"], row["stage"]) for row in point if not row["success"]]
    largest = statistics.mode(groups)
    return evidence.result.row(_typical(evidence, [row for row in point if (row["outcome"], row["stage"]) == largest]))


def replay_command(folder: Path, episode: int) -> str:
    """For a shell in any folder."""
    return f"{PROGRAM} replay {quoted(folder.resolve())} --episode {episode}"


def video_path(folder: Path, episode: int) -> Path:
    """Where the page looks for an episode's video."""
    return folder / VIDEOS / f"episode-{episode}.mp4"


def _typical(evidence: Evidence, rows: Sequence[Row]) -> int:
    """Of those with a trace, if any has one: the nearest to the group's median time, force and return."""
    names = ("duration_s", "peak_force_n", "return")
    values = np.nan_to_num(np.array([[row[name] for name in names] for row in rows], dtype=float))
    distances = (np.abs(values - np.median(values, axis=0)) / (values.std(axis=0) + 1e-9)).sum(axis=1)
    untraced = [row["episode"] not in evidence.traces for row in rows]
    return rows[np.lexsort((distances, untraced))[0]]["episode"]
