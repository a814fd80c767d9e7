"""Running chosen episodes to their ends, one control step at a time."""

from __future__ import annotations

import contextlib
import copy
import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from tensordict import TensorDict

from assembly_lab import streams
from assembly_lab.compat.renderer import drawing_only
from assembly_lab.compat.reward_sums import step_rewards
from assembly_lab.config.data import active, is_direct
from assembly_lab.contract import DELAY, Policy
from assembly_lab.errors import InputError
from assembly_lab.interrupts import check_interrupt
from assembly_lab.runtime import readings
from assembly_lab.runtime.endings import DirectEndings, Endings
from assembly_lab.runtime.generators import GeneratorWatch
from assembly_lab.runtime.judges import Judgement, judge_for
from assembly_lab.runtime.memory import clear_memory
from assembly_lab.runtime.readings import Reading
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.start_event import START_EVENT
from assembly_lab.runtime.starts import draw_variables

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

IDLE = -1
"""The episode of an env that has none left to run."""


@dataclass(frozen=True)
class Step:
    """One control step of every env. The first dimension of each tensor is the env, and none changes later."""

    episodes: torch.Tensor
    """The episode that each env was running, or :data:`IDLE`."""
    steps: torch.Tensor
    """The steps that the episode has taken, this one included."""
    observations: TensorDict
    """What the policy saw."""
    chosen: torch.Tensor
    """The actions that the policy chose from that."""
    actions: torch.Tensor
    """What the env received, which a protocol may have delayed."""
    rewards: torch.Tensor
    """What each of :attr:`Rollout.reward_terms` paid, shape (num_envs, terms)."""
    readings: dict[str, torch.Tensor]
    """Taken after the physics and before any reset, so the last state of an episode is among them."""
    invalid: torch.Tensor
    """Whether the episode has met a state, reading, action or reward that is not a number."""
    done: torch.Tensor
    """Whether the episode ended. :attr:`Rollout.endings` says why, until the next step."""
    ended: torch.Tensor
    """The indices of the envs that are ``done``. Their number is known without waiting for the device."""
    judgement: Judgement | None = None
    """Of the episodes that ended, if any did, where success is a criterion and not a termination term."""


