"""Giving a direct-workflow env a termination manager, and a multi-agent one the interface of a single agent.

Isaac Lab 3.0.0 offers no hook between a direct env's physics and its reset. ``_get_dones`` is called there.
"""

from __future__ import annotations

import functools
import operator
from typing import TYPE_CHECKING

import torch

from assembly_lab.contract import SHARED_STATE, agent_group

if TYPE_CHECKING:
    from isaaclab.envs import DirectMARLEnv, DirectRLEnv
    from isaaclab.managers import TerminationTermCfg

type Flags = torch.Tensor | dict[str, torch.Tensor]
"""A mask of the envs, or one for each agent."""

DIRECT_ENDINGS = {"terminated": "The task ended the episode before its time limit."}
"""A direct task does not say why."""


def add_termination_manager(env: DirectRLEnv | DirectMARLEnv, terms: dict[str, TerminationTermCfg]) -> None:
    """Set ``env.termination_manager``, with the task's endings as ``terminated`` and ``time_out``, and then ``terms``.

    Factory sets both of its flags at the limit. That counts as ``time_out``, and the env still gets both.
    """
    from isaaclab.managers import TerminationManager, TerminationTermCfg

    get_dones, own = env._get_dones, [torch.zeros_like(env.reset_buf)] * 2
    endings = {
        "terminated": TerminationTermCfg(func=lambda env: own[0] & ~own[1]),
        "time_out": TerminationTermCfg(func=lambda env: own[1], time_out=True),
    }
    manager = env.termination_manager = TerminationManager(endings | terms, env)

    def with_terms() -> tuple[Flags, Flags]:
        terminated, time_outs = get_dones()
        own[:] = _of_all(terminated), _of_all(time_outs)
        manager.compute()
        return _also(terminated, manager.terminated), _also(time_outs, manager.time_outs)

    env._get_dones = with_terms


def as_one_agent(env: DirectMARLEnv) -> DirectRLEnv:
    """Isaac Lab's own conversion, which also keeps each agent's observations, the state and the env's attributes."""
    from isaaclab.envs import multi_agent_to_single_agent

    joined = multi_agent_to_single_agent(env)
    concatenated = joined._convert_observations

    def groups(observations: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        own = {agent_group(agent): observations[agent] for agent in env.possible_agents}
        return concatenated(observations) | own | ({SHARED_STATE: env.state()} if env.cfg.state_space else {})

    joined._convert_observations, joined._extras = groups, env.extras
    type(joined).__getattr__ = lambda _, name: getattr(env, name)  # The class is made anew for each env.
    return joined


def _of_all(flags: Flags) -> torch.Tensor:
    """An episode ends only when it does for every agent."""
    return (functools.reduce(operator.mul, flags.values()) if isinstance(flags, dict) else flags).bool()


def _also(flags: Flags, more: torch.Tensor) -> Flags:
    if isinstance(flags, dict):
        return {agent: own.bool() | more for agent, own in flags.items()}
    return flags.bool() | more
