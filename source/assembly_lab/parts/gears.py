"""Involute spur gears, their shafts and their base, from parameters. Lengths are in metres.

A gear's frame is at the centre of its lower face, with z along the bore and a tooth centred on +x. The fixture's
frame is where the held gear's frame comes to rest when seated, and the installed gear lies along its +x.
"""

from __future__ import annotations

import math

import numpy as np
from isaaclab.utils import configclass

from assembly_lab.parts import shafts
from assembly_lab.parts.checks import require, require_sizes
from assembly_lab.parts.pair import Pair
from assembly_lab.parts.solids import STEEL_KG_M3, Solid, box, disc_area, polar, rotated, turned
from assembly_lab.parts.source import Source
from assembly_lab.parts.source_cfg import SourcedCfg, micrometres
from assembly_lab.parts.train import HUB_SIDES as ROUND_HUB_SIDES
from assembly_lab.parts.train import LEAST_CHAMFER_M, LEAST_GRIP_M, gear_solids

PRESSURE_ANGLE = math.radians(20.0)
ADDENDUM, DEDENDUM = 1.0, 1.25  # in modules: the standard full-depth tooth
HUB_SIDES = shafts.BORE_SIDES
MIN_MASS_KG = 0.01
"""A contact gives more the lighter the body, and the fingers would sink too far into a lighter gear to turn it."""
CHAMFER_SLOPE = 2.0  # length over width; at 45 degrees friction locks the gear on the chamfer
FLANK_POINTS = 4  # from the base circle to the tip; the chords stay within 0.02 modules of the involute
SEAT_HEIGHT_M = 0.012
"""From the plate's underside to the seat."""
SHOULDER_HEIGHT_M = 0.002
SHOULDER_SIDES = 12
FINGER_REACH_M = 0.02
"""From the hub's flat to the farthest corner of a finger that grips it."""
HALF_PAD_M = 0.009
FINGERTIP_M = 0.012
"""The least height of the TCP above the teeth. The pads reach 9.5 mm below it, and a grasp may be 2 mm low."""


