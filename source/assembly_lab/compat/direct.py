"""Giving a direct-workflow env a termination manager.

Isaac Lab 3.0.0 offers no hook between a direct env's physics and its reset. ``_get_dones`` is called there.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

if TYPE_CHECKING:
    from isaaclab.envs import DirectRLEnv
    from isaaclab.managers import TerminationTermCfg

DIRECT_ENDINGS = {"terminated": "The task ended the episode before its time limit."}
"""A direct task does not say why."""


def add_termination_manager(env: DirectRLEnv, terms: dict[str, TerminationTermCfg]) -> None:
    """Set ``env.termination_manager``, with the task's endings as ``terminated`` and ``time_out``, and then ``terms``.

    Factory sets both of its flags at the limit. That counts as ``time_out``, and the env still gets both.
    """
    from isaaclab.managers import TerminationManager, TerminationTermCfg

    get_dones, own = env._get_dones, [env.reset_terminated, env.reset_time_outs]
    endings = {
        "terminated": TerminationTermCfg(func=lambda env: own[0] & ~own[1]),
        "time_out": TerminationTermCfg(func=lambda env: own[1], time_out=True),
    }
    manager = env.termination_manager = TerminationManager(endings | terms, env)

    def with_terms() -> tuple[torch.Tensor, torch.Tensor]:
        own[:] = (flags.bool() for flags in get_dones())
        manager.compute()
        return own[0] | manager.terminated, manager.time_outs

    env._get_dones = with_terms
