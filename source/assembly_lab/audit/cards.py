"""Each term's card, beside what the rollouts show."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import torch

from assembly_lab.audit.ledger import Ledger
from assembly_lab.contract import RewardCard

DISCRETE_LEVELS = 8
"""A term that pays no more than this many different amounts looks discrete."""
ENOUGH_PAYMENTS = 100
RANGE_TOLERANCE = 1e-4


def check_cards(ledger: Ledger, cards: Mapping[str, RewardCard | None], step_dt: float) -> list[dict[str, Any]]:
    """For each term: its importance, its card if it has one, what was measured, and where the two disagree."""
    paid = torch.cat([account.tape.pay[account.tape.running] for account in (ledger.finish, *ledger.others)])
    returns = ledger.values(ledger.finish.tape)[ledger.clean].mean(dim=0) * ledger.weights
    shares = (returns / returns.abs().sum()).nan_to_num(0.0) + 0.0
    rows = []
    for index, name in enumerate(ledger.terms):
        card = cards[name]
        per = card.per if card else "second"
        values = paid[:, index] / (step_dt if per == "second" else 1.0)
        seen = {
            "low": values.min().item() + 0.0,
            "high": values.max().item() + 0.0,
            "per": per,
            "shape": _shape(values),
        }
        shaping = bool(ledger.shaping[index])
        rows.append(
            {
                "name": name,
                "weight": ledger.weights[index].item(),
                "share": shares[index].item(),
                "card": card and {**vars(card), "potential": card.potential is not None},
                "observed": seen,
                "problems": list(_problems(card, seen, values, shaping)) if card else [],
            }
        )
    return rows


def _shape(values: torch.Tensor) -> str:
    levels = len((values / values.abs().max().clamp(min=1e-30)).round(decimals=5).unique())
    return "constant" if levels == 1 else "discrete" if levels <= DISCRETE_LEVELS else "continuous"


def _problems(card: RewardCard, seen: dict[str, Any], values: torch.Tensor, shaping: bool) -> Iterator[str]:
    slack = RANGE_TOLERANCE * (card.high - card.low)
    if seen["low"] < card.low - slack or seen["high"] > card.high + slack:
        yield f"its card says {card.low:g} to {card.high:g}, but it paid {seen['low']:.4g} to {seen['high']:.4g}"
    if card.discrete and seen["shape"] == "continuous":
        yield f"its card says discrete, but it paid more than {DISCRETE_LEVELS} different amounts"
    # A continuous term that hardly ever pays shows few amounts too.
    if not card.discrete and seen["shape"] == "discrete" and values.count_nonzero() >= ENOUGH_PAYMENTS:
        yield f"its card says continuous, but it paid {DISCRETE_LEVELS} different amounts or fewer"
    if card.potential and not shaping:
        yield "its card says potential-based, but it did not pay gamma * phi(s') - phi(s) on every step"
