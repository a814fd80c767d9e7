"""A hook between a direct-workflow env's physics and its reset, and a multi-agent env as one agent.

Isaac Lab 3.0.0 offers no such hook. ``_get_dones`` is called there.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING

import torch

from assembly_lab.contract import SHARED_STATE, agent_group

if TYPE_CHECKING:
    from isaaclab.envs import DirectMARLEnv, DirectRLEnv

type Flags = torch.Tensor | dict[str, torch.Tensor]
"""A mask of the envs, or one for each agent."""
type AfterPhysics = Callable[[torch.Tensor, torch.Tensor], tuple[torch.Tensor, torch.Tensor] | None]
"""From the task's terminations and time-outs to any that are to be added."""

DIRECT_ENDINGS = {"terminated": "The task ended the episode before its time limit."}
"""A direct task does not say why."""


def after_physics(env: DirectRLEnv, look: AfterPhysics | None) -> None:
    """Have each step call ``look``, in place of any earlier one, before it computes the rewards and resets envs."""
    task = vars(env).get("_agents", env)
    get_dones = vars(task).setdefault("_own_get_dones", task._get_dones)

    def with_look() -> tuple[Flags, Flags]:
        terminated, time_outs = get_dones()
        if look and (more := look(_of_all(terminated), _of_all(time_outs))):
            return _also(terminated, more[0]), _also(time_outs, more[1])
        return terminated, time_outs

    task._get_dones = with_look


def as_one_agent(env: DirectMARLEnv) -> DirectRLEnv:
    """Isaac Lab's own conversion, which also keeps each agent's observations, the state and the env's attributes."""
    from isaaclab.envs import multi_agent_to_single_agent

    joined = multi_agent_to_single_agent(env)
    concatenated = joined._convert_observations

    def groups(observations: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        own = {agent_group(agent): observations[agent] for agent in env.possible_agents}
        return concatenated(observations) | own | ({SHARED_STATE: env.state()} if env.cfg.state_space else {})

    joined._convert_observations, joined._extras, joined._agents = groups, env.extras, env
    type(joined).__getattr__ = lambda _, name: getattr(env, name)  # The class is made anew for each env.
    return joined


def _of_all(flags: Flags) -> torch.Tensor:
    """An episode ends only when it does for every agent."""
    return (functools.reduce(operator.mul, flags.values()) if isinstance(flags, dict) else flags).bool()


def _also(flags: Flags, more: torch.Tensor) -> Flags:
    if isinstance(flags, dict):
        return {agent: own.bool() | more for agent, own in flags.items()}
    return flags.bool() | more
