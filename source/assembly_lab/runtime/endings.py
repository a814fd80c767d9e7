"""The ways in which a task's episodes end, and the evaluator's last look at each before its env is reset."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import torch

from assembly_lab.compat.direct import after_physics
from assembly_lab.runtime.simulator import INVALID_TERM, LIMIT_TERM, hook

if TYPE_CHECKING:
    from isaaclab.envs import DirectRLEnv, ManagerBasedRLEnv

type Inspect = Callable[[], torch.Tensor | None]
"""Is called after the physics, and gives the envs to stop as invalid, if there are any."""
type EndStep = Callable[[torch.Tensor], torch.Tensor | None]
"""Is then told which envs have ended, and gives the others that are at the limit; ``None`` if no episode ends."""


class DirectEndings:
    """A direct task's two flags. Factory sets both at the limit, which counts as ``time_out``."""

    def __init__(self, env: DirectRLEnv, inspect: Inspect, end_step: EndStep) -> None:
        self.names, self.clocks = ["terminated", "time_out", LIMIT_TERM], {"time_out", LIMIT_TERM}
        none = torch.zeros(env.num_envs, dtype=torch.bool, device=env.device)
        self._flags = dict.fromkeys(self.names, none)

        def look(terminated: torch.Tensor, time_outs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor] | None:
            invalid, ended = inspect(), terminated | time_outs
            overdue = end_step(ended if invalid is None else ended | invalid)
            if overdue is None:
                return None
            self._flags = {"terminated": terminated & ~time_outs, "time_out": time_outs.clone(), LIMIT_TERM: overdue}
            return none if invalid is None else invalid, overdue

        after_physics(env, look)

    def fired(self, name: str) -> torch.Tensor:
        """As :meth:`Endings.fired`."""
        return self._flags[name]

    def look(self, steps: torch.Tensor) -> None:
        """It has no terms to test."""


class Endings:
    """A manager-based task's termination terms.

    The ``clocks`` are those with ``time_out=True``, and those that turn out to lack only the flag: they fire in every
    env when the step count is at the limit, and in none a little before.
    """

    def __init__(self, env: ManagerBasedRLEnv, success_term: str | None, inspect: Inspect, end_step: EndStep) -> None:
        self._env, manager = env, env.termination_manager
        self.names = [name for name in manager.active_terms if name != INVALID_TERM]
        terms = [name for name in self.names if name != success_term]
        self.clocks = {name for name in terms if manager.get_term_cfg(name).time_out}
        self._untested = [name for name in terms if name not in self.clocks]
        self._steps = 0
        none = torch.zeros(env.num_envs, dtype=torch.bool, device=env.device)
        hook(env, INVALID_TERM, lambda: none if (invalid := inspect()) is None else invalid)
        hook(env, LIMIT_TERM, lambda: none if (overdue := end_step(manager.dones)) is None else overdue)

    def fired(self, name: str) -> torch.Tensor:
        """The envs that one of ``names`` ended. It holds after a step that ended an episode, and until the next."""
        return self._env.termination_manager.get_term(name)

    def look(self, steps: torch.Tensor) -> None:
        """Test each term the first time that it fires at the limit. Call this on every step, before any reset."""
        limit = self._env.max_episode_length
        self._steps += 1
        if not self._untested or self._steps < limit - 1:
            return
        fired = torch.stack([self.fired(name) for name in self._untested], dim=1)
        at_limit = (fired & (steps >= limit - 1)[:, None]).any(dim=0).tolist()
        for name in [name for name, now in zip(self._untested, at_limit, strict=True) if now]:
            self._untested.remove(name)
            if self._fires(name, limit).all() and not self._fires(name, limit - 2).any():
                self.clocks.add(name)

    def _fires(self, name: str, step: int) -> torch.Tensor:
        env, term = self._env, self._env.termination_manager.get_term_cfg(name)
        clock = env.episode_length_buf.clone()
        env.episode_length_buf.fill_(step)
        fired = term.func(env, **term.params).clone()
        env.episode_length_buf.copy_(clock)
        return fired
