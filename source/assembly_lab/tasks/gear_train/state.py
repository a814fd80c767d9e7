"""Where the three gears are, relative to where they should be."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import quat_apply, wrap_to_pi

from assembly_lab.envs.state import PART_CONTACT, BodyState, TaskState
from assembly_lab.tasks.gear_train.layout import GEARS, layout_of
from assembly_lab.tasks.gear_train.mdp import stages

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.robots.arm import CartesianArm
    from assembly_lab.tasks.gear_train.env_cfg import GearTrainEnvCfg

    class TrainEnv(AssemblyEnv):
        """For annotations: the env of the gear train task."""

        cfg: GearTrainEnvCfg
        arm: CartesianArm
        state: TrainState


FINGER_CONTACT = "finger_contact"
"""The scene's name for the sensor of the fingers' contacts with the base, the tray and the table."""
GRIPPING_N = 1.0
DOWN_M = 0.001
"""A gear this near to its seat counts as down for the stages. Success has its own, closer limit."""
IN_GAPS = 0.3
"""Teeth that are further out of phase than this share of their pitch have passed through each other."""


def seats(env: TrainEnv) -> torch.Tensor:
    """Where each gear's frame comes to rest (m), in the world, shape (num_envs, 3, 3)."""
    base = env.scene["base"].data.root_link_pose_w.torch[:, None].expand(-1, len(GEARS), -1)
    return base[..., :3] + quat_apply(base[..., 3:], layout_of(env).shafts.expand(env.num_envs, -1, -1))


class TrainState(TaskState):
    """A field has the shape (num_envs, 3), by gear, or (num_envs, 2), by pair of neighbours, unless it says not."""

    def __init__(self, env: TrainEnv, bodies: dict[str, BodyState]) -> None:
        super().__init__(env, bodies)
        self.layout = layout = layout_of(env)
        gears = [bodies[name] for name in GEARS]
        self.position = torch.stack([gear.pose[:, :3] for gear in gears], dim=1)
        self.offset = self.position - seats(env)
        """From each gear's own seat to the centre of its lower face (m), shape (num_envs, 3, 3)."""
        self.lateral, self.height = self.offset[..., :2].norm(dim=2), self.offset[..., 2]
        rotation = torch.stack([gear.rotation for gear in gears], dim=1)
        self.tilt = torch.atan2(rotation[..., :2, 2].norm(dim=2), rotation[..., 2, 2])
        self.yaw = torch.atan2(rotation[..., 1, 0], rotation[..., 0, 0])
        self.velocity = torch.stack([gear.velocity for gear in gears], dim=1)
        self.on_shaft = (self.lateral < layout.bore_m / 4) & (self.height < layout.entered_m)
        """Its own shaft is inside its bore."""
        self.down = self.on_shaft & (self.height < DOWN_M)

    def loads(self) -> torch.Tensor:
        """On each gear from all but the fingers, from the hand on each gear, and on each finger from the fixture.

        The two fingers' forces on a gear add as vectors, so the grip cancels, and a push or a knock does not.
        """
        on_gears, on_fingers = self._forces(PART_CONTACT), self._forces(FINGER_CONTACT)
        from_rest = on_gears[..., :-2, :].norm(dim=-1).sum(dim=-1)
        from_hand = on_gears[..., -2:, :].sum(dim=-2).norm(dim=-1)
        return torch.cat([from_rest, from_hand, on_fingers.norm(dim=-1).sum(dim=-1)], dim=2).flatten(1)

    @cached_property
    def held(self) -> torch.Tensor:
        """Both fingers pressed on it, on average over the last control step."""
        return self._from_fingers.mean(dim=1).amin(dim=2) > GRIPPING_N

    @cached_property
    def touched(self) -> torch.Tensor:
        """A finger touched it at some tick of the last control step."""
        return self._from_fingers.amax(dim=(1, 3)) > 0

    @cached_property
    def fingers_free(self) -> torch.Tensor:
        """The fingers touched nothing at any tick of the last control step, shape (num_envs,)."""
        return ~self.touched.any(dim=1) & (self._forces(FINGER_CONTACT) == 0).flatten(1).all(dim=1)

    @cached_property
    def mesh_error(self) -> torch.Tensor:
        """How far each pair's teeth are from facing each other's gaps (m, along the pitch circle)."""
        teeth, between = self.layout.teeth, self.position.diff(dim=1)
        line = torch.atan2(between[..., 1], between[..., 0])
        phase = teeth[:-1] * (self.yaw[:, :-1] - line) + teeth[1:] * (self.yaw[:, 1:] - line - math.pi) - math.pi
        return wrap_to_pi(phase) * self.layout.module_m / 2

    @cached_property
    def engagement(self) -> torch.Tensor:
        """The height over which each pair's faces overlap (m)."""
        top = self.height + self.layout.face_m
        return torch.minimum(top[:, :-1], top[:, 1:]) - torch.maximum(self.height[:, :-1], self.height[:, 1:])

    @cached_property
    def meshed(self) -> torch.Tensor:
        """Both are on their shafts, with a fifth of the face or more in each other's gaps."""
        layout = self.layout
        within_reach = (
            self.position.diff(dim=1)[..., :2].norm(dim=2) < layout.tip_radius_m[:-1] + layout.tip_radius_m[1:]
        )
        in_gaps = within_reach & (self.mesh_error.abs() < IN_GAPS * math.pi * layout.module_m)
        return self.on_shaft[:, :-1] & self.on_shaft[:, 1:] & in_gaps & (self.engagement > layout.face_m.amin() / 5)

    @cached_property
    def to_grip(self) -> torch.Tensor:
        """How far the hand is from a perfect grip on each gear (m)."""
        tcp = self._env.hand.tcp_pose()[:, None, :3] + self._env.scene.env_origins[:, None]
        return (self.position + torch.nn.functional.pad(self.layout.grip_m[:, None], (2, 0)) - tcp).norm(dim=2)

    @cached_property
    def progress(self) -> dict[str, torch.Tensor]:
        return stages.progress(self)

    @cached_property
    def _from_fingers(self) -> torch.Tensor:
        """Each finger's force on each gear (N), shape (num_envs, ticks, 3, 2)."""
        return self._forces(PART_CONTACT)[..., -2:, :].norm(dim=-1)

    def _forces(self, sensor: str) -> torch.Tensor:
        """Shape (num_envs, ticks, the sensor's bodies, the bodies that it filters, 3)."""
        return self._env.scene[sensor].data.force_matrix_w_history.torch
