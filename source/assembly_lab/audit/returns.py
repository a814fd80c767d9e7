"""Each behaviour's discounted return, term by term, as PPO would value it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from assembly_lab.audit.behaviour import AuditedBehaviour
from assembly_lab.audit.trajectories import Trajectories, completion
from assembly_lab.contract import Episodes

TIE = 1e-6
"""A lead smaller than this share of the terms that make it up is rounding, and a tie goes against the reward."""
SHAPING_TOLERANCE = 1e-5
"""Of the potential's largest value: about a hundred times the rounding of single precision."""


def discounted(trajectories: Trajectories, gamma: float, bootstrap: bool = True) -> torch.Tensor:
    """The return of each episode for each unit of each term's weight, shape (episodes, terms).

    An episode that was cut off repeats its settled steps for ever, which multiplies them by a geometric series.
    """
    rewards, settled = trajectories.rewards, trajectories.settled
    discounts = gamma ** torch.arange(len(rewards), dtype=torch.float64)[:, None]
    repeats = 1 / (1 - gamma ** settled.sum(dim=0).clamp(min=1).double())
    return torch.einsum("se,set->et", discounts * torch.where(settled & bootstrap, repeats, 1.0), rewards)


def is_shaping(trajectories: Trajectories, gamma: float) -> torch.Tensor:
    """Whether a term was ``gamma * phi(s') - phi(s)`` throughout an episode, for its card's ``phi``; (episodes, terms).

    Each episode is judged alone: a term that looks like shaping in every script may still reward the search.
    """
    episodes, potential = trajectories.episodes, trajectories.potential
    last = torch.arange(len(trajectories.rewards))[:, None] == episodes.steps - 1
    after = potential[1:] * ~(last & ~episodes.truncated)[..., None]
    due = (gamma * after - potential[:-1]) * trajectories.running[..., None]
    tolerance = SHAPING_TOLERANCE * potential.abs().amax(dim=0)
    return ((trajectories.rewards - due).abs() <= tolerance).all(dim=0) & tolerance.isfinite()


