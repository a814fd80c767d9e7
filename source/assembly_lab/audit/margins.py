"""How far each weight, and gamma, can move before the verdict changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypedDict

import torch

from assembly_lab.audit.returns import Returns, beats

GAMMAS = (0.5, 0.9999)
"""The range that is examined."""


class Margin(TypedDict):
    """A range, with ``None`` for no limit, and the behaviours that win beyond its ends."""

    low: float | None
    high: float | None
    below: str | None
    above: str | None


class GammaMargin(Margin):
    """A :class:`Margin`, and the lowest and highest gamma that were examined."""

    examined: list[float]


def weight_margins(returns: Returns) -> dict[str, Margin | None]:
    """For each term, the open range of its weight over which finishing wins while the others stay as they are.

    An end is ``None`` where there is no limit, and the whole range is ``None`` where no weight would do.
    """
    names, gaps = returns.gaps()
    margins: dict[str, Margin | None] = {}
    for index, term in enumerate(returns.terms):
        # Finishing's lead over each behaviour is rest + slope * weight.
        others = returns.weights.index_fill(0, torch.tensor(index), 0.0)
        slopes = gaps[:, index]
        crossings = list(zip((-(gaps @ others) / slopes + 0.0).tolist(), names, slopes.tolist(), strict=True))
        low, below = max(((at, name) for at, name, slope in crossings if slope > 0), default=(None, None))
        high, above = min(((at, name) for at, name, slope in crossings if slope < 0), default=(None, None))
        hopeless = (beats(gaps, others) & (slopes == 0)).any() or (low is not None and high is not None and low >= high)
        margins[term] = None if hopeless else {"low": low, "high": high, "below": below, "above": above}
    return margins


def gamma_margin(returns: Returns) -> GammaMargin:
    """The range around the agent's gamma over which the verdict holds. An end is ``None`` if it holds throughout."""
    low, below = _edge(returns, min(GAMMAS[0], returns.gamma))
    high, above = _edge(returns, max(GAMMAS[1], returns.gamma))
    return {"low": low, "high": high, "below": below, "above": above, "examined": list(GAMMAS)}


def _winners(returns: Returns, gamma: float) -> list[str]:
    names, gaps = returns.gaps(gamma)
    return [name for name, won in zip(names, beats(gaps, returns.weights).tolist(), strict=True) if won]


def _edge(returns: Returns, limit: float) -> tuple[float | None, str | None]:
    """The gamma nearest the agent's, towards ``limit``, at which the verdict turns; and a behaviour that wins there."""

    def winners(share: float) -> list[str]:
        return _winners(returns, gamma_between(returns.gamma, limit, share))

    failed = bool(_winners(returns, returns.gamma))
    if not (shares := turning_point(lambda share: bool(winners(share)) == failed)):
        return None, None
    return gamma_between(returns.gamma, limit, shares[0]), next(iter(winners(shares[1])), None)


def gamma_between(gamma: float, limit: float, share: float) -> float:
    """A share of the way from one gamma to another, in the log of the horizon."""
    return 1 - (1 - gamma) ** (1 - share) * (1 - limit) ** share


def turning_point(holds: Callable[[float], bool], grid: int = 60, bisections: int = 16) -> tuple[float, float] | None:
    """Going from 0 to 1: the last share at which something holds, and the first at which it does not, if any."""
    outside = next((step / grid for step in range(1, grid + 1) if not holds(step / grid)), None)
    if outside is None:
        return None
    inside = outside - 1 / grid
    for _ in range(bisections):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside, outside
