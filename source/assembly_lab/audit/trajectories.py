"""Running behaviours side by side, and keeping each term's reward on each step."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import torch

from assembly_lab.audit.behaviour import AuditedBehaviour
from assembly_lab.contract import CARD_ATTRIBUTE, Episodes, RewardCard, TaskOffer
from assembly_lab.errors import InputError
from assembly_lab.runtime import readings
from assembly_lab.runtime.memory import clear_memory
from assembly_lab.runtime.rollout import IDLE, Rollout
from assembly_lab.runtime.setup import Setup

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from tensordict import TensorDict

SETTLED_SHARE = 0.4
"""An episode that is cut off is taken to go on repeating this last share of its steps."""


@dataclass(frozen=True)
class WatchedEpisodes(Episodes):
    """With what the audit measures for its own use."""

    completion: torch.Tensor
    """The step after which success first held; the episode's length if it never did, or if that is not known."""
    remaining: torch.Tensor
    """The share of the way to the goal that is left after each step, if that was measured; shape (steps, starts)."""


def completion(episodes: Episodes) -> torch.Tensor:
    """The step after which each episode succeeded, or else ended."""
    return episodes.completion if isinstance(episodes, WatchedEpisodes) else episodes.steps


@dataclass(frozen=True)
class Trajectories:
    """Some episodes, on the CPU. Steps after an episode's end hold zeros."""

    episodes: Episodes
    rewards: torch.Tensor
    """Each term's reward for each unit of its weight, shape (steps, episodes, terms)."""
    potential: torch.Tensor
    """What each term's card gives as its potential, at the start and after each step; (steps + 1, episodes, terms)."""
    invalid: torch.Tensor
    """The episodes that were stopped because a state or an action was not a number. They show nothing."""
    reference: Trajectories | None = None
    """The finish from the same starts, where those are not the starts that the audit's own finish had."""

    @cached_property
    def running(self) -> torch.Tensor:
        """Whether each step was taken, shape (steps, episodes)."""
        return torch.arange(len(self.rewards))[:, None] < self.episodes.steps

    @cached_property
    def settled(self) -> torch.Tensor:
        """The steps that an episode which was cut off is taken to repeat, shape (steps, episodes)."""
        first = self.episodes.steps - settled_steps(self.episodes.steps)
        return self.running & self.episodes.truncated & (torch.arange(len(self.rewards))[:, None] >= first)

    def part(self, start: int, stop: int) -> Trajectories:
        """A range of the episodes."""
        fields = {name: v[..., start:stop] for name, v in vars(self.episodes).items() if torch.is_tensor(v)}
        criterion = {name: met[:, start:stop] for name, met in self.episodes.criterion.items()}
        episodes = type(self.episodes)(**fields, criterion=criterion, settled=self.episodes.settled)
        reference = self.reference.part(start, stop) if self.reference else None
        return Trajectories(
            episodes, self.rewards[:, start:stop], self.potential[:, start:stop], self.invalid[start:stop], reference
        )


def settled_steps(steps: torch.Tensor) -> torch.Tensor:
    """How many of an episode's last steps count as its settled behaviour."""
    return (SETTLED_SHARE * steps).round().long().clamp(min=1)


def cards_of(env: ManagerBasedRLEnv, offer: TaskOffer) -> dict[str, RewardCard | None]:
    """The card of each reward term: the one on its function, with whatever the task adds by name."""
    cards = {}
    for name in env.reward_manager.active_terms:
        card = getattr(env.reward_manager.get_term_cfg(name).func, CARD_ATTRIBUTE, None)
        offered = offer.cards.get(name, {})
        cards[name] = offered if isinstance(offered, RewardCard) else card and dataclasses.replace(card, **offered)
    return cards


def take_weights(env: ManagerBasedRLEnv) -> dict[str, float]:
    """Each term's weight, as the curriculum leaves it. Isaac Lab never calls a term of weight 0, so the env's get 1."""
    weights = {}
    for name in env.reward_manager.active_terms:
        term = env.reward_manager.get_term_cfg(name)
        if not math.isfinite(term.weight):
            raise InputError(f"env.rewards.{name}.weight is {term.weight!r}, and must be a finite number.")
        weights[name], term.weight = float(term.weight), term.weight or 1.0
    return weights


