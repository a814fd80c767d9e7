"""``checkpoints.json``: how each checkpoint of a run scored, and which was best."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from assembly_lab.results.folder import FORMAT_VERSION, Result
from assembly_lab.results.sample import Sample
from assembly_lab.results.schema import Measured
from assembly_lab.results.sweep import measure

INDEX, EACH, BEST = "checkpoints.json", "checkpoints", "best"


class Score(Measured):
    checkpoint: str
    result: str
    """Its result folder, relative to this file."""
    seed: int
    mean_return: float | None


class ScoreAtStep(Score):
    step: int


class OverTraining(TypedDict):
    format_version: int
    folder: str
    task: str
    step_unit: str
    checkpoints: list[ScoreAtStep]
    skipped: dict[str, str]
    """Each checkpoint that could not be read, to the reason."""
    training_return: dict[str, list[float]]
    best: Score | None
    """From episodes that had no part in choosing it."""


def best_of(results: Sequence[Result]) -> Result | None:
    """The one that succeeded most often, and of equals the latest. None is best if none ever succeeded."""
    best = max(reversed(results), key=lambda result: result.summary["success_rate"])
    return best if best.summary["successes"] else None


def summarise_run(
    folder: Path,
    unit: str,
    scored: Sequence[tuple[int, Result]],
    skipped: dict[str, str],
    returns: Mapping[int, float],
    fresh: Result | None,
) -> OverTraining:
    """From each checkpoint's step and result, the training's logged returns, and the best one's second result."""

    def score(result: Result) -> Score:
        return {
            "checkpoint": Path(result.manifest["policy"]["name"]).name,
            "result": result.folder.relative_to(folder).as_posix(),
            "seed": result.manifest["seed"],
            **measure(result.episodes, Sample.of(result)),
            "mean_return": result.summary["return"]["mean"],
        }

    return {
        "format_version": FORMAT_VERSION,
        "folder": str(folder),
        "task": scored[0][1].manifest["task"],
        "step_unit": unit,
        "checkpoints": [{"step": step, **score(result)} for step, result in scored],
        "skipped": skipped,
        "training_return": {"steps": list(returns), "values": list(returns.values())},
        "best": score(fresh) if fresh else None,
    }


def rows(found: OverTraining) -> list[list[str]]:
    """A table with its headings."""
    table = [
        ["Checkpoint", found["step_unit"].capitalize(), "Success", "95% interval", "Time (s)", "Force (N)", "Return"]
    ]
    for each in found["checkpoints"]:
        means = each["completion_time_s"]["mean"], each["peak_force_n"]["mean"], each["mean_return"]
        numbers = ("-" if mean is None else f"{mean:.3g}" for mean in means)
        table.append([each["checkpoint"], f"{each['step']:,}", _success(each), _interval(each), *numbers])
    return table


def verdict(found: OverTraining) -> str:
    """Which checkpoint is best, with the score to quote for it."""
    if (best := found["best"]) is None:
        return "No checkpoint ever succeeded, so none is named the best."
    return (
        f"The best checkpoint is {best['checkpoint']}. On fresh episodes (seed {best['seed']}) it scores "
        f"{_success(best)}, with a 95% interval of {_interval(best)}. Quote that: the episodes in the table chose it."
    )


def _success(score: Score) -> str:
    return f"{score['success_rate']:.1%} ({score['successes']}/{score['episodes']})"


def _interval(score: Score) -> str:
    return "{:.1%} to {:.1%}".format(*score["success_interval"])
