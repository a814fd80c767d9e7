"""Compare an evaluation's speed on any task with that of a plain loop over the same env and policy.

    uv run python scripts/time_evaluation.py --task ID --num_envs 16 [--checkpoint RUN] [OVERRIDE ...]

The two take turns, and the median of the rounds is given. Run it on a machine that is otherwise idle.
"""

from __future__ import annotations

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import torch
from tensordict import TensorDict

from assembly_lab.evaluation import Observer, Protocol
from assembly_lab.evaluation.manifest import describe
from assembly_lab.evaluation.running import record_episodes
from assembly_lab.results.journal import Journal
from assembly_lab.runtime.generators import generators_restored
from assembly_lab.runtime.policies import build_policy
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.setup import prepare
from assembly_lab.runtime.simulator import launch, unhook
from assembly_lab.runtime.simulator_log import SimulatorLog


class Timer(Observer):
    """Notes the time at the start and after each step."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def started(self, rollout: Rollout) -> None:
        self.rollout = rollout
        self.times.append(time.perf_counter())

    def stepped(self, step: object, rows: object) -> None:
        self.times.append(time.perf_counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", required=True)
    parser.add_argument("--num_envs", type=int, required=True)
    parser.add_argument("--checkpoint", help="default: small random actions")
    parser.add_argument("--limit_s", type=float, help="the episode limit; default: the task's")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("overrides", nargs="*")
    args = parser.parse_intermixed_args()

    def small_random(observations: object) -> torch.Tensor:
        return 0.1 * torch.randn(env.num_envs, *env.single_action_space.shape)

    request = Request(
        args.task,
        None if args.checkpoint else small_random,
        checkpoint=args.checkpoint,
        protocol=Protocol(episodes=args.num_envs, episode_limit_s=args.limit_s),
        num_envs=args.num_envs,
        device="cpu",
        overrides=args.overrides,
    )
    setup, evaluating, looping = prepare(request), [], []
    with tempfile.TemporaryDirectory() as scratch:
        log = SimulatorLog(Path(scratch, "log"))
        with log.capture(), launch(setup) as env, torch.no_grad():
            for index in range(args.rounds):
                journal, timer = Journal(Path(scratch, str(index))), Timer()
                with journal.claim(describe(setup, journal.folder, 1), resume=False), generators_restored("cpu"):
                    record_episodes(env, setup, range(args.num_envs), journal, log, observers=[timer])
                steps, policy = len(timer.times) - 1, build_policy(setup, timer.rollout)
                evaluating.append((timer.times[-1] - timer.times[0]) / steps)
                unhook(env)
                with generators_restored("cpu"):
                    observations, start = env.reset()[0], time.perf_counter()
                    for _ in range(steps):
                        observations = env.step(policy(TensorDict(observations, [env.num_envs])))[0]
                looping.append((time.perf_counter() - start) / steps)
    shares = [loop / evaluation for loop, evaluation in zip(looping, evaluating, strict=True)]
    print(
        f"{args.task}, {args.num_envs} envs: a step takes {1000 * statistics.median(looping):.2f} ms in a plain loop "
        f"and {1000 * statistics.median(evaluating):.2f} ms in an evaluation, which keeps "
        f"{statistics.median(shares):.0%} of the speed ({min(shares):.0%} to {max(shares):.0%} over the rounds)."
    )


if __name__ == "__main__":
    main()
