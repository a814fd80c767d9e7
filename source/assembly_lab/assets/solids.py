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


def rotated(solid: Solid, angle: float) -> Solid:
    """A solid turned about z."""
    cos, sin = math.cos(angle), math.sin(angle)
    return solid @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
