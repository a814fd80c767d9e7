"""Measure speed and memory for each task, backend and env count, each in a process of its own.

uv run python scripts/benchmark.py [--task ID ...] [--physics NAME ...] [--num_envs N ...] [--device D] [--json]

`isaaclab benchmark` times random actions, which seldom touch anything, and cannot time the physics alone. Here the
shipped policy (or else the expert) does the job, so every figure is in contact and includes the resets.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
import multiprocessing
import os
import platform
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

from assembly_lab import machine

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from isaaclab.envs.common import VecEnvStepReturn

    from assembly_lab.runtime.setup import Setup

JOBS = (
    *(f"Seat-Gear-{arm}" for arm in ("Franka", "Franka-Force", "Franka-Camera", "Franka-Goal", "UR5")),
    *("Assemble-Gears-Franka", "Place-Vial-SO101", "Place-Vial-SO101-Camera"),
)
WARM_UP_STEPS = 2
COLUMNS = {
    "task": ("Task", "{}"),
    "physics": ("Backend", "{}"),
    "num_envs": ("Envs", "{}"),
    "physics_steps_s": ("Bare physics", "{:,.0f}"),
    "env_steps_s": ("Env step", "{:,.0f}"),
    "env_over_physics": ("of physics", "{:.0%}"),
    "policy_loop_steps_s": ("Policy loop", "{:,.0f}"),
    "evaluation_steps_s": ("Evaluation", "{:,.0f}"),
    "evaluation_over_loop": ("of loop", "{:.0%}"),
    "training_steps_s": ("Training", "{:,.0f}"),
    "start_up_s": ("Start-up (s)", "{:.0f}"),
    "peak_memory_mb": ("Memory (MB)", "{:,.0f}"),
}


class Stopwatch:
    """Adds up the time inside the calls that it wraps, waiting for the device on both sides."""

    def __init__(self, device: str) -> None:
        self.seconds, self._device = 0.0, device

    def now(self) -> float:
        import torch

        if self._device != "cpu":
            torch.cuda.synchronize(self._device)
        return time.perf_counter()

    def around[**P, T](self, function: Callable[P, T]) -> Callable[P, T]:
        def timed(*args: P.args, **kwargs: P.kwargs) -> T:
            start = self.now()
            result = function(*args, **kwargs)
            self.seconds += self.now() - start
            return result

        return timed


def time_loop(env: ManagerBasedRLEnv, setup: Setup, steps: int) -> dict[str, float]:
    """Seconds of one plain policy loop, and of the env steps and the physics ticks within it."""
    import torch
    from tensordict import TensorDict

    from assembly_lab.mdp.starts import start_term
    from assembly_lab.runtime.policies import build_policy
    from assembly_lab.runtime.rollout import Rollout
    from assembly_lab.runtime.simulator import unhook

    rollout = Rollout(env, setup, range(env.num_envs))
    policy, starts = build_policy(setup, rollout), start_term(env)
    first = starts.values.clone()
    starts.source = lambda env_ids: first[env_ids]
    unhook(env)

    def loop(step: Callable[[torch.Tensor], VecEnvStepReturn], count: int) -> None:
        observations = env.observation_manager.compute()
        for _ in range(count):
            observations = step(policy(TensorDict(observations, [env.num_envs])))[0]

    whole, stepping, physics = (Stopwatch(env.device) for _ in range(3))
    with torch.no_grad():
        loop(env.step, WARM_UP_STEPS)
        env.reset()
        env.sim.step = physics.around(env.sim.step)
        whole.around(loop)(stepping.around(env.step), steps)
        del env.sim.step
    return {"physics": physics.seconds, "env": stepping.seconds, "policy_loop": whole.seconds}


def time_evaluation(env: ManagerBasedRLEnv, setup: Setup, steps: int, folder: Path) -> float:
    """Seconds of as many steps of a real evaluation, with its scoring, traces and journal, from the same starts."""
    from assembly_lab.evaluation import manifest
    from assembly_lab.evaluation.running import Observer, record_episodes
    from assembly_lab.results.journal import Journal
    from assembly_lab.runtime.simulator_log import SimulatorLog

    watch, times = Stopwatch(env.device), []

    class Enough(Exception):
        """Stops the evaluation before envs begin to idle."""

    class Timer(Observer):
        def started(self, rollout: object) -> None:
            times.append(watch.now())

        def stepped(self, step: object, rows: object) -> None:
            times.append(time.perf_counter())
            if len(times) > steps:
                raise Enough

    journal = Journal(folder / "result")
    with journal.claim(manifest.describe(setup, journal.folder, 1), resume=False):
        log = SimulatorLog(journal.log)
        with log.capture(), contextlib.suppress(Enough):
            record_episodes(env, setup, range(setup.protocol.episodes), journal, log, observers=[Timer()])
    return times[-1] - times[0]


def time_training(env: ManagerBasedRLEnv, setup: Setup, steps: int) -> float:
    """Seconds for as many steps of rsl_rl, going on from the shipped checkpoint: PPO, or a student's distillation."""
    from importlib import metadata

    from isaaclab_rl.rsl_rl import RslRlVecEnvWrapper, handle_deprecated_rsl_rl_cfg
    from isaaclab_rl.rsl_rl.utils import create_rsl_rl_runner
    from isaaclab_tasks.utils import load_cfg_from_registry, resolve_presets

    from assembly_lab.mdp.starts import start_term
    from assembly_lab.runtime.simulator import unhook

    unhook(env)
    start_term(env).source = start_term(env).draw
    agent = resolve_presets(load_cfg_from_registry(setup.task, "rsl_rl_cfg_entry_point"))
    agent.device = env.device
    agent = handle_deprecated_rsl_rl_cfg(agent, metadata.version("rsl-rl-lib"))
    runner = create_rsl_rl_runner(RslRlVecEnvWrapper(env), agent)
    if setup.run:
        runner.load(str(setup.run.checkpoint), map_location=env.device)
    iterations, watch = max(1, steps // agent.num_steps_per_env), Stopwatch(env.device)
    watch.around(runner.learn)(iterations)
    return watch.seconds * steps / (iterations * agent.num_steps_per_env)


def measure(task: str, physics: str, num_envs: int, device: str | None, steps: int) -> dict[str, str | float | None]:
    """One row. Call it in a new process, so that the start-up includes the imports."""
    begun = time.perf_counter()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    import torch

    from assembly_lab.config.overrides import find_task
    from assembly_lab.contract import task_offer
    from assembly_lab.runtime.request import Request
    from assembly_lab.runtime.setup import prepare
    from assembly_lab.runtime.simulator import launch

    policy = None if task_offer(find_task(task, typed=True)).pretrained else "expert"
    options = {"episodes": 8 * num_envs, "num_envs": num_envs, "device": device, "overrides": [f"physics={physics}"]}
    setup = prepare(Request(task=task, policy=policy, **options))
    with launch(setup) as env, tempfile.TemporaryDirectory() as folder:
        env.reset()
        start_up = time.perf_counter() - begun
        seconds = time_loop(env, setup, steps)
        seconds["evaluation"] = time_evaluation(env, setup, steps, Path(folder))
        seconds["training"] = time_training(env, setup, steps)
        free, total = (None, None) if env.device == "cpu" else torch.cuda.mem_get_info(env.device)
        return {
            "task": task,
            "physics": physics,
            "device": "cpu" if env.device == "cpu" else torch.cuda.get_device_name(env.device),
            "num_envs": num_envs,
            **{f"{name}_steps_s": steps * num_envs / spent for name, spent in seconds.items()},
            "env_over_physics": seconds["physics"] / seconds["env"],
            "evaluation_over_loop": seconds["policy_loop"] / seconds["evaluation"],
            "start_up_s": start_up,
            "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            "gpu_memory_mb": total and (total - free) / 2**20,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--task", nargs="+", default=[f"AssemblyLab-{job}" for job in JOBS])
    parser.add_argument("--physics", nargs="+", default=["ovphysx"])
    parser.add_argument("--num_envs", nargs="+", type=int, default=[128])
    parser.add_argument("--device", help="default: CUDA where there is one")
    parser.add_argument("--steps", type=int, default=48, help="control steps in each measurement: about one episode")
    parser.add_argument("--json", action="store_true", help="print only JSON on standard output")
    args = parser.parse_args()
    if min(args.steps, *args.num_envs) < 1:
        parser.error("--steps and --num_envs must be at least 1")

    rows = []
    for case in itertools.product(args.task, args.physics, args.num_envs):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows.append(process.submit(measure, *case, args.device, args.steps).result())
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    hardware = {"cpu": cpu[1] if cpu else platform.machine(), "cores": machine.cores(), "device": rows[0]["device"]}
    if args.json:
        print(json.dumps({"hardware": hardware, "steps": args.steps, "rows": rows}, indent=2))
        return
    caption = "Rates are env-steps a second. {cpu}, {cores} cores; device: {device}.".format(**hardware)
    table = Table(*(title for title, _ in COLUMNS.values()), caption=caption)
    for row in rows:
        table.add_row(*(form.format(row[name]).removeprefix("AssemblyLab-") for name, (_, form) in COLUMNS.items()))
    Console(width=170).print(table)


if __name__ == "__main__":
    main()
