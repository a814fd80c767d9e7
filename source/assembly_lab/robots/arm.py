"""What tasks, terms and controllers know of an arm. Each arm's folder fills one of these descriptions in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

from assembly_lab.quantities import NO_FRAME, Quantity

if TYPE_CHECKING:
    from isaaclab.assets import Articulation, ArticulationCfg

    from assembly_lab.robots.grippers import HingedJaw, ParallelGripper

ROBOT_PATH = "{ENV_REGEX_NS}/Robot"
JOINT_POSITIONS = Quantity(
    "joint_positions", "rad, or m for a sliding finger", NO_FRAME, "The encoders, in the order of robot.joint_order."
)


def joint_positions(robot: Articulation) -> torch.Tensor:
    """The encoders of the arm and its gripper (rad; m for a finger), shape (num_envs, joints)."""
    return JOINT_POSITIONS.read(lambda: robot.data.joint_pos.torch)


@dataclass(frozen=True)
class Spring:
    """A controller's gains, with an entry for each axis or joint: N/m and N s/m, or N m/rad and N m s/rad."""

    stiffness: tuple[float, ...]
    damping: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Arm:
    """A serial arm whose base is fixed at the env's origin. Its joints come first, and then its gripper's."""

    articulation: ArticulationCfg
    """How it is spawned, at :data:`ROBOT_PATH`, and its actuators with their gains and limits."""

    joints: str | list[str]
    """The arm's joints, without the gripper's: a pattern, or names."""

    hand_path: str
    """The prim of the link that carries the gripper, relative to :data:`ROBOT_PATH`."""

    tcp_offset_m: float
    """From the hand's frame, along its z, to the tool centre point (TCP) between the fingers."""

    inverse_kinematics: Callable[[torch.Tensor], torch.Tensor]
    """From hand coordinates, shape (n, coordinates), to the angles (rad) of :attr:`joints`, shape (n, joints)."""

    lerobot_names: tuple[str, ...] = ()
    """LeRobot's name for each joint's position, with the gripper's last, if LeRobot knows the arm."""

    @property
    def hand(self) -> str:
        """The name of the link that carries the gripper."""
        return self.hand_path.rpartition("/")[2]

    @property
    def joint_pattern(self) -> str:
        """:attr:`joints` as one pattern."""
        return self.joints if isinstance(self.joints, str) else "|".join(self.joints)

    def place(self, robot: Articulation, env_ids: torch.Tensor, hand: torch.Tensor, gripper: torch.Tensor) -> None:
        """Put the robot at rest, with its targets where it is: ``hand`` in hand coordinates, ``gripper`` in joints."""
        joints = torch.cat([self.inverse_kinematics(hand), gripper], dim=1)
        robot.write_joint_state_to_sim_index(position=joints, velocity=torch.zeros_like(joints), env_ids=env_ids)
        robot.actuators.target_command.set_position_index(value=joints, env_ids=env_ids)


@dataclass(frozen=True, kw_only=True)
class CartesianArm(Arm):
    """An arm that works with its hand's z pointing down.

    Hand coordinates are the TCP's x, y and z (m) in the base's frame, and the heading (rad) of the hand's x.
    """

    gripper: ParallelGripper

    hand_spring: Spring
    """What pulls the hand after its target: along x, y and z, and then about each axis on which it can yield."""


@dataclass(frozen=True, kw_only=True)
class CylindricalArm(Arm):
    """A five-joint arm that works in the vertical plane through its pan axis.

    Hand coordinates are (azimuth, radius, height, pitch, roll): the TCP in cylindrical coordinates about the pan axis,
    the fingers' angle below the horizontal, and their turn from the pose in which the jaws open sideways.
    """

    gripper: HingedJaw

    forward_kinematics: Callable[[torch.Tensor], torch.Tensor]
    """From the angles of :attr:`joints` to hand coordinates, shape (n, 5) each."""