@configclass
class GearSetCfg(SourcedCfg):
    """The dimensions of the held gear, the installed gear and their fixture.

    No property may raise on bad dimensions: Isaac Lab reads them all whenever it builds or copies a config.
    """

    module_m: float = 0.002
    teeth: int = 20
    installed_teeth: int = 30
    face_width_m: float = 0.010
    bore_m: float = 0.010
    backlash_m: float = 0.0003
    """The free play along the pitch circle at the nominal centre distance."""
    chamfer_m: float = 0.0005
    """Radial, on the shaft's tip and the bore's mouth. The teeth have square ends."""
    shaft_height_m: float = 0.020
    hub_height_m: float = 0.032
    """From the held gear's lower face to the top of its hub, which the fingers grip."""

    def measured_fields(self, source: Source) -> dict[str, object]:
        """The face is the installed gear's, which is the height at which the teeth meet."""
        pair = Pair.of(source.train)
        held, installed = (source.train.gears[index] for index in (pair.held, pair.installed))
        shaft = source.train.shafts[pair.held]
        lengths = {
            "module_m": held.module_m,
            "face_width_m": installed.face_width_m,
            "bore_m": held.bore_m,
            "clearance_m": source.train.clearance_m(pair.held),
            "backlash_m": source.backlash_m[min(pair.held, pair.installed)],
            "chamfer_m": max(shaft.chamfer_m, LEAST_CHAMFER_M),
            "shaft_height_m": shaft.height_m,
            "hub_height_m": held.height_m,
        }
        counts = {"teeth": held.teeth, "installed_teeth": installed.teeth}
        return counts | {name: micrometres(length) for name, length in lengths.items()}

    def pair(self) -> Pair | None:
        """The user's own parts, if :attr:`source` names any."""
        return Pair.of(train) if (train := self.measured_train()) else None

    def validate_config(self) -> None:
        """Refuse dimensions that make no working pair of gears."""
        self.load_source()
        if pair := self.pair():
            self._require_measured_fit(pair)
        else:
            self._require_drawable()

    def _require_measured_fit(self, pair: Pair) -> None:
        held = pair.train.gears[pair.held]
        wall = held.hub_diameter_m / 2 * math.cos(math.pi / HUB_SIDES) - held.bore_m / 2
        rules = {
            "have a hub that fits the Panda's 80 mm grip": self.hub_width_m < 0.078,
            "have a hub with a wall around the bore and its chamfer": wall > held.chamfer_m,
            f"have a hub that stands at least {LEAST_GRIP_M:g} m above the teeth, for the fingers": (
                self.hub_height_m >= self._teeth_top_m() + LEAST_GRIP_M - 1e-6
            ),
            f"weigh at least {MIN_MASS_KG:g} kg": self.mass_kg >= MIN_MASS_KG,
            f"have a clearance from {self.least_clearance_m:g} m to half its bore: set env.parts.clearance_m": (
                0.98 * self.least_clearance_m <= self.clearance_m < self.bore_m / 2
            ),
            "mesh with a face at least 0.002 m wide": self.face_width_m >= 0.002,
            "have a shaft that is taller than the teeth, and than four of its chamfers": (
                self.shaft_height_m > max(self.face_width_m, 4 * self.chamfer_m)
            ),
            "be at most 0.14 m tall together with its shaft": self.shaft_height_m + self.hub_height_m <= 0.14,
        }
        require({f"the held gear, with {held.teeth} teeth, must {rule}": holds for rule, holds in rules.items()})

    def _require_drawable(self) -> None:
        require_sizes(self)
        require(
            {
                "teeth and installed_teeth must be whole numbers from 17 (fewer would undercut) to 200": all(
                    isinstance(count, int) and 17 <= count <= 200 for count in (self.teeth, self.installed_teeth)
                )
            }
        )
        require(
            {
                "the hub must fit the Panda's 80 mm grip: lower module_m or teeth": self.hub_width_m < 0.078,
                f"the gear must weigh at least {MIN_MASS_KG:g} kg: raise module_m, teeth or hub_height_m": (
                    self.mass_kg >= MIN_MASS_KG
                ),
                "bore_m and chamfer_m must leave the hub a face to seat on: lower them, or raise module_m or teeth": (
                    self.bore_m / 2 + self.chamfer_m < self.shoulder_radius_m * math.cos(math.pi / SHOULDER_SIDES)
                ),
                "bore_m must fit inside the installed gear's teeth: lower it, or raise installed_teeth": (
                    self.bore_m / 2 < self.radius(self.installed_teeth, -DEDENDUM)
                ),
                "clearance_m and chamfer_m must leave a shaft": self.clearance_m + 2 * self.chamfer_m
                < self.bore_m / 1.2,
                "clearance_m must be under half of bore_m": self.clearance_m < self.bore_m / 2,
                f"clearance_m must be at least {self.least_clearance_m:g} to be modelled with this bore_m": (
                    self.clearance_m >= self.least_clearance_m
                ),
                "backlash_m must be under half of module_m": self.backlash_m < self.module_m / 2,
                "face_width_m must be at least 0.002, which is how far above the seat the easiest start is": (
                    self.face_width_m >= 0.002
                ),
                "shaft_height_m and hub_height_m must add up to at most 0.14, for the hand to clear the shaft": (
                    self.shaft_height_m + self.hub_height_m <= 0.14
                ),
                "shaft_height_m must exceed face_width_m": self.shaft_height_m > self.face_width_m,
                "chamfer_m must be under a quarter of shaft_height_m and of hub_height_m": (
                    4 * self.chamfer_m < min(self.shaft_height_m, self.hub_height_m)
                ),
                f"hub_height_m must exceed face_width_m by {LEAST_GRIP_M:g}, for the fingers to grip": (
                    self.hub_height_m >= self.face_width_m + LEAST_GRIP_M - 1e-9
                ),
            }
        )

    def radius(self, teeth: int, modules_out: float = 0.0) -> float:
        """The radius at some modules outside a gear's pitch circle."""
        return self.module_m * (teeth / 2 + modules_out)

    @property
    def has_short_hub(self) -> bool:
        """Whether the pads must overhang the top of the hub, to stay clear of the teeth."""
        return self.hub_height_m - HALF_PAD_M < self._teeth_top_m() + FINGERTIP_M - 1e-9

    @property
    def grip_height_m(self) -> float:
        """From the lower face to the TCP."""
        return self._teeth_top_m() + FINGERTIP_M if self.has_short_hub else self.hub_height_m - HALF_PAD_M

    def _teeth_top_m(self) -> float:
        pair = self.pair()
        return max(self.face_width_m, pair.train.gears[pair.held].face_width_m if pair else 0.0)

    @property
    def centre_distance_m(self) -> float:
        if pair := self.pair():
            return pair.centre_distance_m
        return self.radius(self.teeth) + self.radius(self.installed_teeth)

    @property
    def hub_width_m(self) -> float:
        """Across the flats. A generated hub is an octagon whose corners touch the root circle."""
        if pair := self.pair():
            return pair.train.gears[pair.held].hub_diameter_m * math.cos(math.pi / ROUND_HUB_SIDES)
        return 2 * self.radius(self.teeth, -DEDENDUM) * math.cos(math.pi / HUB_SIDES)

    @property
    def axle_height_m(self) -> float:
        """Of the installed gear's axle: as high as the shaft, or flush with the gear if a finger could land on it."""
        clear = self.centre_distance_m - self.bore_m / 2 > self.hub_width_m / 2 + FINGER_REACH_M
        return self.shaft_height_m if clear else self.face_width_m

    @property
    def mass_kg(self) -> float:
        """Of the held gear. Its teeth fill their own gaps, so its face weighs as much as its pitch circle."""
        if pair := self.pair():
            return pair.train.gears[pair.held].mass_kg
        face, bore = disc_area(2 * self.radius(self.teeth)), disc_area(self.bore_m)
        hub = disc_area(self.hub_width_m) * math.tan(math.pi / HUB_SIDES) / (math.pi / HUB_SIDES)
        return STEEL_KG_M3 * ((face - hub) * self.face_width_m + (hub - bore) * self.hub_height_m)

    @property
    def installed_mass_kg(self) -> float:
        """Of the installed gear with its axle."""
        if pair := self.pair():
            return pair.train.gears[pair.installed].mass_kg
        face, axle = disc_area(2 * self.radius(self.installed_teeth)), disc_area(self.bore_m)
        return STEEL_KG_M3 * ((face - axle) * self.face_width_m + axle * self.axle_height_m)

    @property
    def shoulder_radius_m(self) -> float:
        """To the corners of the seat, half way across the hub's wall."""
        return (self.bore_m + self.hub_width_m) / 4

    @property
    def least_clearance_m(self) -> float:
        """The smallest clearance that can be modelled with this bore, rounded up to a micrometre."""
        return shafts.least_clearance(self.bore_m)

    @property
    def shaft_sides(self) -> int:
        return shafts.shaft_sides(self.bore_m, self.clearance_m)

    @property
    def shaft_radius_m(self) -> float:
        """To the shaft's corners."""
        return shafts.shaft_radius(self.bore_m, self.clearance_m)


