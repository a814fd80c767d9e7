"""The start of an assembly: three gears on the tray, and an open hand above it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar

import torch
from isaaclab.managers import EventTermCfg
from isaaclab.utils.math import quat_apply

from assembly_lab.compat.body_properties import BodyProperties
from assembly_lab.mdp.starts import Ranges, put, yaw_pose
from assembly_lab.mdp.uncertainty import ARM_ERRORS, POSE_ERRORS, SENSOR_ERRORS, UncertainStart
from assembly_lab.parts import tray
from assembly_lab.tasks.gear_train.layout import BASE_STRAY_M, BASE_TURN_RAD, GEARS, MIDDLE, layout_of, of_gear

if TYPE_CHECKING:
    from assembly_lab.tasks.gear_train.state import TrainEnv


def _each_gear(**ranges: tuple[float, float]) -> Ranges:
    return {f"{gear}_{name}": bounds for gear in GEARS for name, bounds in ranges.items()}


STARTS = {
    "fixture_x_m": (-0.04, 0.04),
    "fixture_y_m": (-0.02, 0.02),
    "fixture_yaw_rad": (-0.262, 0.262),
    "tray_order": (0.0, 6.0),
    **_each_gear(x_m=(-0.01, 0.01), y_m=(-0.02, 0.02), yaw_rad=(-math.pi, math.pi)),
    "hand_x_m": (-0.05, 0.05),
    "hand_y_m": (-0.05, 0.05),
    "height_m": (0.025, 0.045),
    "yaw_rad": (-0.3, 0.3),
    "moves_done": (0.0, 0.0),
}
"""The whole part of ``tray_order`` chooses among the six orders of the gears along the tray.

That of ``moves_done`` starts later in the job: each gear takes two moves, to over its shaft and then onto it.
"""
RANDOMISATION = {
    "friction": (0.4, 0.8),
    "mass_scale": (0.9, 1.1),
    **POSE_ERRORS,
    **_each_gear(error_x_m=(-0.0015, 0.0015), error_y_m=(-0.0015, 0.0015)),
    "tray_error_z_m": (-0.001, 0.001),
    **ARM_ERRORS,
    **SENSOR_ERRORS,
}
MOVES = 2 * len(GEARS)
CARRIED_SHARE = 0.3
"""A start with a gear in the hand has the hand this much nearer to the shaft than it would be to the tray."""


def by_gear(values: dict[str, torch.Tensor], *names: str) -> torch.Tensor:
    """Each gear's variables of these names, shape (n, 3, len(names))."""
    return torch.stack([torch.stack([values[f"{gear}_{name}"] for name in names], dim=1) for gear in GEARS], dim=1)


def tray_errors(values: dict[str, torch.Tensor]) -> torch.Tensor:
    """The error in the observed offset from each gear on the tray to the hand (m), shape (n, 3, 3)."""
    height = values["tray_error_z_m"][:, None, None].expand(-1, len(GEARS), 1)
    return torch.cat([by_gear(values, "error_x_m", "error_y_m"), height], dim=2)


def head_start(values: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """How many gears are seated at the start, and whether the next one is in the hand."""
    moves = values["moves_done"].long().clamp(max=MOVES - 1)
    return moves // 2, moves % 2 == 1


class TrainStart(UncertainStart):
    """Places the base, the tray, the gears and the arm."""

    limits: ClassVar[Ranges] = UncertainStart.limits | {
        "fixture_y_m": (-0.1, BASE_STRAY_M),
        "fixture_yaw_rad": (-BASE_TURN_RAD, BASE_TURN_RAD),
        "tray_order": (0.0, 6.0),
        "moves_done": (0.0, MOVES),
        "height_m": (0.001, 0.1),
        "mass_scale": (0.01, 100.0),
        **_each_gear(x_m=(-tray.STRAY_M[0], tray.STRAY_M[0]), y_m=(-tray.STRAY_M[1], tray.STRAY_M[1])),
    }

    def __init__(self, cfg: EventTermCfg, env: TrainEnv) -> None:
        super().__init__(cfg, env)
        self._layout = layout_of(env)
        self._properties = [BodyProperties(env, env.scene[name]) for name in GEARS]
        self._thirds = torch.tensor(
            [[-1, 0, 1], [-1, 1, 0], [0, -1, 1], [0, 1, -1], [1, -1, 0], [1, 0, -1]], device=self.device
        )

    def place(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor]) -> None:
        env: TrainEnv = self._env
        layout, zero = self._layout, torch.zeros_like(values["yaw_rad"])
        self.vary_arm(env_ids, values)
        put(env, "tray", env_ids, yaw_pose(layout.tray.expand(len(env_ids), 3), zero))
        seats = self._place_base(env_ids, values)

        seated, carrying = head_start(values)
        gear = layout.order[seated]
        away = torch.stack([values["hand_x_m"], values["hand_y_m"], zero], dim=1)
        face = torch.where(carrying[:, None], of_gear(seats, gear) + CARRIED_SHARE * away, layout.tray + away)
        face[:, 2] = layout.middle_seat[2].maximum(layout.tray[2]) + layout.tallest_m + values["height_m"]

        places = layout.tray + torch.nn.functional.pad(by_gear(values, "x_m", "y_m"), (0, 1))
        places[..., 0] += layout.tray_pitch_m * self._thirds[values["tray_order"].long().clamp(max=5)]
        turns = layout.order.argsort()
        places = torch.where((turns < seated[:, None])[..., None], seats, places)
        in_hand = face[:, None] + self._grip_errors(values)
        places = torch.where(((turns == seated[:, None]) & carrying[:, None])[..., None], in_hand, places)
        for index, (name, properties) in enumerate(zip(GEARS, self._properties, strict=True)):
            properties.set(env_ids, layout.mass_kg[index] * values["mass_scale"], values["friction"])
            put(env, name, env_ids, yaw_pose(places[:, index], values[f"{name}_yaw_rad"]), movable=True)

        hand = torch.stack([face[:, 0], face[:, 1], face[:, 2] + layout.grip_m[gear], values["yaw_rad"]], dim=1)
        width = torch.where(carrying, layout.hub_m[gear], layout.open_width_m)
        env.arm.place(env.scene["robot"], env_ids, hand, width[:, None].repeat(1, 2) / 2)
        env.placed(env_ids)

    def _place_base(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor]) -> torch.Tensor:
        """Returns the seats in the env's frame, shape (n, 3, 3)."""
        layout, x, y = self._layout, values["fixture_x_m"], values["fixture_y_m"]
        middle = layout.middle_seat + torch.stack([x, y, torch.zeros_like(x)], dim=1)
        pose = yaw_pose(middle, layout.base_yaw_rad + values["fixture_yaw_rad"])
        shafts = quat_apply(pose[:, None, 3:].expand(-1, len(GEARS), -1), layout.shafts.expand(len(x), -1, -1))
        pose[:, :3] -= shafts[:, MIDDLE]
        put(self._env, "base", env_ids, pose)
        return pose[:, None, :3] + shafts

    def _grip_errors(self, values: dict[str, torch.Tensor]) -> torch.Tensor:
        """Where a pick would leave each gear: the fingers centre it between them, and correct nothing else."""
        errors, yaw = tray_errors(values), values["yaw_rad"][:, None]
        return torch.stack([errors[..., 0] * yaw.cos(), errors[..., 0] * yaw.sin(), errors[..., 2]], dim=2)
