"""How far a run had come when it saved a checkpoint."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from assembly_lab.config.runs import Run

_NUMBERED = re.compile(r"model_(\d+)\.pt")
_NOT_RESUMED = "model_.*.pt"
"""Isaac Lab's default for ``agent.load_checkpoint``, which it replaces with whatever ``--checkpoint`` says."""


@dataclass(frozen=True)
class Progress:
    """All three count from the start of the first run, through every resumption."""

    iterations: int
    planned_iterations: int
    control_steps: int
    """The steps that each env has taken."""

    @property
    def remaining(self) -> int:
        return max(0, self.planned_iterations - self.iterations)

    def record(self) -> dict[str, int]:
        """What goes into a checkpoint's ``infos``. rsl_rl records the iteration."""
        return {"planned_iterations": self.planned_iterations, "control_steps": self.control_steps}

    def unfinished(self, folder: Path) -> str | None:
        """A sentence if the checkpoint, which lies in ``folder``, is not the end of its training."""
        if not self.remaining:
            return None
        where = f"iteration {self.iterations} of {self.planned_iterations}"
        numbers = [int(match[1]) for path in folder.iterdir() if (match := _NUMBERED.fullmatch(path.name))]
        if max(numbers, default=0) >= self.iterations:
            return f"This checkpoint is not the run's last: training was unfinished, at {where}."
        return f"Training is unfinished: the run's last checkpoint is from {where}."


def read_progress(saved: Mapping[str, object], run: Run | None) -> Progress | None:
    """The progress that a checkpoint records, or else that its run's settings and log imply."""
    last, infos = saved.get("iter"), saved.get("infos")
    if not isinstance(last, int):
        return None
    if isinstance(infos, Mapping):
        planned, steps = infos.get("planned_iterations"), infos.get("control_steps")
        if isinstance(planned, int) and isinstance(steps, int):
            return Progress(last + 1, planned, steps)
    if run is None:
        return Progress(last + 1, last + 1, 0)
    budget, rollout = run.agent.get("max_iterations"), run.agent.get("num_steps_per_env")
    if not (isinstance(budget, int) and isinstance(rollout, int)):
        return None
    first = _first_iteration(run, is_student="student_state_dict" in saved)
    # rsl_rl's own runner counts the steps from 0 again in a resumed run.
    return Progress(last + 1, first + budget, (last + 1 - first) * rollout)


def _first_iteration(run: Run, is_student: bool) -> int:
    """Where rsl_rl's own runner began. It trains for ``max_iterations`` from there."""
    source = str(run.agent.get("load_checkpoint", _NOT_RESUMED))
    if source == _NOT_RESUMED:
        return 0
    if logged := logged_scalars(run.checkpoint.parent):
        return min(logged)
    named = None if is_student else _NUMBERED.search(source)  # A student's --checkpoint is usually its teacher.
    return int(named[1]) if named else 0


def logged_scalars(folder: Path) -> dict[int, dict[str, float]]:
    """Each iteration's TensorBoard scalars in a run folder, less those that are logged against the clock."""
    from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

    scalars: dict[int, dict[str, float]] = defaultdict(dict)
    places = ("", "PPO_*/", "SAC_*/")  # Stable-Baselines3 logs in a folder that is named after its algorithm.
    for path in sorted(path for place in places for path in folder.glob(f"{place}events.out.tfevents.*")):
        for event in LegacyEventFileLoader(str(path)).Load():
            for value in event.summary.value:
                is_number = value.HasField("simple_value") and math.isfinite(value.simple_value)
                if is_number and not value.tag.endswith("/time"):
                    scalars[event.step][value.tag] = float(f"{value.simple_value:.6g}")
    return dict(scalars)
