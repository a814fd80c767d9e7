"""The short runs that together use everything that can differ between machines."""

from __future__ import annotations

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assembly_lab.results import load_result
from assembly_lab.results.wording import forces_in_doubt
from assembly_lab.runtime import commands

LEAST_SUCCESS = 0.85
"""On a CPU, every policy here succeeds in 98% of its episodes or more."""
CPU_ENVS = 16
ITERATIONS = 2


@dataclass(frozen=True)
class Trial:
    """One run, with one episode in each env."""

    task: str
    policy: Literal["expert", "shipped", "training"]
    gpu_envs: int


TRIALS = {
    "contacts": Trial("AssemblyLab-Seat-Gear-Franka", "expert", 4096),  # They all meet their shafts at once.
    "wrist": Trial("AssemblyLab-Seat-Gear-Franka-Force", "shipped", 256),
    "camera": Trial("AssemblyLab-Place-Vial-SO101-Camera", "shipped", 256),
    "grasps": Trial("AssemblyLab-Assemble-Gears-Franka", "expert", 256),
    "training": Trial("AssemblyLab-Seat-Gear-Franka", "training", 1024),
}


@dataclass(frozen=True)
class Outcome:
    """A row of the table."""

    physics: str
    check: str
    num_envs: int
    passed: bool
    found: str
    seconds: float


def run_trial(name: str, physics: str, device: str, num_envs: int | None, timeout_s: float, folder: Path) -> Outcome:
    """Run one of :data:`TRIALS` as a user would, in a folder of its own under ``folder``."""
    trial, began = TRIALS[name], time.monotonic()
    num_envs = num_envs or (CPU_ENVS if device == "cpu" else trial.gpu_envs)
    work, log = folder / f"{physics}_{name}", folder / f"{physics}_{name}.log"
    work.mkdir()
    if trial.policy == "training":
        command = [*commands.TRAIN, *commands.flags(max_iterations=ITERATIONS)]
    else:
        policy = "expert" if trial.policy == "expert" else None
        command = [*commands.EVALUATE, *commands.flags(policy=policy, episodes=num_envs, output="result"), "--verbose"]
    command += [*commands.flags(task=trial.task, device=device, num_envs=num_envs), f"physics={physics}"]
    try:
        status = commands.call(command, log, cwd=work, timeout_s=timeout_s)
        passed, found = (False, f"Status {status}: {commands.cause(log)}") if status else _judge(trial, work)
    except subprocess.TimeoutExpired:
        passed, found = False, f"It was stopped after {timeout_s:g} s. --timeout allows more."
    return Outcome(physics, name, num_envs, passed, found, round(time.monotonic() - began, 1))


def _judge(trial: Trial, work: Path) -> tuple[bool, str]:
    if trial.policy == "training":
        saved = any(work.rglob(f"model_{ITERATIONS - 1}.pt"))
        return saved, f"{ITERATIONS} iterations" if saved else "It saved no checkpoint."
    result = load_result(work / "result")
    summary = result.summary
    found = f"{summary['success_rate']:.1%} success, {summary['peak_force_n']['median']:.1f} N"
    if forces_in_doubt(result):
        return False, f"{found}; {result.manifest['unbalanced_force_share']:.0%} of the force does not fit the motion"
    return summary["success_rate"] >= LEAST_SUCCESS, found