def beats(gaps: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Whether each row of :meth:`Returns.gaps` earns as much as finishing."""
    leads = gaps * weights
    return ~(leads.sum(dim=-1) > TIE * leads.abs().sum(dim=-1))


def solved_at_start(episodes: Episodes) -> torch.Tensor:
    """The starts at which success, or every part of its criterion, already held after the first step."""
    solved = episodes.success & (completion(episodes) == 1)
    return solved | torch.stack([met[0] for met in episodes.criterion.values()] or [solved]).all(dim=0)


@dataclass(frozen=True)
class Scored:
    """One behaviour's episodes, and which of them count. Only starts with a clean finish do."""

    behaviour: AuditedBehaviour
    trajectories: Trajectories
    as_named: torch.Tensor
    """The starts from which it did what its name says."""
    failed_otherwise: torch.Tensor
    """The starts from which it missed its aim and failed. Their return is as real as any other."""
    verified: bool

    @property
    def groups(self) -> list[torch.Tensor]:
        """The sets of starts that are compared with finishing: apart, so that neither averages the other away."""
        return [starts for starts in (self.as_named, self.failed_otherwise) if starts.any()]


class Returns:
    """The returns of an audit. Each behaviour is compared with the clean finish on the same starts.

    Args:
        behaviours: The clean finish first.
        recorded: The trajectories of each.
        weights: Of each term, in the trajectories' order.
        gamma: The discount that they were recorded with.
        bootstrap: Whether an episode that is cut off is valued as if it went on.
        survival: Whether the task is to last, so that its criterion may hold from the start.
    """

    def __init__(
        self,
        behaviours: Sequence[AuditedBehaviour],
        recorded: Sequence[Trajectories],
        weights: dict[str, float],
        gamma: float,
        bootstrap: bool = True,
        survival: bool = False,
    ) -> None:
        self.terms, self.gamma, self.bootstrap = list(weights), gamma, bootstrap
        self.survival = survival
        self.weights = torch.tensor(list(weights.values()), dtype=torch.float64)
        self._is_clean = behaviours[0].check
        self.clean = self.clean_starts(recorded[0])
        self.finish = Scored(behaviours[0], recorded[0], self.clean, torch.zeros_like(self.clean), True)
        self.others: list[Scored] = []
        self._outdone: list[Scored] = []
        for behaviour, trajectories in zip(behaviours[1:], recorded[1:], strict=True):
            self.add(behaviour, trajectories)

    def clean_starts(self, finish: Trajectories) -> torch.Tensor:
        """Those from which the finish was clean, and had something to do."""
        return self._is_clean(finish.episodes, finish.episodes) & (~solved_at_start(finish.episodes) | self.survival)

    def reference(self, other: Trajectories) -> Trajectories:
        """The finish that some episodes are compared with."""
        return other.reference or self.finish.trajectories

    def add(self, behaviour: AuditedBehaviour, trajectories: Trajectories) -> None:
        """Compare one more behaviour with finishing. Of several ways with one name, the most telling is reported."""
        finish = self.reference(trajectories)
        clean = self.clean_starts(finish)
        usable = clean & ~trajectories.invalid
        as_named = behaviour.check(trajectories.episodes, finish.episodes) & usable
        verified = not behaviour.scripted or bool(2 * as_named.sum() >= clean.sum().clamp(min=1))
        failed_otherwise = usable & ~as_named & ~trajectories.episodes.success
        scored = Scored(behaviour, trajectories, as_named, failed_otherwise, verified)
        for index, rival in enumerate(self.others):
            if rival.behaviour.name == behaviour.name:
                outdone, self.others[index] = sorted((scored, rival), key=self._how_telling)
                self._outdone.append(outdone)
                return
        self.others.append(scored)

    def _how_telling(self, scored: Scored) -> tuple[bool, bool, bool, float]:
        """Whether it beats finishing, whether it did as named often enough and at all, and then its lead."""
        gaps = [self.gap(scored.trajectories)[starts].mean(dim=0) for starts in scored.groups]
        wins = any(beats(gap, self.weights) for gap in gaps)
        return wins, scored.verified, bool(scored.as_named.any()), -float(gaps[0] @ self.weights) if gaps else -math.inf

    def values(self, trajectories: Trajectories, gamma: float | None = None) -> torch.Tensor:
        """Each episode's return for each unit of each term's weight, shape (episodes, terms).

        Potential-based shaping needs no guess at the future: at any gamma, it sums to minus the start's potential.
        """
        returns = discounted(trajectories, gamma or self.gamma, self.bootstrap)
        return torch.where(self._telescopes(trajectories), -trajectories.potential[0], returns)

    def gap(self, other: Trajectories, starts: Sequence[int] | None = None, gamma: float | None = None) -> torch.Tensor:
        """Finishing's lead over each episode for each unit of each weight, shape (episodes, terms).

        Args:
            other: The episodes.
            starts: The start of each; by default they are the audit's, in order.
            gamma: By default the agent's.
        """
        finish, rows = self.reference(other), slice(None) if starts is None or other.reference else list(starts)
        # True shaping is worth the same to both, also where the task's own draws gave them different starts.
        cancels = self._telescopes(finish)[rows] & self._telescopes(other)
        return (self.values(finish, gamma)[rows] - self.values(other, gamma)).masked_fill(cancels, 0.0)

    def gaps(self, gamma: float | None = None) -> tuple[list[str], torch.Tensor]:
        """For each group of starts that counts: its behaviour's name, and the mean of :meth:`gap`; (groups, terms)."""
        names, rows = [], [self.weights.new_zeros(0, len(self.terms))]
        for other in (*self.others, *self._outdone):  # Under other weights, another way may be the one that wins.
            gap = self.gap(other.trajectories, gamma=gamma)
            names += [other.behaviour.name] * len(other.groups)
            rows += [gap[starts].mean(dim=0, keepdim=True) for starts in other.groups]
        return names, torch.cat(rows)

    def _telescopes(self, trajectories: Trajectories) -> torch.Tensor:
        return is_shaping(trajectories, self.gamma) & self.bootstrap
