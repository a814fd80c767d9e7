"""The optimal policy of a small deterministic decision process, given as arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from assembly_lab.errors import InputError

MAX_STATES = 100_000
MAX_TRANSITIONS = 3_000_000
MAX_GAMMA = 0.9999
TIE = 2e-6
"""Of the largest reward. Reward terms work in single precision, so moves that are this close are equally good."""


@dataclass(frozen=True)
class Solution:
    """The best move in each state, and the discounted return from there."""

    moves: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Fates:
    """What a policy comes to, from each state."""

    ends: np.ndarray
    """Whether the episode ends."""
    last: np.ndarray
    """The state from which it ends, or else the lowest state of the cycle that it goes round for ever."""
    steps: np.ndarray
    """The moves until it ends, where it does."""


def check_size(states: int, moves: int) -> None:
    """Refuse a model that is too large to solve in seconds."""
    if states > MAX_STATES or states * moves > MAX_TRANSITIONS:
        raise InputError(
            f"The model has {states:,} states with {moves:,} moves each. The limits are {MAX_STATES:,} states, and "
            f"{MAX_TRANSITIONS:,} states times moves. Use a coarser grid."
        )


def solve(
    successors: np.ndarray, rewards: np.ndarray, ends: np.ndarray, gamma: float, guess: np.ndarray | None = None
) -> Solution:
    """Value iteration, which every so often jumps to the exact values of the moves that it has found so far.

    Args:
        successors: The state to which each move leads, shape (states, moves).
        rewards: What each move pays, in that shape.
        ends: Whether each move ends the episode, in that shape.
        gamma: The discount.
        guess: A move for each state to begin from. It changes only the time taken.

    Returns:
        Of equally good moves, the first.
    """
    from scipy import sparse  # Loaded before the launch, it would break Kit.

    _check(successors, rewards, ends, gamma)
    states, width = successors.shape
    rewards, discounts, everywhere = rewards.astype(float), gamma * ~ends, np.arange(states)
    edges = (successors.ravel(), everywhere.repeat(width))
    before = sparse.csr_array((np.ones(successors.size, dtype=bool), edges), shape=(states, states))
    scale = np.abs(rewards).max()
    rounding = 1e-13 * scale / (1 - gamma)

    def sweep(front: np.ndarray) -> np.ndarray:
        """Update some states, and return those whose value may now rise."""
        worth = rewards[front] + discounts[front] * values[successors[front]]
        best = worth.max(axis=1)
        rises = best > values[front] + rounding
        values[front[rises]], moves[front[rises]] = best[rises], worth[rises].argmax(axis=1)
        return np.unique(before[front[rises]].indices)

    moves = rewards.argmax(axis=1) if guess is None else guess.copy()
    while True:
        values = values_of(moves, successors, rewards, ends, gamma)
        front, work = sweep(everywhere), 0
        if not len(front):
            break
        while len(front) and work < 2 * states:  # About what the jump costs.
            front, work = sweep(front), work + len(front) + 100
    worth = rewards + discounts * values[successors]
    return Solution((worth >= worth.max(axis=1, keepdims=True) - TIE * scale).argmax(axis=1), worth.max(axis=1))


def values_of(
    moves: np.ndarray, successors: np.ndarray, rewards: np.ndarray, ends: np.ndarray, gamma: float
) -> np.ndarray:
    """A policy's discounted return from each state. Each round doubles the number of steps that are counted."""
    chosen = np.arange(len(moves)), moves
    values, discount, after = rewards[chosen].astype(float), gamma * ~ends[chosen], successors[chosen]
    while discount.max() > 1e-17:
        values, discount, after = values + discount * values[after], discount * discount[after], after[after]
    return values


def fates_of(moves: np.ndarray, successors: np.ndarray, ends: np.ndarray) -> Fates:
    """Follow a policy from every state for more steps than there are states."""
    lowest = everywhere = np.arange(len(moves))
    stops = ends[everywhere, moves]
    after, steps = np.where(stops, everywhere, successors[everywhere, moves]), (~stops).astype(int)
    for _ in range(len(moves).bit_length()):
        lowest, steps, after = np.minimum(lowest, lowest[after]), steps + steps[after], after[after]
    return Fates(stops[after], lowest[after], steps + 1)


def _check(successors: np.ndarray, rewards: np.ndarray, ends: np.ndarray, gamma: float) -> None:
    shapes = [array.shape for array in (successors, rewards, ends)]
    if successors.ndim != 2 or not successors.size or len(set(shapes)) > 1:
        raise InputError(f"Successors, rewards and ends must each have the shape (states, moves), and have {shapes}.")
    check_size(*successors.shape)
    if successors.dtype.kind not in "iu" or successors.min() < 0 or successors.max() >= len(successors):
        raise InputError(f"Every successor must be the number of a state, from 0 to {len(successors) - 1}.")
    if ends.dtype != bool or not np.isfinite(rewards).all():
        raise InputError("The ends must be booleans, and the rewards finite numbers.")
    if not 0 <= gamma <= MAX_GAMMA:
        raise InputError(f"Gamma is {gamma}, and the exact solver takes it from 0 to {MAX_GAMMA}.")
