"""``presets=joint``: actions move the joints' targets directly."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.actions.impedance import ImpedanceAction
from assembly_lab.mdp.actions.servo import ServoAction, joint_targets
from assembly_lab.mdp.actions.targets import TargetAction
from assembly_lab.quantities import Quantity
from assembly_lab.robots.arm import joint_positions

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import TorqueJointActionCfg


class JointAction(TargetAction):
    """One action for each joint. The hand's coordinates remain, for the task's state and its expert."""

    task_space = False

    @abstractmethod
    def joint_lead(self, lead: torch.Tensor) -> torch.Tensor:
        """The lead of the joints' targets that pulls the hand as a task-space ``lead`` would."""

    def measured(self) -> torch.Tensor:
        return joint_positions(self._asset)[:, self._joints]

    def coordinates(self) -> tuple[str, ...]:
        return tuple(self._asset.joint_names[: self.action_dim])

    def seek(self, lead: torch.Tensor) -> torch.Tensor:
        """The move is shortened as a whole, since clipping single joints would turn the hand off its course."""
        move = self.joint_lead(lead)
        move = move / (move / self._max_lead).abs().amax(dim=1, keepdim=True).clamp(min=1)
        actions = move / self.scale - self.lead()
        return actions / actions.abs().amax(dim=1, keepdim=True).clamp(min=1)


class TorqueJointAction(JointAction, ImpedanceAction):
    """Joint impedance control: a spring and damper on each joint, with gravity compensated."""

    cfg: TorqueJointActionCfg

    def __init__(self, cfg: TorqueJointActionCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._stiffness, self._damping = torch.tensor([cfg.joint_stiffness, cfg.joint_damping], device=self.device)

    def joint_lead(self, lead: torch.Tensor) -> torch.Tensor:
        """The task-space controller's torque, plus the move that sets the hand upright where it is."""
        hand = self.hand()
        self._aim(hand + lead)
        torque = self.torque(torch.zeros_like(self._jacobian[:, :, 0]))
        upright = self._env.arm.inverse_kinematics(hand) - self.measured()
        return upright + torque / self._stiffness

    def command(self) -> None:
        self._linearise()

    def commands(self) -> dict[Quantity, torch.Tensor]:
        return {joint_targets(self.coordinates()): self._target}

    def controller(self) -> dict[str, object]:
        law = (
            "Each joint's torque is stiffness * error - damping * velocity, plus that which holds the arm's own weight "
            "and payload_n at the tool centre point. The robot's own joint_stiffness and joint_damping act as well, "
            "about the pose in which the episode starts."
        )
        gains = {"stiffness_nm_rad": self.cfg.joint_stiffness, "damping_nm_s_rad": self.cfg.joint_damping}
        shared = {key: value for key, value in super().controller().items() if key in ("limits", "payload_n")}
        return {"kind": "joint_impedance", "law": law} | gains | shared

    def apply_actions(self) -> None:
        damping = self._damping * self._asset.data.joint_vel.torch[:, self._joints]
        torque = self._stiffness * (self._target - self.measured()) - damping + self._gravity
        self._asset.actuators.target_command.effort.torch[:, self._joints] = torque


class ServoJointAction(JointAction, ServoAction):
    """The arm's five servos and its jaw."""

    def joint_lead(self, lead: torch.Tensor) -> torch.Tensor:
        return self.joints_for(self.hand() + lead) - self.measured()

    def seek(self, lead: torch.Tensor) -> torch.Tensor:
        """The jaw is no part of the hand's course, and asks for more than it gets whenever it grips."""
        jaw = (lead[:, 5:] / self.scale[5] - self.lead()[:, 5:]).clamp(-1, 1)
        held = torch.cat([lead[:, :5], self.lead()[:, 5:] * self.scale[5]], dim=1)
        return torch.cat([super().seek(held)[:, :5], jaw], dim=1)

    def goal(self) -> torch.Tensor:
        return self._target
