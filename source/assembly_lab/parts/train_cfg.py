"""The config of a three-gear train: NIST's dimensions by default."""

from __future__ import annotations

import itertools
import math

import numpy as np
from isaaclab.utils import configclass

from assembly_lab.parts import gears
from assembly_lab.parts.checks import require, require_sizes
from assembly_lab.parts.shafts import BORE_SIDES, least_clearance
from assembly_lab.parts.solids import STEEL_KG_M3, disc_area
from assembly_lab.parts.source import Source
from assembly_lab.parts.source_cfg import SourcedCfg, micrometres
from assembly_lab.parts.train import LEAST_GRIP_M, Gear, Shaft, Train

GEARS = 3
PLATE_THICKNESS_M = 0.005
PLATE_MARGIN_M = 0.0065
WIDEST_HUB_M = 0.068
"""The Panda's 80 mm, less the room that the fingers need around a hub whose place is only estimated."""
WIDEST_GEAR_M, BASE_REACH_M = 0.13, 0.2
"""With more, the tray or the base would leave the table and the arm's workspace."""
HEAVIEST_KG = 1.5
"""Half of what the friction of the grip can lift."""


@configclass
class GearTrainCfg(SourcedCfg):
    """Three gears in a row, and their base. The middle one meshes with both of the others.

    No property may raise on bad dimensions: Isaac Lab reads them all whenever it builds or copies a config.
    """

    module_m: float = 0.001
    teeth: tuple[int, ...] = (60, 40, 20)
    hub_diameters_m: tuple[float, ...] = (0.035, 0.030, 0.016)
    face_width_m: float = 0.010
    bore_m: float = 0.010
    height_m: float = 0.020
    """Of each gear with its hub."""
    shaft_height_m: float = 0.020
    backlash_m: float = 0.0003
    """Along the pitch circle, at the standard centre distance."""
    chamfer_m: float = 0.0005
    """Radial, on the shafts' tips and the bores' mouths. The teeth have square ends."""

    def train(self) -> Train:
        """The parts, or an ``InputError`` if no arm could assemble them."""
        train = self.measured_train() or self._generated()
        _require_assemblable(train)
        return train

    def validate_config(self) -> None:
        self.load_source()
        self.train()

    def measured_fields(self, source: Source) -> dict[str, object]:
        """Where the gears differ, the least of their values."""
        train = source.train
        lengths = {
            "module_m": (gear.module_m for gear in train.gears),
            "face_width_m": (gear.face_width_m for gear in train.gears),
            "bore_m": (gear.bore_m for gear in train.gears),
            "height_m": (gear.height_m for gear in train.gears),
            "shaft_height_m": (shaft.height_m for shaft in train.shafts),
            "clearance_m": map(train.clearance_m, range(len(train.gears))),
            "backlash_m": source.backlash_m,
            "chamfer_m": (shaft.chamfer_m for shaft in train.shafts),
        }
        return {
            "teeth": tuple(gear.teeth for gear in train.gears),
            "hub_diameters_m": tuple(micrometres(gear.hub_diameter_m) for gear in train.gears),
            **{name: micrometres(min(values, default=0.0)) for name, values in lengths.items()},
        }

    def _generated(self) -> Train:
        self._require_drawable()
        built = tuple(map(self._gear, self.teeth, self.hub_diameters_m))
        steps = [first.pitch_radius_m + second.pitch_radius_m for first, second in itertools.pairwise(built)]
        places = [-steps[0], 0.0, steps[1]]
        tip = (self.chamfer_m, gears.CHAMFER_SLOPE * self.chamfer_m)
        shafts = tuple(Shaft(x, 0.0, self.bore_m - self.clearance_m, self.shaft_height_m, *tip) for x in places)
        reach = [gear.tip_radius_m + PLATE_MARGIN_M for gear in built]
        low = (places[0] - reach[0], -max(reach), -PLATE_THICKNESS_M)
        return Train(built, shafts, low, (places[-1] + reach[-1], max(reach), 0.0))

    def _gear(self, teeth: int, hub_m: float) -> Gear:
        form = gears.GearSetCfg()
        form.module_m, form.backlash_m = self.module_m, self.backlash_m
        root, pitch, tip = (form.radius(teeth, out) for out in (-gears.DEDENDUM, 0.0, gears.ADDENDUM))
        flank = np.linspace(max(pitch * math.cos(gears.PRESSURE_ANGLE), root), tip, gears.FLANK_POINTS).tolist()
        hub, face = disc_area(hub_m), disc_area(2 * pitch)
        volume = (face - hub) * self.face_width_m + (hub - disc_area(self.bore_m)) * self.height_m
        return Gear(
            teeth=teeth,
            module_m=self.module_m,
            face_width_m=self.face_width_m,
            bore_m=self.bore_m,
            hub_diameter_m=hub_m,
            height_m=self.height_m,
            chamfer_m=self.chamfer_m,
            chamfer_length_m=gears.CHAMFER_SLOPE * self.chamfer_m,
            mass_kg=STEEL_KG_M3 * volume,
            tooth=tuple((radius, gears.tooth_half_angle(form, teeth, radius)) for radius in sorted({root, *flank})),
        )

    def _require_drawable(self) -> None:
        require_sizes(self)
        require(
            {
                "teeth must be three whole numbers from 17 (fewer would undercut) to 200": _three(self.teeth)
                and all(isinstance(count, int) and 17 <= count <= 200 for count in self.teeth),
                "hub_diameters_m must be three lengths": _three(self.hub_diameters_m),
                "backlash_m must be under half of module_m": self.backlash_m < self.module_m / 2,
                "module_m must be at most 0.01": self.module_m <= 0.01,
            }
        )


