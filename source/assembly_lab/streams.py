"""Random numbers that are a pure function of (seed, name, episode, step).

They have no state, so they cannot depend on the policy, the env slot or the process, and they share nothing with the
generators that training draws on. The function is SplitMix64's mixer, applied to each counter in turn.
"""

from __future__ import annotations

import hashlib

import torch

_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_ROUNDS = ((30, 0xBF58476D1CE4E5B9 - 2**64), (27, 0x94D049BB133111EB - 2**64), (31, 1))


def key(seed: int, name: str) -> int:
    """A signed 64-bit number for one named stream of one seed."""
    digest = hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=8, person=b"evaluation").digest()
    return int.from_bytes(digest, "little", signed=True)


def uniform(
    seed: int, name: str, episodes: torch.Tensor, steps: torch.Tensor | int = 0, width: int = 1
) -> torch.Tensor:
    """Doubles strictly between 0 and 1, shape (len(episodes), width), the same on every device."""
    state = _mix(_mix(episodes * _GOLDEN + key(seed, name)) + (torch.zeros_like(episodes) + steps) * _GOLDEN)
    bits = _mix(state[:, None] + torch.arange(1, width + 1, device=episodes.device) * _GOLDEN)
    return (_shift(bits, 12).double() + 0.5) / 2**52


def normal(seed: int, name: str, episodes: torch.Tensor, steps: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    """Standard normal numbers with the shape and type of ``like``, whose first dimension is the episode."""
    return torch.special.ndtri(uniform(seed, name, episodes, steps, like[0].numel())).to(like.dtype).view(like.shape)


def _mix(bits: torch.Tensor) -> torch.Tensor:
    for places, factor in _ROUNDS:
        bits = (bits ^ _shift(bits, places)) * factor
    return bits


def _shift(bits: torch.Tensor, places: int) -> torch.Tensor:
    """Shift right as if unsigned."""
    return (bits >> places) & (2 ** (64 - places) - 1)
