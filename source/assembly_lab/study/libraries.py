"""What the stock trainer leaves in a run folder, for each library that a study can train with."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from assembly_lab.config.runs import Run
from assembly_lab.rl.progress import logged_scalars
from assembly_lab.rl.readers import read_policy
from assembly_lab.study.folder import Training


class Trained(NamedTuple):
    """A run, counted in iterations."""

    steps_per_env: int
    iterations: range
    """Those that were asked for."""
    scalars: dict[int, dict[str, float]]
    whole: bool


class Library(NamedTuple):
    checkpoint: str
    """A pattern for the files of a run that has saved its policy."""
    read: Callable[[Run, Training], Trained]


def _rsl_rl(run: Run, training: Training) -> Trained:
    scalars = logged_scalars(run.folder)
    first = min(scalars, default=0) if training.checkpoint else 0
    iterations = range(first, first + training.max_iterations)
    whole = run.checkpoint.name == f"model_{iterations[-1]}.pt"
    return Trained(run.agent["num_steps_per_env"], iterations, scalars, whole)


def _sb3(run: Run, training: Training) -> Trained:
    """It logs against env-steps."""
    each = run.agent["n_steps"] * training.num_envs
    scalars = {math.ceil(step / each) - 1: row for step, row in logged_scalars(run.folder).items()}
    whole = (read_policy(run, run.agent).step or 0) >= each * training.max_iterations
    return Trained(run.agent["n_steps"], range(training.max_iterations), scalars, whole)


LIBRARIES = {"rsl_rl": Library("model_*.pt", _rsl_rl), "sb3": Library("model.zip", _sb3)}
