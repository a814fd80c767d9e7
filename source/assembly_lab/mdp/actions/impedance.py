"""Impedance control, for arms that take torques."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.controllers import OperationalSpaceController, OperationalSpaceControllerCfg

from assembly_lab.mdp.actions.cartesian import CartesianAction

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import ImpedanceActionCfg


class ImpedanceAction(CartesianAction):
    """The joints' torques make the spring and damper, and carry the weight of the arm and its payload."""

    def __init__(self, cfg: ImpedanceActionCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._controller = OperationalSpaceController(
            OperationalSpaceControllerCfg(
                target_types=["pose_abs"],
                motion_stiffness_task=cfg.stiffness,
                # Without inertial decoupling the controller damps with 2 * ratio * sqrt(stiffness).
                motion_damping_ratio_task=[d / (2 * k**0.5) for k, d in zip(cfg.stiffness, cfg.damping, strict=True)],
            ),
            self.num_envs,
            self.device,
        )

    def command(self) -> None:
        self._aim(self._target)

    def controller(self) -> dict[str, object]:
        law = (
            "The joints' torques are J^T (stiffness * error - damping * velocity + payload_n along +z), plus those "
            "that hold the arm's own weight. J, the error and the velocity are the tool centre point's, in the base's "
            "axes. There is no inertial decoupling. The robot's own joint_stiffness and joint_damping act as well, "
            "about the pose in which the episode starts."
        )
        return {"kind": "cartesian_impedance", "law": law} | super().controller()

    def _aim(self, target: torch.Tensor) -> None:
        half_yaw = target[:, 3:] / 2
        flat = torch.zeros_like(target[:, :2])
        self._controller.set_command(torch.cat([target[:, :3], half_yaw.cos(), half_yaw.sin(), flat], dim=1))
        self._linearise()

    def _linearise(self) -> None:
        """The hand moves a few millimetres in a control step, so one Jacobian and gravity load serve all its ticks."""
        data = self._asset.data
        self._jacobian = data.body_link_jacobian_w.torch[:, self._hand.body - 1][:, :, self._joints]
        self._jacobian[:, :3] += torch.linalg.cross(self._jacobian[:, 3:], self._hand.lever().unsqueeze(2), dim=1)
        own_weight = data.gravity_compensation_forces.torch[:, self._joints]
        self._gravity = own_weight + self.payload_n * self._jacobian[:, 2]

    def torque(self, velocity: torch.Tensor) -> torch.Tensor:
        """The joint torques (N m) of the spring and damper, at the TCP's ``velocity``, shape (num_envs, 6)."""
        velocity = velocity * (self.damping_scale / self.stiffness_scale)
        return self.stiffness_scale * self._controller.compute(self._jacobian, self._hand.tcp_pose(), velocity)

    def apply_actions(self) -> None:
        velocity = (self._jacobian @ self._asset.data.joint_vel.torch[:, self._joints, None]).squeeze(2)
        # Writing the buffer leaves the one transfer of this tick to the scene.
        self._asset.actuators.target_command.effort.torch[:, self._joints] = self.torque(velocity) + self._gravity
