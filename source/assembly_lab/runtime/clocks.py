"""Telling the endings that are only the time limit from those that judge the episode."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.runtime.simulator import INVALID_TERM

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


class Clocks:
    """The terms with ``time_out=True``, and those that turn out to lack only the flag.

    A term is a clock if it fires in every env when the step count is at the limit, and in none a little before.
    """

    def __init__(self, env: ManagerBasedRLEnv, success_term: str | None) -> None:
        self._env, manager = env, env.termination_manager
        terms = [name for name in manager.active_terms if name not in (success_term, INVALID_TERM)]
        self.names = {name for name in terms if manager.get_term_cfg(name).time_out}
        self._untested = [name for name in terms if name not in self.names]
        self._steps = 0

    def look(self, steps: torch.Tensor) -> None:
        """Test each term the first time that it fires at the limit. Call this on every step, before any reset."""
        env, limit = self._env, self._env.max_episode_length
        self._steps += 1
        if not self._untested or self._steps < limit - 1:
            return
        fired = torch.stack([env.termination_manager.get_term(name) for name in self._untested], dim=1)
        at_limit = (fired & (steps >= limit - 1)[:, None]).any(dim=0).tolist()
        for name in [name for name, now in zip(self._untested, at_limit, strict=True) if now]:
            self._untested.remove(name)
            if self._fires(name, limit).all() and not self._fires(name, limit - 2).any():
                self.names.add(name)

    def _fires(self, name: str, step: int) -> torch.Tensor:
        env, term = self._env, self._env.termination_manager.get_term_cfg(name)
        clock = env.episode_length_buf.clone()
        env.episode_length_buf.fill_(step)
        fired = term.func(env, **term.params).clone()
        env.episode_length_buf.copy_(clock)
        return fired
