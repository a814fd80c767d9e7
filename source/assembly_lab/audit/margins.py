"""How far each weight, and gamma, can move before the verdict changes."""

from __future__ import annotations

from typing import Any

import torch

from assembly_lab.audit.ledger import Ledger, beats

GAMMAS = (0.5, 0.9999)
"""The range that is examined."""
_GRID = 60
_BISECTIONS = 16


def weight_margins(ledger: Ledger) -> dict[str, dict[str, Any] | None]:
    """For each term, the open range of its weight over which finishing wins while the others stay as they are.

    An end is ``None`` where there is no limit, and the whole range is ``None`` where no weight would do.
    """
    gaps, names = ledger.gaps(), _counted(ledger)
    margins: dict[str, dict[str, Any] | None] = {}
    for index, term in enumerate(ledger.terms):
        # Finishing's lead over each behaviour is rest + slope * weight.
        others = ledger.weights.index_fill(0, torch.tensor(index), 0.0)
        slopes = gaps[:, index]
        crossings = list(zip((-(gaps @ others) / slopes + 0.0).tolist(), names, slopes.tolist(), strict=True))
        low, below = max(((at, name) for at, name, slope in crossings if slope > 0), default=(None, None))
        high, above = min(((at, name) for at, name, slope in crossings if slope < 0), default=(None, None))
        hopeless = (beats(gaps, others) & (slopes == 0)).any() or (low is not None and high is not None and low >= high)
        margins[term] = None if hopeless else {"low": low, "high": high, "below": below, "above": above}
    return margins


def gamma_margin(ledger: Ledger) -> dict[str, Any]:
    """The range around the agent's gamma over which the verdict holds. An end is ``None`` if it holds throughout."""
    low, below = _edge(ledger, min(GAMMAS[0], ledger.gamma))
    high, above = _edge(ledger, max(GAMMAS[1], ledger.gamma))
    return {"low": low, "high": high, "below": below, "above": above, "examined": list(GAMMAS)}


def _counted(ledger: Ledger) -> list[str]:
    return [account.entry.name for account in ledger.others if account.counted.any()]


def _winners(ledger: Ledger, gamma: float) -> list[str]:
    wins = beats(ledger.gaps(gamma), ledger.weights).tolist()
    return [name for name, won in zip(_counted(ledger), wins, strict=True) if won]


def _edge(ledger: Ledger, limit: float) -> tuple[float | None, str | None]:
    """The gamma nearest the agent's, towards ``limit``, at which the verdict turns; and a behaviour that wins there."""

    def gamma_at(share: float) -> float:
        return 1 - (1 - ledger.gamma) ** (1 - share) * (1 - limit) ** share  # even steps in the log of the horizon

    def holds(share: float) -> bool:
        return bool(_winners(ledger, gamma_at(share))) == failed

    failed = bool(_winners(ledger, ledger.gamma))
    outside = next((step / _GRID for step in range(1, _GRID + 1) if not holds(step / _GRID)), None)
    if outside is None:
        return None, None
    inside = outside - 1 / _GRID
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return gamma_at(inside), next(iter(_winners(ledger, gamma_at(outside))), None)
