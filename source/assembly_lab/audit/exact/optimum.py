"""A task's small model, solved for its reward and for success alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, TypedDict

import numpy as np
import torch

from assembly_lab.audit.exact.pricing import price, price_term
from assembly_lab.audit.exact.solver import MAX_GAMMA, check_size, fates_of, solve, values_of
from assembly_lab.audit.margins import gamma_between, turning_point
from assembly_lab.contract import SmallModel
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

type Outcome = Literal["finishes", "waits", "loops", "quits"]

WEIGHT_FACTOR = 1000.0
"""Each weight is examined from this many times smaller to this many times larger."""
FAINTEST = 1e-3
"""Gamma is examined down to where a success is worth this much from the furthest start."""
LISTED_PLACES = 12
_SCAN = {"grid": 6, "bisections": 9}


class Range(TypedDict):
    """Over which the model's verdict stays as it is. An end is ``None`` if it does as far as was ``examined``."""

    low: float | None
    high: float | None
    examined: list[float]


class Cheat(TypedDict):
    """The commonest thing that the optimum does in place of finishing."""

    starts: int
    period_steps: int | None
    places: list[dict[str, float]]
    moves: list[str]
    gains_by: dict[str, float]


class Bias(TypedDict):
    """Means over the starts. A success is worth 1, discounted."""

    best: float
    optimum: float
    share_lost: float
    extra_steps: float | None


