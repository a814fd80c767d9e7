"""Convex solids as point clouds, shape (n, 3), in metres. A part is a list of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

type Solid = np.ndarray


def box(low: Sequence[float], high: Sequence[float]) -> Solid:
    """The axis-aligned box between two corners."""
    return np.array(list(itertools.product(*zip(low, high, strict=True))), dtype=float)


def polar(radius: float, angle: float, z: float) -> tuple[float, float, float]:
    """The point at cylindrical coordinates."""
    return radius * math.cos(angle), radius * math.sin(angle), z


def turned(profile: Sequence[tuple[float, float]], sides: int) -> Solid:
    """A convex profile of (corner radius, z) turned about z. GPU PhysX takes at most 64 points."""
    return np.array([polar(radius, math.tau * k / sides, z) for radius, z in profile for k in range(sides)])


def ring(profile: Sequence[tuple[float, float]], sides: int) -> list[Solid]:
    """A polygonal ring, one solid a side, with a flat facing +x. ``profile`` is (distance to the flat, z)."""
    half = math.pi / sides
    return [
        np.array([polar(flat / math.cos(half), 2 * k * half + end, z) for flat, z in profile for end in (-half, half)])
        for k in range(sides)
    ]