def record(
    env: ManagerBasedRLEnv,
    setup: Setup,
    behaviours: Sequence[AuditedBehaviour],
    starts: Sequence[int],
    stepped: Callable[[], None],
    reference: Trajectories | None = None,
    remaining: readings.Reading | None = None,
) -> list[Trajectories]:
    """Run every behaviour from each of ``starts``, all at once, and return the trajectories of each.

    Call :func:`take_weights` first. ``reference`` is the finish from the start that each env is about to get, and
    ``remaining`` reads :attr:`WatchedEpisodes.remaining`.
    """
    width, used = len(starts), len(starts) * len(behaviours)
    rollout = Rollout(env, setup, list(starts) * len(behaviours))
    rollout.readings |= _readings(env, setup)
    rollout.readings["remaining"] = remaining or (lambda _: torch.zeros(env.num_envs, device=env.device))
    first = rollout.readings["potential"](env)
    manager, endings = env.reward_manager, env.termination_manager
    weights = torch.tensor([manager.get_term_cfg(name).weight for name in manager.active_terms], device=env.device)
    limit = env.max_episode_length
    rows: list[dict[str, torch.Tensor]] = []
    for step in rollout.run(_SideBySide(rollout, behaviours, width)):
        done = step.done & (step.episodes != IDLE)
        failures = set(endings.active_terms) - rollout.endings.clocks - {setup.success_term}
        failed = torch.stack([step.invalid, *map(endings.get_term, failures)]).any(dim=0)
        success, when = torch.zeros_like(done), step.steps
        if judged := step.judgement:
            success, when = judged.success & ~step.invalid, torch.where(judged.first_step > 0, judged.first_step, when)
        elif setup.success_term:  # As in an evaluation, a failure outranks success, and success outranks the limit.
            success = endings.get_term(setup.success_term) & ~failed
        ended = {
            "success": done & success,
            "completion": done * when,
            "invalid": done & step.invalid,
            "truncated": done & ~endings.terminated,
        }
        rows.append({**step.readings, **ended, "running": step.episodes != IDLE, "rewards": step.rewards / weights})
        stepped()

    def column(name: str, fill: float = 0) -> torch.Tensor:
        values = torch.stack([row[name][:used] for row in rows]).cpu()
        values[~torch.stack([row["running"][:used] for row in rows]).cpu()] = fill
        return torch.cat([values, values.new_full((limit - len(rows), *values.shape[1:]), fill)])

    episodes = WatchedEpisodes(
        completion=column("completion").amax(dim=0),
        remaining=column("remaining"),
        success=column("success").any(dim=0),
        truncated=column("truncated").any(dim=0),
        steps=column("running").sum(dim=0),
        force_n=column("force"),
        stage=column("stage", -1),
        criterion={name: column("criterion")[..., i] for i, name in enumerate(_criterion(env, setup.offer))},
        settled=slice(limit - int(settled_steps(torch.tensor(limit))), limit),
    )
    rewards = column("rewards").double()
    for slot, term in (~rewards.isfinite()).any(dim=0).nonzero().tolist():
        raise InputError(
            f"The reward term {manager.active_terms[term]} was not a finite number during "
            f"{behaviours[slot // width].name}. Training would diverge: fix the term, or lower its weight."
        )
    potential = torch.cat([first[None, :used].cpu(), column("potential")]).double()
    everything = Trajectories(episodes, rewards, potential, column("invalid").any(dim=0), reference)
    return [everything.part(start, start + width) for start in range(0, used, width)]


class _SideBySide:
    """One policy for the whole env: behaviour ``i`` acts in the ``i``-th block of ``width`` envs."""

    def __init__(self, rollout: Rollout, behaviours: Sequence[AuditedBehaviour], width: int) -> None:
        self._rollout, self._behaviours = rollout, behaviours
        self._policies = [behaviour.build(rollout) for behaviour in behaviours]
        env = rollout.env
        self._resets = [clear_memory(policy, env.num_envs, env.device, in_step=True) for policy in self._policies]
        self._blocks = torch.arange(len(behaviours) * width, device=env.device).view(-1, width)

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        env = self._rollout.env
        actions = torch.zeros_like(env.action_manager.action)
        running = self._rollout.episodes[self._blocks] != IDLE
        for index in running.any(dim=1).nonzero()[:, 0].tolist():
            behaviour, block, wanted = self._behaviours[index], self._blocks[index], self._policies[index](observations)
            if wanted.shape != actions.shape:
                raise InputError(
                    f"The behaviour {behaviour.name} returned actions of shape {tuple(wanted.shape)}. "
                    f"Return a row for every env: {tuple(actions.shape)}."
                )
            actions[block] = wanted[block].to(actions.dtype)
            if behaviour.interfere:
                behaviour.interfere(env, block[running[index]])
        return actions

    def reset(self, dones: torch.Tensor) -> None:
        for reset in self._resets:
            reset(dones)


def _criterion(env: ManagerBasedRLEnv, offer: TaskOffer) -> dict[str, torch.Tensor]:
    return offer.criterion(env) if offer.criterion else {}


def _readings(env: ManagerBasedRLEnv, setup: Setup) -> dict[str, readings.Reading]:
    zero = torch.zeros(env.num_envs, device=env.device)
    potentials = [
        partial(card.potential, **env.reward_manager.get_term_cfg(name).params)
        if card and card.potential
        else lambda _: zero
        for name, card in cards_of(env, setup.offer).items()
    ]
    return {
        "potential": lambda env: torch.stack([potential(env).float() for potential in potentials], dim=1),
        "force": readings.peak_force(setup.force_sensor, setup.offer.peak_force)
        if setup.force_sensor
        else lambda _: zero,
        "stage": setup.offer.stage or (lambda _: zero.long()),
        "criterion": lambda env: torch.stack([*_criterion(env, setup.offer).values(), zero.bool()], dim=1),
    }
