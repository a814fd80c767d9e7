"""What each behaviour is worth to PPO, term by term."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from assembly_lab.audit.plan import Entry
from assembly_lab.audit.tape import Tape

TIE = 1e-6
"""A lead smaller than this share of the terms that make it up is rounding, and a tie goes against the reward."""
SHAPING_TOLERANCE = 1e-4


def discounted(tape: Tape, gamma: float, bootstrap: bool = True) -> torch.Tensor:
    """The value of each episode for each unit of each term's weight, shape (episodes, terms).

    An episode that was cut off repeats its settled steps for ever, which multiplies them by a geometric series.
    """
    discounts = gamma ** torch.arange(len(tape.pay), dtype=torch.float64)[:, None]
    repeats = 1 / (1 - gamma ** tape.settled.sum(dim=0).clamp(min=1).double())
    return torch.einsum("se,set->et", discounts * torch.where(tape.settled & bootstrap, repeats, 1.0), tape.pay)


def shaping_value(tape: Tape, gamma: float) -> torch.Tensor:
    """The same for potential-based terms, whose future needs no guess: it is minus the potential at the cut."""
    episodes = tape.episodes
    at_cut = tape.potential[episodes.steps, torch.arange(len(episodes.steps))] * episodes.truncated[:, None]
    return discounted(tape, gamma, bootstrap=False) - gamma ** episodes.steps.double()[:, None] * at_cut


def is_shaping(tapes: Iterable[Tape], gamma: float) -> torch.Tensor:
    """Whether each term paid ``gamma * phi(s') - phi(s)`` on every step, for the ``phi`` of its card; (terms,)."""
    matches = []
    for tape in tapes:
        last = torch.arange(len(tape.pay))[:, None] == tape.episodes.steps - 1
        after = tape.potential[1:] * ~(last & ~tape.episodes.truncated)[..., None]
        due = (gamma * after - tape.potential[:-1]) * tape.running[..., None]
        tolerance = SHAPING_TOLERANCE * tape.potential.abs().amax(dim=(0, 1))
        matches.append(((tape.pay - due).abs() <= tolerance).all(dim=1).all(dim=0))
    return torch.stack(matches).all(dim=0)


def beats(gaps: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Whether each row of :meth:`Ledger.gaps` earns as much as finishing."""
    paid = gaps * weights
    return paid.sum(dim=-1) <= TIE * paid.abs().sum(dim=-1)


@dataclass(frozen=True)
class Account:
    """One behaviour's episodes, and which of them count."""

    entry: Entry
    tape: Tape
    as_named: torch.Tensor
    """The starts that were finished cleanly, and from which it did what its name says."""
    verified: bool
    counted: torch.Tensor
    """The starts on which it is compared with finishing."""


class Ledger:
    """The accounts of an audit. Each behaviour is compared with the clean finish on the same starts.

    Args:
        entries: The clean finish first.
        tapes: One for each entry.
        weights: Of each term, in the tapes' order.
        gamma: The discount that the tapes were recorded with.
        bootstrap: Whether an episode that is cut off is valued as if it went on.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        tapes: Sequence[Tape],
        weights: dict[str, float],
        gamma: float,
        bootstrap: bool = True,
    ) -> None:
        self.terms, self.gamma, self.bootstrap = list(weights), gamma, bootstrap
        self.weights = torch.tensor(list(weights.values()), dtype=torch.float64)
        self.shaping = is_shaping(tapes, gamma)
        self._cancels = self.shaping & bootstrap
        self.clean = entries[0].check(tapes[0].episodes, tapes[0].episodes)
        self.finish = Account(entries[0], tapes[0], self.clean, True, self.clean)
        self.others: list[Account] = []
        for entry, tape in zip(entries[1:], tapes[1:], strict=True):
            self.add(entry, tape)

    def add(self, entry: Entry, tape: Tape) -> None:
        """Open an account. A script that missed its aim still counts where it failed: it earned what it earned."""
        as_named = entry.check(tape.episodes, self.finish.tape.episodes) & self.clean
        verified = not entry.scripted or bool(2 * as_named.sum() >= self.clean.sum())
        counted = as_named if verified else as_named | (self.clean & ~tape.episodes.success)
        self.others.append(Account(entry, tape, as_named, verified, counted))

    def values(self, tape: Tape) -> torch.Tensor:
        """Each episode's value for each unit of each term's weight, shape (episodes, terms)."""
        return torch.where(self._cancels, shaping_value(tape, self.gamma), discounted(tape, self.gamma, self.bootstrap))

    def gaps(self, gamma: float | None = None) -> torch.Tensor:
        """Finishing's lead over each behaviour that counts, for each unit of each weight; (behaviours, terms)."""
        rows = [self.gap(account, gamma) for account in self.others if account.counted.any()]
        return torch.stack(rows) if rows else self.weights.new_zeros(0, len(self.terms))

    def gap(self, account: Account, gamma: float | None = None) -> torch.Tensor:
        """One row of :meth:`gaps`. True shaping is worth the same to all at any gamma, so its noise is left out."""
        finish, other = (discounted(a.tape, gamma or self.gamma, self.bootstrap) for a in (self.finish, account))
        return (finish - other)[account.counted].mean(dim=0) * ~self._cancels

    def statement(self, account: Account) -> dict[str, Any]:
        """An account as plain data."""
        counts = account is not self.finish and bool(account.counted.any())
        rows = account.counted if account.counted.any() else self.clean
        tape, episodes = account.tape, account.tape.episodes
        returns = self.values(tape)[rows].mean(dim=0) * self.weights
        gap = self.gap(account) if counts else torch.zeros_like(self.weights)
        gains = sorted(self._by_term(-gap * self.weights).items(), key=lambda item: -item[1])
        per_step = tape.pay[tape.running & rows].mean(dim=0) * self.weights
        settled = tape.pay[tape.settled & rows] @ self.weights
        return {
            "name": account.entry.name,
            "description": account.entry.description,
            "return": returns.sum().item(),
            "finish_return": (self.values(self.finish.tape)[rows].mean(dim=0) @ self.weights).item(),
            "beats_finishing": counts and bool(beats(gap, self.weights)),
            "gains_by": {name: gain for name, gain in gains if gain > 0},
            "verified": account.verified,
            "as_named": int(account.as_named.sum()),
            "counted": int(account.counted.sum()),
            "successes": int(episodes.success[rows].sum()),
            "steps": episodes.steps[rows].double().mean().item(),
            "peak_force_n": episodes.peak_force_n[rows].nan_to_num(0.0).mean().item(),
            "terms": self._by_term(returns),
            "pay_per_step": per_step.sum().item(),
            "terms_per_step": self._by_term(per_step),
            "settled_pay_per_step": settled.mean().item() if len(settled) else None,
        }

    def _by_term(self, values: torch.Tensor) -> dict[str, float]:
        return dict(zip(self.terms, (values + 0.0).tolist(), strict=True))
