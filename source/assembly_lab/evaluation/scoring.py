"""From steps to one row for each episode. It keeps running totals only, so memory does not grow with steps."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import torch

from assembly_lab.errors import InputError
from assembly_lab.results.folder import (
    COLUMNS,
    COMPLETION,
    CONDITION,
    JOINTS_AT_LIMIT,
    LOGGED_SUCCESS,
    SWEPT_VALUE,
    Row,
)
from assembly_lab.results.summary import FALSE_SIGNAL, SIGNALLED
from assembly_lab.results.sweep import points
from assembly_lab.runtime import readings
from assembly_lab.runtime.rollout import IDLE, Rollout, Step
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.simulator import LIMIT_TERM
from assembly_lab.runtime.starts import observed_starts, start_id

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

INVALID, TIME_OUT = "invalid_state", "time_out"
_TAKEN = {*COLUMNS, SIGNALLED, FALSE_SIGNAL, COMPLETION, LOGGED_SUCCESS, JOINTS_AT_LIMIT}


class Scorer:
    """Adds the readings that it needs to a rollout, and turns that rollout's steps into rows."""

    def __init__(self, setup: Setup, rollout: Rollout) -> None:
        env, offer = rollout.env, setup.offer
        self._setup, self._rollout = setup, rollout
        self.measures = list(offer.measures(env)) if offer.measures else []
        if taken := _TAKEN.intersection([*self.measures, *rollout.variables]):
            raise InputError(f"Rename the task's measures or start variables {sorted(taken)}: the result has those.")
        self._joints, at_limit = readings.at_joint_limit(env, offer.limit_joints)
        wanted = {
            "peak_force_n": readings.peak_force(setup.force_sensor, setup.offer.peak_force)
            if setup.force_sensor
            else None,
            "touched_joint_limit": at_limit,
            "stage": offer.stage if offer.stages else None,
            "measures": self._read_measures if self.measures else None,
        }
        if signal := offer.success_signal:
            rollout.readings[SIGNALLED] = lambda env: signal(env)[0]
            wanted[FALSE_SIGNAL] = lambda env: torch.gt(*signal(env))
        rollout.readings |= {name: read for name, read in wanted.items() if read}
        self._peaks: dict[str, torch.Tensor | None] = {name: None for name, read in wanted.items() if read}
        self._terms = rollout.reward_terms
        self._returns = torch.zeros(env.num_envs, len(self._terms), dtype=torch.float64, device=env.device)
        swept = [{CONDITION: name, SWEPT_VALUE: value} for name, value in points(setup.protocol.sweep)]
        self._points = [{}, *swept]
        self._observed: dict[int, str] = {}
        self._observe_starts(torch.arange(env.num_envs, device=env.device))
        self._endings = list(rollout.endings.names)

    def update(self, step: Step) -> list[Row]:
        """Count a step, and return the rows of the episodes that it ended."""
        self._returns += step.rewards
        peaks = {}
        for name, before in self._peaks.items():
            now = step.readings[name].double()
            peaks[name] = now if before is None else torch.fmax(before, now)
        self._peaks |= peaks
        if not len(ended := step.ended):
            return []
        # When several endings fire at once, a failure outranks success, and success outranks the time limit.
        self._endings.sort(key=lambda name: (name in self._rollout.endings.clocks, name == self._setup.success_term))
        fired = torch.stack([self._rollout.endings.fired(name) for name in self._endings], dim=1)
        totals = {"episode": step.episodes, "steps": step.steps, "invalid": step.invalid, "returns": self._returns}
        totals |= {"ending": fired.int().argmax(dim=1), **peaks}
        if step.judgement:
            totals |= {name: value for name, value in step.judgement._asdict().items() if value is not None}
        if SIGNALLED in step.readings:
            totals[SIGNALLED] = step.readings[SIGNALLED]
        columns = {name: value[ended].tolist() for name, value in totals.items()}
        found = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
        rows = [self._row(episode) for episode in found if episode["episode"] != IDLE]
        self._returns[ended] = 0.0
        for peak in peaks.values():
            peak[ended] = math.nan
        self._observe_starts(ended)
        return rows

    def _row(self, found: Row) -> Row:
        setup, index = self._setup, found["episode"]
        ending = INVALID if found["invalid"] else self._endings[found["ending"]]
        truncated = ending in self._rollout.endings.clocks
        variables = {name: values[index].item() for name, values in self._rollout.variables.items()}
        stage, touched = found.get("stage"), found.get("touched_joint_limit")
        success = found["success"] and not found["invalid"] if setup.criterion else ending == setup.success_term
        judged = {LOGGED_SUCCESS: _number(found["logged"])} if "logged" in found else {}
        if setup.criterion:
            known = success and found["first_step"]
            judged[COMPLETION] = round(found["first_step"] * self._rollout.env.step_dt, 9) if known else None
        at_limit = [name for name, flag in zip(self._joints, touched or (), strict=True) if flag]
        return {
            "episode": index,
            "start_id": start_id(sorted(variables.items())) if setup.starts_controlled else self._observed.pop(index),
            "success": int(success),
            "terminated": int(not truncated),
            "truncated": int(truncated),
            "outcome": TIME_OUT if ending == LIMIT_TERM else ending,
            "stage": None if stage is None else setup.offer.stages[int(stage)],
            "duration_s": round(found["steps"] * self._rollout.env.step_dt, 9),
            "steps": found["steps"],
            "peak_force_n": _number(found.get("peak_force_n")),
            "touched_joint_limit": None if touched is None else int(bool(at_limit)),
            "return": _number(sum(found["returns"])) if self._terms else None,
            **{f"return_{name}": _number(value) for name, value in zip(self._terms, found["returns"], strict=True)},
            **{name: int(found[name]) for name in (SIGNALLED, FALSE_SIGNAL) if name in found},
            **{name: _number(value) for name, value in zip(self.measures, found.get("measures", ()), strict=True)},
            **{name: value if isinstance(value, int) else _number(value) for name, value in variables.items()},
            **judged,
            **({JOINTS_AT_LIMIT: " ".join(at_limit) or None} if self._joints else {}),
            **self._points[index // setup.protocol.episodes],
        }

    def _read_measures(self, env: ManagerBasedRLEnv) -> torch.Tensor:
        measures = self._setup.offer.measures
        return torch.stack([value.float() for value in (measures(env) if measures else {}).values()], dim=1)

    def _observe_starts(self, env_ids: torch.Tensor) -> None:
        if not self._setup.starts_controlled:
            episodes = self._rollout.episodes[env_ids].tolist()
            self._observed |= zip(episodes, observed_starts(self._rollout.env, env_ids), strict=True)


def _number(value: float | None) -> float | None:
    """Nine digits keep all that single precision holds."""
    return float(f"{value:.9g}") if value is not None and math.isfinite(value) else None
