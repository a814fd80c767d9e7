"""Convex solids as point clouds, shape (n, 3), in metres. A part is a list of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

type Solid = np.ndarray

MAX_POINTS = 32
"""On a GPU, PhysX takes hulls of at most 64 faces, and a hull of this many points never has more."""
WEDGE_SIDES = 8
"""With these, a wedge of a three-point profile has 29 points."""
STEEL_KG_M3 = 7850.0


def disc_area(diameter: float) -> float:
    """Of a circle. It is a product because ``**`` raises on the huge sizes that validation has yet to refuse."""
    return math.pi / 4 * diameter * diameter


def box(low: Sequence[float], high: Sequence[float]) -> Solid:
    """The axis-aligned box between two corners."""
    return np.array(list(itertools.product(*zip(low, high, strict=True))), dtype=float)


def polar(radius: float, angle: float, z: float) -> tuple[float, float, float]:
    """The point at cylindrical coordinates."""
    return radius * math.cos(angle), radius * math.sin(angle), z


def turned(profile: Sequence[tuple[float, float]], sides: int) -> Solid:
    """A convex profile of (corner radius, z) turned about z."""
    return np.array([polar(radius, math.tau * k / sides, z) for radius, z in profile for k in range(sides)])


def wedges(profile: Sequence[tuple[float, float]], sides: int) -> list[Solid]:
    """What :func:`turned` makes, cut like a cake so that each piece has few points, however many the sides."""
    axis = [(0.0, 0.0, profile[0][1]), (0.0, 0.0, profile[-1][1])]
    rim = [polar(radius, math.tau * k / sides, z) for radius, z in profile for k in range(WEDGE_SIDES + 1)]
    return [rotated(np.array(axis + rim), math.tau * k / sides) for k in range(0, sides, WEDGE_SIDES)]


def rotated(solid: Solid, angle: float) -> Solid:
    """A solid turned about z."""
    cos, sin = math.cos(angle), math.sin(angle)
    return solid @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