class Optimum:
    """The best that any policy can do in the model.

    Args:
        env: The running env, whose reward terms price the moves.
        model: Its small model.
        weights: Of each term.
        gamma: The agent's.
        success_term: The ending that means success.
    """

    def __init__(
        self, env: ManagerBasedRLEnv, model: SmallModel, weights: Mapping[str, float], gamma: float, success_term: str
    ) -> None:
        _check(model, success_term)
        self._env, self.model, self.gamma = env, model, gamma
        self.successors, self.starts = model.successors.cpu().numpy(), model.starts.cpu().numpy()
        self._success = model.endings[success_term].cpu().numpy()
        self.ends = torch.stack(list(model.endings.values())).any(dim=0).cpu().numpy()
        self.sparse = solve(self.successors, self._success, self.ends, gamma)
        """The solution for a reward of 1 on success."""
        if lost := int((~self._finishes(self.sparse.moves))[self.starts].sum()):
            raise InputError(
                f"Even with a reward for success alone, the model's optimum does not finish from {lost:,} starts. "
                f"Either no moves lead from them to {success_term}, or it is too far off to count at gamma {gamma:g}."
            )
        prices = price(env, model, gamma)
        self.unpriced = {name: reason for name, reason in prices.unpriced.items() if weights[name]}
        self.weights = {name: weights[name] for name in prices.paid if weights[name]}
        if not self.weights:
            reasons = "".join(f" {name}: {reason}." for name, reason in self.unpriced.items())
            raise InputError(f"The model can price none of the reward terms that have a weight.{reasons}")
        self._paid = {name: prices.paid[name] for name in self.weights}
        self._rewards = sum(weight * self._paid[name] for name, weight in self.weights.items())
        self.best = solve(self.successors, np.asarray(self._rewards), self.ends, gamma)
        """The solution for the task's reward."""
        self.fates = fates_of(self.best.moves, self.successors, self.ends)
        self.finishing = self._finishes(self.best.moves)
        self.finishes = bool(self.finishing[self.starts].all())

        last = np.bincount(self.fates.last[self.starts & (~self.finishing | self.finishes)]).argmax()
        self.typical = self.starts & (self.fates.last == last)
        """The starts that come to the commonest end, of those that do not finish if there are any."""
        self.cycle = self.path(int(last), self.best.moves)

    def outcomes(self, states: np.ndarray) -> list[Outcome]:
        """What the optimum comes to from each of some states."""
        last = self.fates.last[states]
        kinds = [self.finishing[states], self.fates.ends[states], self.successors[last, self.best.moves[last]] == last]
        return np.select(kinds, ["finishes", "quits", "waits"], "loops").tolist()

    def path(self, state: int, moves: np.ndarray) -> list[int]:
        """The states that a policy goes through, until it ends or comes back to one."""
        seen = {state: None}
        while not self.ends[state, moves[state]] and (state := int(self.successors[state, moves[state]])) not in seen:
            seen[state] = None
        return list(seen)

    def cheat(self) -> Cheat | None:
        """Where it waits, loops or quits, and how much more each term then pays than for the quickest finish."""
        if self.finishes:
            return None
        gains = {
            name: weight * self._gain(self._paid[name])[self.typical].mean() for name, weight in self.weights.items()
        }
        notable = {name: float(gain) for name, gain in gains.items() if gain > 1e-4 * max(gains.values())}
        shown = self.cycle[:LISTED_PLACES]
        return {
            "starts": int(self.typical.sum()),
            "period_steps": None if self.fates.ends[shown[0]] else len(self.cycle),
            "places": [{name: round(v[at].item(), 6) for name, v in self.model.coordinates.items()} for at in shown],
            "moves": [self.model.moves[self.best.moves[state]] for state in shown],
            "gains_by": dict(sorted(notable.items(), key=lambda item: -item[1])),
        }

    def bias(self) -> Bias:
        """The success reward that the optimum gives up."""
        best = float(self.sparse.values[self.starts].mean())
        lost = float(-self._gain(self._success)[self.starts].mean()) + 0.0
        extra = self.fates.steps - fates_of(self.sparse.moves, self.successors, self.ends).steps
        steps = float(extra[self.starts].mean()) if self.finishes else None
        return {"best": best, "optimum": best - lost, "share_lost": lost / best, "extra_steps": steps}

    def weight_range(self, name: str) -> Range:
        """With the other weights as they are."""
        weight = self.weights[name]

        def edge(limit: float) -> float | None:
            def holds(share: float) -> bool:
                return self._same_verdict(self._rewards + weight * (limit**share - 1) * self._paid[name], self.gamma)

            return weight * limit ** shares[0] if (shares := turning_point(holds, **_SCAN)) else None

        factors = sorted((1 / WEIGHT_FACTOR, WEIGHT_FACTOR), reverse=weight < 0)
        return {"low": edge(factors[0]), "high": edge(factors[1]), "examined": [weight * each for each in factors]}

    def gamma_range(self) -> Range:
        """The moves are priced again at each gamma, as potential-based shaping reads it."""
        furthest = fates_of(self.sparse.moves, self.successors, self.ends).steps[self.starts].max()
        limits = [min(self.gamma, math.pow(FAINTEST, 1 / furthest)), MAX_GAMMA]

        def edge(limit: float) -> float | None:
            def holds(share: float) -> bool:
                gamma = min(MAX_GAMMA, gamma_between(self.gamma, limit, share))
                paid = (w * price_term(self._env, self.model, n, gamma).double() for n, w in self.weights.items())
                return self._same_verdict(torch.stack(list(paid)).sum(dim=0).cpu().numpy(), gamma)

            return gamma_between(self.gamma, limit, shares[0]) if (shares := turning_point(holds, **_SCAN)) else None

        return {"low": edge(limits[0]), "high": edge(limits[1]), "examined": limits}

    def _same_verdict(self, rewards: np.ndarray, gamma: float) -> bool:
        moves = solve(self.successors, rewards, self.ends, gamma, guess=self.best.moves).moves
        return bool(self._finishes(moves)[self.starts].all()) == self.finishes

    def _finishes(self, moves: np.ndarray) -> np.ndarray:
        last = fates_of(moves, self.successors, self.ends).last
        return self._success[last, moves[last]]

    def _gain(self, rewards: np.ndarray) -> np.ndarray:
        """How much more of some rewards the optimum earns than the quickest finish does, from each state."""
        ours, quickest = (
            values_of(each.moves, self.successors, rewards, self.ends, self.gamma) for each in (self.best, self.sparse)
        )
        return ours - quickest


def _check(model: SmallModel, success_term: str) -> None:
    shape = (len(model.successors), len(model.moves))
    check_size(*shape)
    if success_term not in model.endings:
        raise InputError(f"The model's endings are {list(model.endings)}, and must include {success_term}.")
    by_move = {"successors": model.successors, **{f"ending {name}": v for name, v in model.endings.items()}}
    by_state = {"starts": model.starts, **{f"coordinate {name}": v for name, v in model.coordinates.items()}}
    wrong: list[tuple[str, torch.Size, tuple[int, ...]]]
    wrong = [(name, v.shape, shape) for name, v in by_move.items() if v.shape != shape]
    wrong += [(name, v.shape, shape[:1]) for name, v in by_state.items() if v.shape != shape[:1]]
    wrong += [(path, v.shape, (shape[0], *v.shape[1:])) for path, v in model.readings.items() if len(v) != shape[0]]
    for name, found, wanted in wrong:
        raise InputError(f"In the model, {name} has the shape {tuple(found)}, and must have {wanted}.")
    masks = all(mask.dtype == torch.bool for mask in (model.starts, *model.endings.values()))
    if not (masks and model.coordinates and model.starts.any()):
        raise InputError("The model needs a coordinate and a start, and its starts and endings must be boolean masks.")
