"""The train's dimensions as tensors, and where its base and tray stand. Lengths are in metres."""

from __future__ import annotations

import math
import weakref
from typing import TYPE_CHECKING

import torch

from assembly_lab.parts import tray
from assembly_lab.parts.train import TOOTH_LIFT_M, Train

if TYPE_CHECKING:
    from assembly_lab.tasks.gear_train.state import TrainEnv

GEARS = ("gear1", "gear2", "gear3")
"""The scene's names, along the train. Tensors with an entry for each gear have this order."""
MIDDLE = 1
ORDER = (0, 2, MIDDLE)
"""The gears in the order of assembly. The last must mesh with both of the others at once."""

REACH_M = 0.5
"""From the robot's base to the middle shaft and to the middle of the tray, along x."""
BASE_STRAY_M, BASE_TURN_RAD = 0.03, 0.4
"""How far the base can be moved towards the tray, and turned, and not touch it."""
FINGERTIP_GAP_M = 0.0025
"""From the teeth up to the fingertips in a perfect grip."""
DEEPEST_GRIP_M = 0.016
FINGER_ROOM_M = 0.006
"""Between each open finger and the widest hub."""


class Layout:
    """What a cell knows from the drawings."""

    def __init__(self, train: Train, pad_reach_m: float, device: str) -> None:
        def tensor(values: object) -> torch.Tensor:
            return torch.tensor(values, device=device)

        gears, shafts = train.gears, train.shafts
        self.order = tensor(ORDER)
        self.module_m = gears[MIDDLE].module_m
        self.teeth = tensor([float(gear.teeth) for gear in gears])
        self.bore_m = tensor([gear.bore_m for gear in gears])
        self.hub_m = tensor([gear.hub_diameter_m for gear in gears])
        self.face_m = tensor([gear.face_width_m for gear in gears])
        self.tip_radius_m = tensor([gear.tip_radius_m for gear in gears])
        self.mass_kg = tensor([gear.mass_kg for gear in gears])
        self.clearance_m = tensor([train.clearance_m(index) for index in range(len(gears))])
        self.shaft_m = tensor([shaft.height_m for shaft in shafts])
        self.entered_m = tensor([shaft.height_m - shaft.chamfer_length_m / 2 for shaft in shafts])
        """A gear that is lower than this over its shaft has the shaft in its bore."""
        self.shafts = tensor([[shaft.x_m, shaft.y_m, 0.0] for shaft in shafts])
        """The seats in the base's frame, shape (3, 3)."""

        self.teeth_top_m = max(gears[0].face_width_m, gears[2].face_width_m) - TOOTH_LIFT_M
        """The height of the middle gear when it rests on the others' teeth."""
        self.tallest_m = max(*(gear.height_m for gear in gears), *(shaft.height_m for shaft in shafts))
        over_teeth = max(gear.face_width_m for gear in gears) + FINGERTIP_GAP_M
        self.fingertip_m = tensor([max(over_teeth, gear.height_m - DEEPEST_GRIP_M) for gear in gears])
        self.grip_m = self.fingertip_m + pad_reach_m
        """The heights of the fingertips and of the TCP above a gear's lower face, in a perfect grip."""
        self.open_width_m = max(gear.hub_diameter_m for gear in gears) + 2 * FINGER_ROOM_M

        self.base_yaw_rad = -math.atan2(shafts[2].y_m - shafts[0].y_m, shafts[2].x_m - shafts[0].x_m)
        """Turns the base so that the train lies along x, and the fingers open across it."""
        half_gap = (self._base_reach(train) + BASE_STRAY_M + tray.half_size(train)[1] + tray.RIM_M) / 2
        self.middle_seat = tensor([REACH_M, -half_gap, -train.plate_low[2]])
        self.tray = tensor([REACH_M, half_gap, tray.THICKNESS_M])
        """With :attr:`middle_seat`, their nominal places in the env's frame."""
        self.tray_pitch_m = tray.pitch(train)

    def _base_reach(self, train: Train) -> float:
        """How far the plate and its gears can reach along y from the middle shaft."""
        middle = train.shafts[MIDDLE]
        xs, ys, _ = zip(train.plate_low, train.plate_high, strict=True)
        discs = [(x, y, 0.0) for x in xs for y in ys]
        discs += [(s.x_m, s.y_m, gear.tip_radius_m) for s, gear in zip(train.shafts, train.gears, strict=True)]
        turns = [self.base_yaw_rad + BASE_TURN_RAD * share / 4 for share in range(-4, 5)]
        return max(
            (x - middle.x_m) * math.sin(turn) + (y - middle.y_m) * math.cos(turn) + radius
            for x, y, radius in discs
            for turn in turns
        )


_LAYOUTS: weakref.WeakKeyDictionary[TrainEnv, Layout] = weakref.WeakKeyDictionary()


def layout_of(env: TrainEnv) -> Layout:
    """The env's layout, which is worked out once."""
    if env not in _LAYOUTS:
        _LAYOUTS[env] = Layout(env.cfg.parts.train(), env.arm.gripper.pad_reach_m, env.device)
    return _LAYOUTS[env]


def of_gear(values: torch.Tensor, gear: torch.Tensor) -> torch.Tensor:
    """From values of shape (num_envs, 3, ...), those of one gear in each env."""
    return values[torch.arange(len(gear), device=gear.device), gear]
