"""A faceted shaft in an octagonal bore, with a known play. Lengths are in metres."""

from __future__ import annotations

import math

import numpy as np

from assembly_lab.parts.checks import LEAST_PLAY
from assembly_lab.parts.solids import WEDGE_SIDES, Solid, wedges

BORE_SIDES = 8
SHAFT_SIDES = range(2 * WEDGE_SIDES, 97, WEDGE_SIDES)
"""A shaft has the fewest of these that its clearance allows. PhysX would merge facets under 3 degrees apart."""
MIN_CLEARANCE_M = 0.0001
"""Contacts give by hundredths of a millimetre, which would be much of a smaller clearance."""


def least_clearance(bore_m: float) -> float:
    """The smallest clearance that can be modelled with this bore, rounded up to a micrometre."""
    return max(MIN_CLEARANCE_M, float(np.ceil(1e6 * _least_clearance(bore_m, SHAFT_SIDES[-1]))) / 1e6)


def shaft_sides(bore_m: float, clearance_m: float) -> int:
    """No more than the clearance needs, as the time of a step goes on touching solids."""
    return next((sides for sides in SHAFT_SIDES if clearance_m >= _least_clearance(bore_m, sides)), SHAFT_SIDES[-1])


def shaft_radius(bore_m: float, clearance_m: float) -> float:
    """To the shaft's corners. The play is greatest, and is the clearance, with its flats facing the bore's."""
    gap = clearance_m / 2 * math.cos(math.pi / BORE_SIDES)
    return (bore_m / 2 - gap) / math.cos(math.pi / shaft_sides(bore_m, clearance_m))


def shaft_solids(bore_m: float, clearance_m: float, top: float, chamfer: float, chamfer_length: float) -> list[Solid]:
    """A shaft that stands on the origin. ``chamfer`` is radial, and ``chamfer_length`` is along the axis."""
    radius, sides = shaft_radius(bore_m, clearance_m), shaft_sides(bore_m, clearance_m)
    # PhysX keeps a contact's plane until the pair has moved by a share of the thinner solid's thickness. A stale
    # plane from the chamfer would jam the bore, so the tip is a thin solid, and the shaft tapers away inside it.
    edge = top - chamfer_length
    neck = edge - 2 * chamfer
    tip = wedges([(radius, neck), (radius, edge), (radius - chamfer, top)], sides)
    return wedges([(radius, 0), (radius, neck), (radius - chamfer / 2, edge)], sides) + tip


def _least_clearance(bore_m: float, sides: int) -> float:
    """The clearance at which the shaft's corners, facing the bore's flats, leave just the least play allowed.

    That play is ``bore_m - 2 * shaft_radius``.
    """
    flat = math.cos(math.pi / sides)
    return bore_m * (1 - flat) / (math.cos(math.pi / BORE_SIDES) - LEAST_PLAY * flat)
