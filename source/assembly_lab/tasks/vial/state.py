"""Where the vial is, relative to the hand and the rack."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import matrix_from_quat

from assembly_lab.envs.state import BodyState, OnePartState
from assembly_lab.parts.vials import VialSetCfg
from assembly_lab.tasks.vial.mdp import stages

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.robots.arm import CylindricalArm
    from assembly_lab.tasks.vial.env_cfg import VialEnvCfg

    class VialEnv(AssemblyEnv):
        """For annotations: the env of a vial task."""

        cfg: VialEnvCfg
        arm: CylindricalArm
        state: VialState


HOLDING_N = 0.5


class VialState(OnePartState):
    """Positions are in the env's frame."""

    def __init__(self, env: VialEnv, bodies: dict[str, BodyState]) -> None:
        super().__init__(env, bodies)
        parts: VialSetCfg = env.cfg.parts
        self.parts = parts
        origins = env.scene.env_origins
        self.centre = self.pose[:, :3] - origins
        self.bottom = self.centre - self.axis * parts.length_m / 2

        self.hand = env.action_manager.get_term("arm").hand()
        """Azimuth, radius, height, pitch, roll and the jaw's angle."""
        self.jaw = self.hand[:, 5]
        self.gripper = env.arm.gripper
        hand = env.hand.link_pose()
        self.hand_axes = matrix_from_quat(hand[:, 3:])
        """Columns: from the fixed jaw to the moving one, along a held vial, and from the fingers to the wrist."""
        across, _, back = self.hand_axes.unbind(dim=2)
        pinch = hand[:, :3] - origins + across * (self.gripper.fixed_face_x_m + parts.body_m / 2)
        pinch = pinch + back * env.arm.tcp_offset_m
        self.to_grip = self.bottom + self.axis * parts.grip_m - pinch
        """From where the fingers would hold the vial's axis to the place to hold it (m)."""

        self.jaw_forces = self.contact_forces("grip_contact").norm(dim=3)
        """Of the fixed and the moving jaw on the vial (N), shape (num_envs, ticks, 2)."""
        self.held = self.jaw_forces.mean(dim=1).amin(dim=1) > HOLDING_N

        rack = env.pose("rack")
        self._rack_axes = matrix_from_quat(rack[:, 3:])
        self._in_rack = ((self.bottom + origins - rack[:, :3])[:, None] @ self._rack_axes)[:, 0]
        off_centre = self._in_rack[:, :2].abs() - parts.pitch_m / 2
        self.lateral = off_centre.norm(dim=1)
        """From the vial's bottom to the axis of the nearest opening (m)."""
        self.above_floor = self._in_rack[:, 2] - parts.floor_m - self.axis[:, :2].norm(dim=1) * parts.body_m / 2
        """Of the lowest point of the vial's bottom (m)."""
        over_opening = off_centre.abs().amax(dim=1) < parts.opening_m / 2 - parts.body_m / 4
        self.in_opening = over_opening & (self._in_rack[:, 2] < parts.rim_m) & (self.axis[:, 2] > 0.5)

    @cached_property
    def to_opening(self) -> torch.Tensor:
        """From the vial's bottom to the floor of the opening nearest to the arm and to the vial's start (m)."""
        x, y, z = self._in_rack.unbind(dim=1)
        parts = self.parts
        local = torch.stack([-parts.pitch_m / 2 - x, -parts.pitch_m / 2 - y, parts.floor_m - z], dim=1)
        return (self._rack_axes @ local[:, :, None])[:, :, 0]

    def in_arm_plane(self, vector: torch.Tensor) -> torch.Tensor:
        """A vector's parts to the arm's left, outwards and up: the directions of the first three actions."""
        cos, sin = self.hand[:, 0].cos(), self.hand[:, 0].sin()
        x, y, z = vector.unbind(dim=1)
        return torch.stack([cos * y - sin * x, cos * x + sin * y, z], dim=1)

    @cached_property
    def progress(self) -> dict[str, torch.Tensor]:
        return stages.progress(self)