def _three(values: object) -> bool:
    return isinstance(values, tuple | list) and len(values) == GEARS


def _require_assemblable(train: Train) -> None:
    require({f"the train must have {GEARS} gears, and has {len(train.gears)}": len(train.gears) == GEARS})
    middle, widest_face = train.shafts[1], max(gear.face_width_m for gear in train.gears)
    xs, ys, _ = zip(train.plate_low, train.plate_high, strict=True)
    reach = max(math.hypot(x - middle.x_m, y - middle.y_m) for x in xs for y in ys)
    require({f"the plate must reach at most {BASE_REACH_M:g} m from the middle shaft": reach <= BASE_REACH_M})
    for index, (gear, shaft) in enumerate(zip(train.gears, train.shafts, strict=True)):
        clearance, least = train.clearance_m(index), least_clearance(gear.bore_m)
        wall = gear.hub_diameter_m / 2 * math.cos(math.pi / BORE_SIDES) - gear.bore_m / 2
        rules = {
            f"have a hub of at most {WIDEST_HUB_M:g} m, to fit the grip": gear.hub_diameter_m <= WIDEST_HUB_M,
            "have a hub that is inside its root circle": gear.hub_diameter_m / 2 <= 1.001 * gear.root_radius_m,
            "have a hub with a wall around the bore and its chamfer": wall > gear.chamfer_m,
            f"have a hub that stands at least {LEAST_GRIP_M:g} m above every gear's teeth, for the fingers": (
                gear.height_m - widest_face >= LEAST_GRIP_M - 1e-9
            ),
            "have a face at least 0.003 m wide": gear.face_width_m >= 0.003,
            f"be at most {WIDEST_GEAR_M:g} m across": 2 * gear.tip_radius_m <= WIDEST_GEAR_M,
            f"weigh at least {gears.MIN_MASS_KG:g} kg": gear.mass_kg >= gears.MIN_MASS_KG,
            f"weigh at most {HEAVIEST_KG:g} kg": gear.mass_kg <= HEAVIEST_KG,
            f"have a clearance of at least {least:g} m, to be modelled with its bore: set env.parts.clearance_m": (
                clearance >= 0.98 * least
            ),
            "have a clearance and a chamfer that leave a shaft": clearance + 2 * shaft.chamfer_m < gear.bore_m / 2,
            "have a shaft that is taller than the teeth, and than four of its chamfers": (
                shaft.height_m > max(4 * shaft.chamfer_m, widest_face)
            ),
            "be at most 0.06 m tall, as must its shaft": max(gear.height_m, shaft.height_m) <= 0.06,
        }
        require({f"the gear with {gear.teeth} teeth must {rule}": holds for rule, holds in rules.items()})
