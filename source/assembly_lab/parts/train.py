"""A train of spur gears on the shafts of one base, and their solids. Lengths are in metres.

A gear's frame is at the centre of its lower face, with z along the bore, the hub on top and a tooth centred on +x.
The base's frame has the plate's top, on which the gears are seated, at z = 0.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from assembly_lab.parts.shafts import BORE_SIDES, shaft_solids
from assembly_lab.parts.solids import Solid, box, polar, rotated

HUB_SIDES = 3 * BORE_SIDES
HUB_SOLIDS_ON_Y = (BORE_SIDES // 4, 3 * BORE_SIDES // 4)
"""Their indices in :func:`gear_solids`."""
WEB_SEGMENTS, WEB_SIDES = 4, 24
TOOTH_LIFT_M = 0.0005
"""The teeth's colliders stop this far short of the lower face, so that a resting gear has 12 contacts, not 70."""
CONTACT_OFFSET_M = 0.0002
"""Twice this is under :data:`TOOTH_LIFT_M`."""
LEAST_GRIP_M = 0.007
"""Of hub above the teeth: the fingertips stay clear of the teeth, and grip the rest."""
LEAST_CHAMFER_M = 0.0001
"""A square edge is built with this chamfer, as the solids need one."""


@dataclass(frozen=True)
class Gear:
    """A spur gear with a round hub on one side."""

    teeth: int
    module_m: float
    face_width_m: float
    bore_m: float
    hub_diameter_m: float
    height_m: float
    """Of face and hub together."""
    chamfer_m: float
    chamfer_length_m: float
    """The radial and axial size of the chamfer at the bore's lower mouth."""
    mass_kg: float
    tooth: tuple[tuple[float, float], ...]
    """Up to seven points of a flank, as (radius, half of the angle that the tooth spans there), from root to tip.

    The collider is their convex hull, so leave the root's fillet out.
    """

    @property
    def pitch_radius_m(self) -> float:
        return self.module_m * self.teeth / 2

    @property
    def root_radius_m(self) -> float:
        return self.tooth[0][0]

    @property
    def tip_radius_m(self) -> float:
        return self.tooth[-1][0]


@dataclass(frozen=True)
class Shaft:
    """A round shaft that stands on the plate."""

    x_m: float
    y_m: float
    diameter_m: float
    height_m: float
    chamfer_m: float
    chamfer_length_m: float
    """The radial and axial size of the chamfer at the tip."""


@dataclass(frozen=True)
class Train:
    """Each gear belongs on the shaft of the same index, and meshes with the next gear."""

    gears: tuple[Gear, ...]
    shafts: tuple[Shaft, ...]
    plate_low: tuple[float, float, float]
    plate_high: tuple[float, float, float]
    """Opposite corners of the plate. The higher one has z = 0."""

    def clearance_m(self, index: int) -> float:
        """Diametral, between a gear and its shaft."""
        return self.gears[index].bore_m - self.shafts[index].diameter_m

    def centre_distance_m(self, index: int) -> float:
        """From a shaft to the next."""
        this, following = self.shafts[index : index + 2]
        return math.hypot(following.x_m - this.x_m, following.y_m - this.y_m)


def gear_solids(gear: Gear) -> list[Solid]:
    """The hub, the web between the hub and the teeth, and one solid a tooth."""
    return _hub(gear) + _web(gear) + _teeth(gear)


def base_solids(train: Train) -> list[Solid]:
    """The plate and its shafts."""
    solids = [box(train.plate_low, train.plate_high)]
    for index, (gear, shaft) in enumerate(zip(train.gears, train.shafts, strict=True)):
        upright = shaft_solids(gear.bore_m, train.clearance_m(index), shaft.height_m, *_chamfer(shaft))
        solids += [solid + np.array([shaft.x_m, shaft.y_m, 0.0]) for solid in upright]
    return solids


def _chamfer(part: Gear | Shaft) -> tuple[float, float]:
    return max(part.chamfer_m, LEAST_CHAMFER_M), max(part.chamfer_length_m, LEAST_CHAMFER_M)


def _arc(radius: float, half_angle: float, facets: int, top: float) -> list[tuple[float, float, float]]:
    return [polar(radius, angle, z) for angle in np.linspace(-half_angle, half_angle, facets + 1) for z in (0, top)]


def _hub(gear: Gear) -> list[Solid]:
    """Each face of the bore belongs to one solid, and the solids overlap there, so that the shaft meets no seam."""
    (chamfer, chamfer_length), half_angle = _chamfer(gear), math.pi / BORE_SIDES
    bore, radius, top = gear.bore_m / 2, gear.hub_diameter_m / 2, gear.height_m
    mouth = bore + chamfer
    inside_hub = math.sqrt(max(0.0, (0.97 * radius) ** 2 - mouth**2))
    half_width = max(mouth * math.tan(half_angle), min(mouth, inside_hub))
    face = [(x, side * half_width, z) for x, z in [(mouth, 0), (bore, chamfer_length), (bore, top)] for side in (-1, 1)]
    slab = np.array(face + _arc(radius, half_angle, HUB_SIDES // BORE_SIDES, top))
    return [rotated(slab, 2 * k * half_angle) for k in range(BORE_SIDES)]


def _web(gear: Gear) -> list[Solid]:
    """Segments of the root circle that reach into the hub's wall, and stay clear of the bore."""
    half_angle, root = math.pi / WEB_SEGMENTS, gear.root_radius_m
    if root <= gear.hub_diameter_m / 2:
        return []
    inner = max(0.98 * gear.hub_diameter_m / 2 * math.cos(half_angle), gear.bore_m / 2 + _chamfer(gear)[0])
    chord = _arc(inner / math.cos(half_angle), half_angle, 1, gear.face_width_m) if inner < root / 2**0.5 else []
    span = half_angle if chord else math.acos(inner / root)
    segment = np.array(chord + _arc(root, span, WEB_SIDES // WEB_SEGMENTS, gear.face_width_m))
    return [rotated(segment, 2 * k * half_angle) for k in range(WEB_SEGMENTS)]


def _teeth(gear: Gear) -> list[Solid]:
    """Each reaches into the web, whose facets fall short of the root circle."""
    (root, half_angle), *flank = gear.tooth
    outline = [(root * math.cos(math.pi / WEB_SIDES) * 0.998, half_angle), *flank]
    levels = (TOOTH_LIFT_M, gear.face_width_m)
    tooth = np.array([polar(r, side * angle, z) for r, angle in outline for side in (-1, 1) for z in levels])
    return [rotated(tooth, math.tau * k / gear.teeth) for k in range(gear.teeth)]
