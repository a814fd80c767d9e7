"""Task-space control of a five-joint arm whose servos take positions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.actions.targets import TargetAction
from assembly_lab.quantities import NO_FRAME, Quantity
from assembly_lab.robots.arm import joint_positions

if TYPE_CHECKING:
    from isaaclab.assets import Articulation

    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import ServoActionCfg
    from assembly_lab.robots.arm import CylindricalArm


def joint_targets(names: tuple[str, ...]) -> Quantity:
    """The output of an export whose controller takes these joints' positions."""
    return Quantity("joint_targets", "rad", NO_FRAME, "Where each joint is to go, from the zero of the URDF.", names)


def within_limits(robot: Articulation, joints: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    """The nearest positions that the ``joints`` (indices) can take."""
    return positions.clamp(*robot.data.joint_pos_limits.torch[:, joints].unbind(dim=2))


def send_positions(robot: Articulation, joints: torch.Tensor, positions: torch.Tensor) -> None:
    """Aim the servos of the ``joints`` (indices) at ``positions``, within their limits and with gravity's sag added."""
    data = robot.data
    sag = data.gravity_compensation_forces.torch / data.joint_stiffness.torch
    robot.actuators.target_command.position.torch[:, joints] = within_limits(robot, joints, positions) + sag[:, joints]


class ServoAction(TargetAction):
    """Six actions move the hand's five coordinates and the jaw.

    Five joints reach exactly these five coordinates, so the inverse kinematics is exact. A differential solver
    would have to trade off the six of a pose.
    """

    holds_targets = True

    def __init__(self, cfg: ServoActionCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._arm: CylindricalArm = self._env.arm
        joints = self._asset.find_joints([self._arm.joint_pattern, self._arm.gripper.joint])[0]
        self._joints = torch.tensor(joints, device=self.device)

    def hand(self) -> torch.Tensor:
        """The hand coordinates of a ``CylindricalArm``, then the jaw's angle; shape (num_envs, 6)."""
        joints = joint_positions(self._asset)[:, self._joints]
        return torch.cat([self._arm.forward_kinematics(joints[:, :5]), joints[:, 5:]], dim=1)

    def joints_for(self, hand: torch.Tensor) -> torch.Tensor:
        """The inverse of :meth:`hand`."""
        return torch.cat([self._arm.inverse_kinematics(hand[:, :5]), hand[:, 5:]], dim=1)

    def goal(self) -> torch.Tensor:
        """The joints' positions at the target."""
        return self.joints_for(self._target)

    def command(self) -> None:
        send_positions(self._asset, self._joints, self.goal())

    def coordinates(self) -> tuple[str, ...]:
        return ("azimuth_rad", "radius_m", "height_m", "pitch_rad", "roll_rad", "jaw_rad")

    def commands(self) -> dict[Quantity, torch.Tensor]:
        """An export's outputs."""
        names = self._arm.lerobot_names or tuple(self._asset.joint_names)
        return {joint_targets(names): within_limits(self._asset, self._joints, self.goal())}

    def controller(self) -> dict[str, object]:
        law = (
            "Each servo is a spring and damper with the robot's joint_stiffness and joint_damping. It is aimed at its "
            "target plus its sag, which is the torque that holds the arm's weight over the stiffness."
        )
        return {"kind": "joint_servos", "law": law} | super().controller()

    def apply_actions(self) -> None:
        """The servos hold their targets through the control step."""
