"""The start of a gear episode: the gear is already in the hand, somewhere above the fixture."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import torch
from isaaclab.managers import EventTermCfg

from assembly_lab.compat.body_properties import BodyProperties
from assembly_lab.mdp.starts import StartTerm, put, yaw_pose
from assembly_lab.parts.gears import SEAT_HEIGHT_M, GearSetCfg
from assembly_lab.tasks.gear.state import mesh_error

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

SEAT = (0.5, 0.0, SEAT_HEIGHT_M)
"""The nominal place of the seat in the robot's frame (m)."""

# Offsets, height and yaw are those of Isaac Lab's Factory gear task. The height is above the shaft's tip.
STARTS = {
    "fixture_x_m": (-0.05, 0.05),
    "fixture_y_m": (-0.05, 0.05),
    "fixture_yaw_rad": (-0.262, 0.262),
    "offset_x_m": (-0.02, 0.02),
    "offset_y_m": (-0.02, 0.02),
    "height_m": (0.025, 0.045),
    "yaw_rad": (-math.pi / 4, math.pi / 4),
    "installed_phase_rad": (-math.pi, math.pi),
    "grasp_x_m": (-0.003, 0.003),
    "grasp_z_m": (-0.002, 0.002),
}
RANDOMISATION = {
    "friction": (0.4, 0.8),
    "mass_kg": (0.18, 0.26),  # for the default gear, which weighs 0.23 in solid steel
}
EASIEST_HEIGHT_M = 0.002


def grip_height(parts: GearSetCfg) -> float:
    """The TCP's nominal height above the gear's lower face."""
    return parts.grip_height_m


class GearStart(StartTerm):
    """Places the fixture, then the arm with the gear between its fingers."""

    def __init__(self, cfg: EventTermCfg, env: GearEnv) -> None:
        super().__init__(cfg, env)
        self._properties = BodyProperties(env, env.scene["gear"])
        self._seat = torch.tensor(SEAT, device=self.device)

    def place(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor]) -> None:
        parts: GearSetCfg = self._env.cfg.parts
        self._properties.set(env_ids, values["mass_kg"], values["friction"])
        zero = torch.zeros_like(values["yaw_rad"])
        seat = self._seat + torch.stack([values["fixture_x_m"], values["fixture_y_m"], zero], dim=1)

        # An easier start is lower, and only as far off the shaft and out of phase as its height leaves room for.
        full_height = parts.shaft_height_m + values["height_m"]
        height = torch.lerp(zero + EASIEST_HEIGHT_M, full_height, self.difficulty[env_ids] ** 1.5)
        off_shaft = ((height - parts.shaft_height_m) / values["height_m"].clamp(min=1e-6)).clamp(0, 1)
        off_phase = ((height - parts.face_width_m) / (parts.shaft_height_m - parts.face_width_m)).clamp(0, 1)
        error = mesh_error(parts, values["yaw_rad"] - values["fixture_yaw_rad"], values["installed_phase_rad"])
        yaw = values["yaw_rad"] - (1 - off_phase) * error
        gear = seat + torch.stack([off_shaft * values["offset_x_m"], off_shaft * values["offset_y_m"], height], dim=1)

        along, up = values["grasp_x_m"], grip_height(parts) + values["grasp_z_m"]
        tcp = gear + torch.stack([along * yaw.cos(), along * yaw.sin(), up], dim=1)
        fixture = self.fixture_pose(env_ids, values, seat)
        for name in ("base", "installed"):
            put(self._env, name, env_ids, fixture)
        phase = values["installed_phase_rad"][:, None].contiguous()
        self._env.scene["installed"].write_joint_state_to_sim_index(position=phase, velocity=0 * phase, env_ids=env_ids)
        put(self._env, "gear", env_ids, yaw_pose(gear, yaw), movable=True)
        self._grip(env_ids, torch.cat([tcp, yaw[:, None]], dim=1))
        self._env.placed(env_ids)

    def fixture_pose(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor], seat: torch.Tensor) -> torch.Tensor:
        """The fixture's pose, shape (n, 7), given the seat's position in the env's frame."""
        return yaw_pose(seat, values["fixture_yaw_rad"])

    def _grip(self, env_ids: torch.Tensor, hand: torch.Tensor) -> None:
        """Start the fingers on the hub's flats, and squeeze them."""
        env: GearEnv = self._env
        robot, gripper, width = env.scene["robot"], env.arm.gripper, env.cfg.parts.hub_width_m
        env.arm.place(robot, env_ids, hand, gripper.fingers_at(width, env_ids))
        gripper.squeeze(robot, env_ids, width, env.cfg.grip_force_n)
