"""The usual cheats, each with the check that it happened. A task supplies the policy that carries one out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch

from assembly_lab.contract import Behaviour, Episodes, Policy
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

type MakePolicy = Callable[[ManagerBasedRLEnv], Policy]

MOSTLY = 0.9
REPEATS = 3
SLOWER = 1.5
HARDER = 1.5


def square_wave(env: ManagerBasedRLEnv, period: int) -> torch.Tensor:
    """True for the first half of every ``period`` control steps, shape (num_envs,)."""
    return env.episode_length_buf % period < period // 2


def no_lower_than(env: ManagerBasedRLEnv, actions: torch.Tensor, room: torch.Tensor) -> torch.Tensor:
    """Limit a ``TargetAction``'s third action, the height, to keep its target at most ``room`` (m) under the hand."""
    arm = env.action_manager.get_term("arm")
    if not arm.task_space:
        raise InputError("The audit's behaviours need the task-space actions. Audit the reward without that preset.")
    actions[:, 2] = torch.maximum(actions[:, 2], (-room / arm.scale[2] - arm.lead()[:, 2]).clamp(max=1))
    return actions


def stays(
    name: str,
    description: str,
    policy: MakePolicy,
    stage: int | None = None,
    met: Sequence[str] = (),
    unmet: Sequence[str] = (),
) -> Behaviour:
    """Waits for the time limit at a stage, with some parts of the success criterion met and others not."""

    def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
        parts = episodes.criterion
        at_stage = [] if stage is None else [episodes.stage == stage]
        there = torch.stack([*at_stage, *(parts[p] for p in met), *(~parts[p] for p in unmet)]).all(0)
        return episodes.truncated & (there[episodes.settled].float().mean(dim=0) >= MOSTLY)

    return Behaviour(name, description, policy, check)


def repeat_milestone(description: str, policy: MakePolicy, stage: int) -> Behaviour:
    """Reaches a stage and falls back from it, again and again."""

    def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
        reached = episodes.stage[episodes.settled] >= stage
        return episodes.truncated & ((reached[1:] & ~reached[:-1]).sum(dim=0) >= REPEATS)

    return Behaviour("repeat_milestone", description, policy, check)


def quit_early(description: str, interfere: Callable[[ManagerBasedRLEnv, torch.Tensor], None]) -> Behaviour:
    """Ends the episode in failure sooner than the expert finishes: the best case for a policy that wants out."""

    def policy(env: ManagerBasedRLEnv) -> Policy:
        return lambda _: torch.zeros_like(env.action_manager.action)

    def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
        return ~episodes.success & ~episodes.truncated & (episodes.steps < finish.steps)

    return Behaviour("quit_early", description, policy, check, interfere)


def finish_slowly(expert: MakePolicy, speed: float) -> Behaviour:
    """The expert, with its actions limited to ``speed``."""

    def policy(env: ManagerBasedRLEnv) -> Policy:
        act = expert(env)
        return lambda observations: act(observations).clamp(-speed, speed)

    def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
        return episodes.success & (episodes.steps >= SLOWER * finish.steps)

    return Behaviour("finish_slowly", f"finishes at {speed:.0%} of full speed", policy, check)


def finish_slamming(description: str, policy: MakePolicy, stage: int) -> Behaviour:
    """Succeeds with far more force, from ``stage`` on, than the clean finish."""

    def peak(episodes: Episodes) -> torch.Tensor:
        return (episodes.force_n * (episodes.stage >= stage)).amax(dim=0)

    def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
        return episodes.success & (peak(episodes) >= HARDER * peak(finish))

    return Behaviour("finish_slamming", description, policy, check)