class Rollout:
    """Runs each env through a fixed share of the episodes. Creating one resets the env.

    If episodes went to whichever env was free, envs in which they end quickly would run more than their share.

    Args:
        env: From :func:`~assembly_lab.runtime.simulator.launch`. It can serve one rollout after another.
        setup: The setup that it was launched with.
        episodes: The indices to run. The ``k``-th runs in env ``k mod num_envs``; :data:`IDLE` skips a turn.
    """

    def __init__(self, env: ManagerBasedRLEnv, setup: Setup, episodes: Sequence[int]) -> None:
        self.env, self.protocol = env, setup.protocol
        self.readings: dict[str, Reading] = {}
        """Add to these to get more in :attr:`Step.readings`."""
        self.variables = draw_variables(setup.protocol)
        self._slots = torch.arange(env.num_envs, device=env.device)
        self.episodes = torch.full_like(self._slots, IDLE)
        """The episode that each env is running now."""
        self.steps = torch.zeros_like(self._slots)
        """The steps that each env's episode has taken."""
        self.generators = GeneratorWatch(env.device)
        self._direct = is_direct(env.cfg)
        looks = self._inspect, self._end_step
        self.endings = DirectEndings(env, *looks) if self._direct else Endings(env, setup.success_term, *looks)
        self._zero_idle_actions = setup.starts_controlled
        self._rest = setup.offer.rest or (lambda env, resting: None)
        self._rests = setup.offer.rest is not None and not self._direct
        self.reward_terms: list[str] = ["total"] if self._direct else list(env.reward_manager.active_terms)
        self._judge = judge_for(setup.criterion, env) if setup.criterion else None
        self._queue = _in_turns(episodes, env.num_envs).to(env.device)
        self._turn = torch.zeros_like(self._slots)
        self._none = torch.zeros_like(self._slots, dtype=torch.bool)
        self._invalid: torch.Tensor | None = None
        self._delays = self.variables[DELAY].to(env.device)
        shape = (int(self.variables[DELAY].max()) + 1, env.num_envs, *env.single_action_space.shape)
        self._sent = torch.zeros(shape, device=env.device)
        self._last_look: dict[str, torch.Tensor] = {}
        self._last_readings: dict[str, torch.Tensor] = {}

        if setup.starts_controlled:
            self._control_starts()
        if not self._direct:
            self._add_observation_noise()
        self._take_turns()
        self._rest(env, self._none)  # An earlier rollout may have been left unfinished.
        with self.generators, self._judge.first_reset() if self._judge else contextlib.nullcontext():
            self.observations = self._batch(env.reset()[0])

    def run(self, policy: Policy, extra: Mapping[str, Reading] | None = None) -> Iterator[Step]:
        """Step until every episode has ended."""
        self.readings |= extra or {}
        judge = self._judge
        env, in_step = self.env, self.env.num_envs == 1 or bool((self._queue[1] == IDLE).all())
        with torch.no_grad():
            reset = clear_memory(policy, env.num_envs, env.device, in_step=in_step)
        self.generators.begin()
        awake = env.num_envs
        while self._running:
            check_interrupt()
            if self._running < awake:
                self._rest(env, ~self._busy)
                awake = self._running
            observations = self.observations
            with torch.no_grad():
                chosen = self._checked(policy(observations))
                actions = self._delayed(chosen)
                if self._zero_idle_actions and self._running < env.num_envs:
                    actions *= self._busy[:, None]  # Contacts and resets are dear, and nothing reads an idle env.
                with self.generators, judge or contextlib.nullcontext(), drawing_only(lambda: self._busy):
                    seen, paid, *_ = env.step(actions)
                self.observations, look = self._batch(seen), self._last_look
                rewards = paid.reshape(-1, 1).clone() if self._direct else step_rewards(env)
                self._mark_invalid(numbers=[rewards])
                step = Step(
                    observations=observations,
                    chosen=chosen,
                    actions=actions,
                    rewards=rewards,
                    readings=self._last_readings,
                    invalid=self._none if self._invalid is None else self._invalid,
                    judgement=judge.after_step(look["done"], look["steps"]) if judge else None,
                    **look,
                )
                if self._invalid is not None:
                    self._invalid = lasting if (lasting := self._invalid & ~step.done).any() else None
                reset(step.done)
            yield step
        self._rest(env, self._none)

    @property
    def draws(self) -> torch.Tensor:
        """The episode whose random numbers each env uses. The points of a sweep share the standard episodes'."""
        return self.episodes % self.protocol.episodes

    def normal(self, name: str, like: torch.Tensor) -> torch.Tensor:
        """Standard normal numbers from a named stream of each env's episode and step."""
        return streams.normal(self.protocol.seed, name, self.draws, self.steps, like)

    def _batch(self, observations: dict[str, torch.Tensor]) -> TensorDict:
        # A direct task's own code may reuse a buffer.
        return TensorDict(_copied(observations) if self._direct else observations, batch_size=self._slots.shape)

    def _checked(self, returned: object) -> torch.Tensor:
        actions = torch.as_tensor(returned, dtype=torch.float32, device=self.env.device)
        if actions.shape != self._sent.shape[1:]:
            raise InputError(
                f"The policy returned actions of shape {tuple(actions.shape)}, and the task takes "
                f"(num_envs, action_dim) = {tuple(self._sent.shape[1:])}."
            )
        bad = self._mark_invalid(numbers=[actions])
        return actions.clone() if bad is None else actions.masked_fill(bad[:, None], 0.0)

    def _delayed(self, actions: torch.Tensor) -> torch.Tensor:
        """Until an episode's first action is due, that action stands in: zeros would be a jump for a pose target."""
        if len(self._sent) == 1:
            return actions.clone()
        self._sent[self.steps % len(self._sent), self._slots] = actions
        due = (self.steps - self._delays[self.episodes]).clamp(min=0)
        return self._sent[due % len(self._sent), self._slots]

    def _inspect(self) -> torch.Tensor | None:
        if self._rests and self._running < self.env.num_envs:  # A reset would wake a resting env.
            manager = self.env.termination_manager
            for cause in (manager.terminated, manager.time_outs, self.steps):
                cause.mul_(self._busy)
        self._last_readings = {name: read(self.env).clone() for name, read in self.readings.items()}
        self._mark_invalid(readings.state(self.env), [v for v in self._last_readings.values() if v.is_floating_point()])
        return self._invalid

    def _mark_invalid(self, numbers: list[torch.Tensor], unbounded: Sequence[torch.Tensor] = ()) -> torch.Tensor | None:
        """Note and return the envs with a value that is not finite, if there are any. ``unbounded`` may be infinite."""
        if math.isfinite(functools.reduce(torch.add, map(torch.sum, (*numbers, *unbounded)))):
            return None
        faults = [~values.isfinite() for values in numbers] + [values.isnan() for values in unbounded]
        bad = torch.cat([fault.reshape(len(fault), -1) for fault in faults], dim=1).any(dim=1)
        self._invalid = bad if self._invalid is None else self._invalid | bad
        return bad

    def _end_step(self, ended: torch.Tensor) -> torch.Tensor | None:
        """Enforce the limit on a task with no time-out, and choose the next episodes before their envs are reset."""
        steps = self.steps.add_(1).clone()
        done = ended | (steps >= self.env.max_episode_length)
        slots = done.nonzero(as_tuple=True)[0]
        self._last_look = {"episodes": self._episodes, "steps": steps, "done": done, "ended": slots}
        self.endings.look(steps)
        if self._judge:
            self._judge.before_reset(len(slots))
        if not len(slots):
            return None
        self._turn.add_(done).clamp_(max=len(self._queue) - 1)
        self.steps.masked_fill_(done, 0)
        self._take_turns()
        return done & ~ended

    def _take_turns(self) -> None:
        """:attr:`episodes` changes in place, as policies hold it. Steps get ``_episodes``, which is made anew."""
        self.episodes[:] = self._episodes = self._queue.gather(0, self._turn[None])[0]
        self._busy = self._episodes != IDLE
        self._running = int(self._busy.sum())

    def _control_starts(self) -> None:
        term = self.env.event_manager.get_term_cfg(START_EVENT).func
        if not hasattr(term, "source"):
            raise InputError(f"The event {START_EVENT!r} has a StartTerm's parameters. Make it one, or rename it.")
        table = torch.stack([self.variables[name].float() for name in term.names], dim=1).to(self.env.device)
        term.source = lambda env_ids: table[self.episodes[env_ids]]
        # The points of a sweep keep the standard episodes' keys, so that only the swept variable changes.
        numbers = torch.arange(self.protocol.episodes, device=self.env.device)
        keys = term.keys_of(table[: len(numbers)], numbers + streams.key(self.protocol.seed, "keys") // 2)
        term.key_source = lambda env_ids: keys[self.draws[env_ids]]
        if DELAY in term.names:  # The task delays its own actions.
            self._delays = torch.zeros_like(self._delays)

    def _add_observation_noise(self) -> None:
        from isaaclab.utils.noise import NoiseCfg

        for group in active(self.env.observation_manager.cfg).values():
            for name, term in active(group).items():
                if (std := self.protocol.observation_noise.get(name)) is not None:
                    term.noise = NoiseCfg(func=lambda x, _, n=name, s=std: x + s * self.normal(f"noise/{n}", x))


def _copied(groups: Mapping[str, object]) -> dict[str, object]:
    """A group may also be a dict or a tuple of tensors, or an array."""
    return {name: group.clone() if torch.is_tensor(group) else copy.deepcopy(group) for name, group in groups.items()}


def _in_turns(episodes: Sequence[int], num_envs: int) -> torch.Tensor:
    """Each env's episodes in a column, with the turns that it skips moved to the end. The last row is all idle."""
    turns = len(episodes) // num_envs + 2
    queue = torch.tensor([*episodes, *[IDLE] * (turns * num_envs - len(episodes))]).view(turns, num_envs)
    return queue.gather(0, (queue == IDLE).int().argsort(dim=0, stable=True))