def _involute(angle: float) -> float:
    return math.tan(angle) - angle


def tooth_half_angle(parts: GearSetCfg, teeth: int, radius: float) -> float:
    """Half the angle that a tooth spans at a radius. Flanks are radial inside the base circle."""
    pitch_radius = parts.radius(teeth)
    base_radius = pitch_radius * math.cos(PRESSURE_ANGLE)
    thickness = (math.pi * parts.module_m - parts.backlash_m) / 2
    roll = math.acos(min(1.0, base_radius / radius))
    return thickness / (2 * pitch_radius) + _involute(PRESSURE_ANGLE) - _involute(roll)


def tooth_solids(parts: GearSetCfg, teeth: int, inner_radius: float) -> list[Solid]:
    """One convex solid a tooth, reaching inwards to ``inner_radius``."""
    flank_start = max(parts.radius(teeth) * math.cos(PRESSURE_ANGLE), parts.radius(teeth, -DEDENDUM))
    radii = [inner_radius, *np.linspace(flank_start, parts.radius(teeth, ADDENDUM), FLANK_POINTS)]
    outline = [(radius, side * tooth_half_angle(parts, teeth, radius)) for radius in radii for side in (-1, 1)]
    return [
        np.array([polar(r, math.tau * k / teeth + angle, z) for r, angle in outline for z in (0, parts.face_width_m)])
        for k in range(teeth)
    ]


