"""Two gears of a measured train, as the single-gear tasks use them. The frames are those of ``parts.gears``."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from assembly_lab.parts.checks import require
from assembly_lab.parts.solids import Solid, box, rotated, turned
from assembly_lab.parts.train import TOOTH_LIFT_M, Train, base_solids, gear_solids


@dataclass(frozen=True)
class Pair:
    """The indices of the held and the installed gear."""

    train: Train
    held: int
    installed: int

    @classmethod
    def of(cls, train: Train) -> Pair:
        """The neighbours that are farthest apart, which leaves the fingers most room. The smaller is held."""
        require({"the task needs two gears in mesh, and the source has one": len(train.gears) > 1})
        first = max(range(len(train.gears) - 1), key=train.centre_distance_m)
        return cls(train, *sorted((first + 1, first), key=lambda index: train.gears[index].teeth))

    @property
    def centre_distance_m(self) -> float:
        return self.train.centre_distance_m(min(self.held, self.installed))

    def in_fixture(self, points: np.ndarray) -> np.ndarray:
        """From the base's frame, shape (..., 3)."""
        seat, other = self.train.shafts[self.held], self.train.shafts[self.installed]
        heading = math.atan2(other.y_m - seat.y_m, other.x_m - seat.x_m)
        return rotated(points - np.array([seat.x_m, seat.y_m, 0.0]), -heading)

    def base_solids(self) -> list[Solid]:
        """The plate, and every shaft but the installed gear's."""
        train, kept = self.train, [index for index in range(len(self.train.gears)) if index != self.installed]
        gears, shafts = tuple(train.gears[i] for i in kept), tuple(train.shafts[i] for i in kept)
        return list(map(self.in_fixture, base_solids(Train(gears, shafts, train.plate_low, train.plate_high))))

    def stand(self, seat_height_m: float) -> list[Solid]:
        """What holds a thin plate at the height of the task's seat."""
        (*low, underside), (*high, _) = self.train.plate_low, self.train.plate_high
        return [self.in_fixture(box((*low, -seat_height_m), (*high, underside)))] * (underside > -seat_height_m)

    def installed_solids(self) -> list[Solid]:
        """In one piece with its shaft, and clear of the plate, as it turns on a joint."""
        shaft = self.train.shafts[self.installed]
        axle = turned([(shaft.diameter_m / 2, z) for z in (0, shaft.height_m)], 16)
        solids = [axle, *gear_solids(self.train.gears[self.installed])]
        return [np.maximum(solid, [-np.inf, -np.inf, 2 * TOOTH_LIFT_M]) for solid in solids]
