"""Where the held gear is, relative to where it should be."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import matrix_from_quat, wrap_to_pi

from assembly_lab.envs.state import BodyState, OnePartState
from assembly_lab.parts.gears import PRESSURE_ANGLE, GearSetCfg
from assembly_lab.quantities import NO_FRAME, Quantity
from assembly_lab.tasks.gear.mdp import stages

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.robots.arm import CartesianArm
    from assembly_lab.tasks.gear.env_cfg import GearEnvCfg

    class GearEnv(AssemblyEnv):
        """For annotations: the env of a gear task."""

        cfg: GearEnvCfg
        arm: CartesianArm
        state: GearState


INSTALLED_ANGLE = Quantity(
    "installed_angle", "rad", NO_FRAME, "The installed gear's true angle on its axle.", measurable=False
)


def mesh_error(parts: GearSetCfg, held: torch.Tensor, installed: torch.Tensor) -> torch.Tensor:
    """How far the held gear is turned past the nearest angle at which it meshes (rad), within half a tooth.

    Both angles are in the fixture's frame. At the contact, a tooth of one must face a gap of the other.
    """
    return wrap_to_pi(parts.teeth * held + parts.installed_teeth * (installed - math.pi) - math.pi) / parts.teeth


def _levelling(quaternion: torch.Tensor) -> torch.Tensor:
    """The least rotation, shape (n, 3, 3), that sets a tilted frame's z upright."""
    x, y, z, w = quaternion.unbind(dim=1)
    return matrix_from_quat(torch.stack([y * z - x * w, -y * w - x * z, torch.zeros_like(z), z * z + w * w], dim=1))


class GearState(OnePartState):
    """The held gear against its seat and its partner."""

    def __init__(self, env: GearEnv, bodies: dict[str, BodyState]) -> None:
        super().__init__(env, bodies)
        self.parts: GearSetCfg = env.cfg.parts
        seat = env.pose("installed")
        level = _levelling(seat[:, 3:])
        self.offset = (level @ (self.pose[:, :3] - seat[:, :3])[:, :, None])[:, :, 0]
        """From the seat to the centre of the gear's lower face (m), in the world's axes as tilted with the fixture."""
        self.lateral = self.offset[:, :2].norm(dim=1)
        self.height = self.offset[:, 2]

        rotation = level @ self.rotation
        self.tilt = torch.atan2(rotation[:, :2, 2].norm(dim=1), rotation[:, 2, 2])
        """Between the gear's axis and the shaft's (rad)."""
        yaw = torch.atan2(rotation[:, 1, 0], rotation[:, 0, 0]) - 2 * torch.atan2(seat[:, 5], seat[:, 6])
        angle = INSTALLED_ANGLE.read(lambda: env.scene["installed"].data.joint_pos.torch)
        self.mesh_error = mesh_error(self.parts, yaw, angle[:, 0])

    @cached_property
    def on_shaft(self) -> torch.Tensor:
        """The shaft is inside the bore. Past half the bore's radius, it would be inside the hub's wall."""
        return (self.lateral < self.parts.bore_m / 4) & (self.height < self.parts.shaft_height_m - self.parts.chamfer_m)

    @cached_property
    def meshed(self) -> torch.Tensor:
        """On the shaft, with a tenth of the face or more in the installed gear's gaps, within the teeth's play."""
        parts = self.parts
        play = parts.backlash_m / 2 + parts.clearance_m / 2 / math.cos(PRESSURE_ANGLE)
        in_gaps = self.mesh_error.abs() * parts.radius(parts.teeth) < 1.5 * play
        return self.on_shaft & in_gaps & (self.height < 0.9 * parts.face_width_m)

    @cached_property
    def grip_offset(self) -> torch.Tensor:
        """From the TCP to the centre of the gear's lower face (m)."""
        tcp = self._env.hand.tcp_pose()[:, :3] + self._env.scene.env_origins
        return self.pose[:, :3] - tcp

    @cached_property
    def progress(self) -> dict[str, torch.Tensor]:
        return stages.progress(self)
