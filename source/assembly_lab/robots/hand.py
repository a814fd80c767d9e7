"""Reading a simulated arm's hand: where its tool centre point is, and what its wrist sensor feels."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import quat_apply

from assembly_lab.quantities import BASE, POSE, POSE_UNIT, Quantity

if TYPE_CHECKING:
    from isaaclab.scene import InteractiveScene

WRIST = "wrist"
"""The scene's name for the robot's joint wrench sensor."""

LINK_POSE = Quantity("hand_pose", POSE_UNIT, BASE, "The frame of robot.hand_link, from forward kinematics.", POSE)
TCP_POSE = Quantity(
    "tcp_pose", POSE_UNIT, BASE, "The tool centre point, with the axes of robot.hand_link, from the encoders.", POSE
)
VELOCITY = Quantity(
    "hand_velocity",
    "m/s, then rad/s",
    BASE,
    "The velocity of the origin of robot.hand_link, which is not the tool centre point.",
    ("x_m_s", "y_m_s", "z_m_s", "x_rad_s", "y_rad_s", "z_rad_s"),
)
WRENCH = Quantity(
    "wrist_wrench",
    "N, then N m",
    BASE,
    "The load on the hand, with the torque about the tool centre point. Tare the sensor with the gripper empty: "
    "a held part reads as its weight along -z, and pressing down on something reads along +z.",
    ("x_n", "y_n", "z_n", "x_nm", "y_nm", "z_nm"),
    zero_at_start=True,
)


class Hand:
    """One link of the robot in every env, with a tool centre point (TCP) on its z axis."""

    def __init__(self, scene: InteractiveScene, robot: str, link: str, tcp_offset_m: float) -> None:
        self._scene, self._robot, self._link = scene, scene[robot], link
        self.body: int = self._robot.body_names.index(link)
        """The link's index among the robot's bodies."""
        self._tcp_offset = torch.tensor([0.0, 0.0, tcp_offset_m], device=scene.device).expand(scene.num_envs, 3)
        gravity = torch.tensor(scene.sim.cfg.gravity, device=scene.device)
        # Of the hand and of the fingers, which are the bodies after it.
        self._weights = self._robot.data.body_mass.torch[:, self.body :, None] * gravity

    def link_pose(self) -> torch.Tensor:
        """The link's position (m) and (x, y, z, w) quaternion in the world, shape (num_envs, 7)."""
        return LINK_POSE.read(lambda: self._robot.data.body_link_pose_w.torch[:, self.body])

    def velocity(self) -> torch.Tensor:
        """Of the link's frame: linear (m/s), then angular (rad/s), in the world's axes, shape (num_envs, 6)."""
        return VELOCITY.read(lambda: self._robot.data.body_link_vel_w.torch[:, self.body])

    def lever(self) -> torch.Tensor:
        """From the link's frame to the TCP (m), in the world's axes, shape (num_envs, 3)."""
        return quat_apply(self.link_pose()[:, 3:], self._tcp_offset)

    def tcp_pose(self) -> torch.Tensor:
        """The TCP's position (m) in the env's frame and the link's quaternion, shape (num_envs, 7)."""
        return TCP_POSE.read(self._tcp_pose)

    def wrench(self) -> torch.Tensor:
        """The load on the hand at the last tick: force (N), then torque (N m) about the TCP, shape (num_envs, 6).

        It is in the world's axes. The gripper's own weight is taken off, as a real sensor is tared; a held part's
        weight is not. From a reset to the next tick it is zero.
        """
        return WRENCH.read(self._wrench)

    def _tcp_pose(self) -> torch.Tensor:
        pose = self.link_pose()
        position = pose[:, :3] - self._scene.env_origins + quat_apply(pose[:, 3:], self._tcp_offset)
        return torch.cat([position, pose[:, 3:]], dim=1)

    def _wrench(self) -> torch.Tensor:
        sensor, data = self._scene[WRIST].data, self._robot.data
        pose = self.link_pose()
        # The sensor gives what the arm exerts on the hand, in the link's frame.
        held_up, turned = sensor.force.torch[:, self._sensor_row], sensor.torque.torch[:, self._sensor_row]
        force, torque = -quat_apply(pose[:, 3:], held_up), -quat_apply(pose[:, 3:], turned)

        centres = data.body_com_pose_w.torch[:, self.body :, :3] - pose[:, None, :3]
        force = force - self._weights.sum(dim=1)
        torque = torque - torch.linalg.cross(centres, self._weights).sum(dim=1)
        torque = torque - torch.linalg.cross(self.lever(), force)
        return torch.where((held_up != 0).any(dim=1, keepdim=True), torch.cat([force, torque], dim=1), 0.0)

    @cached_property
    def _sensor_row(self) -> int:
        return self._scene[WRIST].body_names.index(self._link)
