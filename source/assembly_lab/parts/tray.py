"""The tray on which a train's gears wait. Its frame is at the middle of its floor's top. Lengths are in metres."""

from __future__ import annotations

from assembly_lab.parts.solids import Solid, box
from assembly_lab.parts.train import Train

THICKNESS_M = 0.005
RIM_M = 0.003
STRAY_M = (0.012, 0.025)
"""How far in x and y a gear can lie from the middle of its third of the tray, and touch nothing."""
GAP_M = 0.002


def pitch(train: Train) -> float:
    """Along x, from the middle of one third of the tray to the next."""
    return sum(sorted(gear.tip_radius_m for gear in train.gears)[-2:]) + 2 * STRAY_M[0] + GAP_M


def half_size(train: Train) -> tuple[float, float]:
    """Of the floor, inside the rim."""
    room = max(gear.tip_radius_m for gear in train.gears) + GAP_M
    return pitch(train) + STRAY_M[0] + room, STRAY_M[1] + room


def tray_solids(train: Train) -> list[Solid]:
    """The floor and the four sides of its rim."""
    x, y = half_size(train)
    solids = [box((-x - RIM_M, -y - RIM_M, -THICKNESS_M), (x + RIM_M, y + RIM_M, 0.0))]
    for side in (-1, 1):
        solids.append(box((side * x, -y - RIM_M, 0.0), (side * (x + RIM_M), y + RIM_M, RIM_M)))
        solids.append(box((-x, side * y, 0.0), (x, side * (y + RIM_M), RIM_M)))
    return solids
