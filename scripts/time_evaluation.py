"""Compare an evaluation's speed on any task with that of a plain loop over the same env, under random actions.

    uv run python scripts/time_evaluation.py --task ID --num_envs 16 [OVERRIDE ...]

The two take turns, and the CPU time of this process is measured, so that other work on the machine matters less.
"""

from __future__ import annotations

import argparse
import tempfile
import time
from pathlib import Path

import torch

from assembly_lab.evaluation import Observer, Protocol
from assembly_lab.evaluation.manifest import describe
from assembly_lab.evaluation.running import record_episodes
from assembly_lab.results.journal import Journal
from assembly_lab.runtime.generators import generators_restored
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import prepare
from assembly_lab.runtime.simulator import launch, unhook
from assembly_lab.runtime.simulator_log import SimulatorLog


class Timer(Observer):
    """Notes the time at the start and after each step."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def started(self, rollout: object) -> None:
        self.times.append(time.process_time())

    def stepped(self, step: object, rows: object) -> None:
        self.times.append(time.process_time())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", required=True)
    parser.add_argument("--num_envs", type=int, required=True)
    parser.add_argument("--limit_s", type=float, help="the episode limit; default: the task's")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("overrides", nargs="*")
    args = parser.parse_intermixed_args()

    def policy(observations: object) -> torch.Tensor:
        return 0.1 * torch.randn(env.num_envs, *env.single_action_space.shape)

    protocol = Protocol(episodes=args.num_envs, episode_limit_s=args.limit_s)
    setup = prepare(
        Request(args.task, policy, protocol=protocol, num_envs=args.num_envs, device="cpu", overrides=args.overrides)
    )
    evaluating, looping = [], []
    with tempfile.TemporaryDirectory() as scratch:
        log = SimulatorLog(Path(scratch, "log"))
        with log.capture(), launch(setup) as env, torch.no_grad():
            for index in range(args.rounds):
                journal, timer = Journal(Path(scratch, str(index))), Timer()
                with journal.claim(describe(setup, journal.folder, 1), resume=False), generators_restored("cpu"):
                    record_episodes(env, setup, range(args.num_envs), journal, log, observers=[timer])
                steps = len(timer.times) - 1
                evaluating.append((timer.times[-1] - timer.times[0]) / steps)
                unhook(env)
                with generators_restored("cpu"):
                    observations, start = env.reset()[0], time.process_time()
                    for _ in range(steps):
                        observations = env.step(policy(observations))[0]
                looping.append((time.process_time() - start) / steps)
    loop, evaluation = min(looping), min(evaluating)
    print(
        f"{args.task}, {args.num_envs} envs: a step takes {1000 * loop:.2f} ms in a plain loop and "
        f"{1000 * evaluation:.2f} ms in an evaluation, which keeps {loop / evaluation:.0%} of the speed."
    )


if __name__ == "__main__":
    main()