def held_gear(parts: GearSetCfg) -> list[Solid]:
    """Teeth around a bored hub.

    Each face of the bore belongs to one solid, and the solids overlap, so the shaft meets no seam. The two on the
    y axis make up the whole of the hub's sides, so that a finger pad touches one solid: contacts set the speed.
    """
    if pair := parts.pair():
        return gear_solids(pair.train.gears[pair.held])
    bore, flat, chamfer, top = parts.bore_m / 2, parts.hub_width_m / 2, parts.chamfer_m, parts.hub_height_m
    corner, mouth = flat * math.tan(math.pi / HUB_SIDES), bore + chamfer

    def slab(outline: list[tuple[float, float]], half_width: float) -> Solid:
        """From the bore's face out to an outline of (x, half-width)."""
        points = [(x, y, z) for x, y in outline for z in (0, top)]
        points += [(mouth, half_width, 0), (bore, half_width, CHAMFER_SLOPE * chamfer), (bore, half_width, top)]
        return np.array([(x, side * y, z) for x, y, z in points for side in (-1, 1)])

    end = slab([(flat, min(mouth, corner))], min(mouth, corner))
    side = slab([(max(corner, mouth), min(flat, flat + corner - mouth)), (flat, corner)], flat - max(0, mouth - corner))
    fillet = slab([(min(flat, 1.5 * mouth), min(mouth / 2, corner))], min(mouth / 2, corner))
    hub = [rotated(solid, k * math.tau / HUB_SIDES) for k, solid in enumerate([end, fillet, side, fillet] * 2)]
    return hub + tooth_solids(parts, parts.teeth, 0.98 * flat)


def installed_gear(parts: GearSetCfg) -> list[Solid]:
    """Teeth around a disc, in one piece with its shaft. It turns on a joint."""
    if pair := parts.pair():
        return pair.installed_solids()
    root = parts.radius(parts.installed_teeth, -DEDENDUM)
    disc = turned([(root, 0), (root, parts.face_width_m)], 16)
    axle = turned([(parts.bore_m / 2, 0), (parts.bore_m / 2, parts.axle_height_m)], 16)
    return [disc, axle, *tooth_solids(parts, parts.installed_teeth, 0.98 * root)]


def base(parts: GearSetCfg) -> list[Solid]:
    """The plate, and the free shaft on its shoulder. The shoulder is the seat; the teeth clear the plate."""
    if pair := parts.pair():
        return pair.base_solids()
    chamfer = (parts.chamfer_m, CHAMFER_SLOPE * parts.chamfer_m)
    shaft = shafts.shaft_solids(parts.bore_m, parts.clearance_m, parts.shaft_height_m, *chamfer)
    shoulder = turned([(parts.shoulder_radius_m, z) for z in (-SHOULDER_HEIGHT_M, 0)], SHOULDER_SIDES)
    reach = parts.radius(max(parts.teeth, parts.installed_teeth), ADDENDUM) + 0.02
    plate = box((-reach, -reach, -SEAT_HEIGHT_M), (parts.centre_distance_m + reach, reach, -SHOULDER_HEIGHT_M))
    return [plate, shoulder, *shaft]
