"""What is uncertain in a real cell, as start variables."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import torch
from isaaclab.managers import EventTermCfg

from assembly_lab.compat.joint_friction import set_joint_friction
from assembly_lab.contract import DELAY
from assembly_lab.mdp.conditions import MAX_DELAY_STEPS, draw_variable
from assembly_lab.mdp.starts import Ranges, StartTerm

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv

POSE_ERRORS = {
    "pose_error_x_m": (-0.0025, 0.0025),
    "pose_error_y_m": (-0.0025, 0.0025),
    "pose_error_z_m": (-0.001, 0.001),
}
"""Of the fixture's estimate."""
ARM_ERRORS = {
    DELAY: (0.0, 1.0),
    "stiffness_scale": (0.7, 1.3),
    "damping_scale": (0.7, 1.3),
    "joint_friction_nm": (0.0, 0.3),
}
SENSOR_ERRORS = {
    "force_noise_n": (0.5, 0.5),
    "torque_noise_nm": (0.005, 0.005),
    "position_noise_m": (0.00005, 0.00005),
    "velocity_noise_m_s": (0.002, 0.002),
    "force_bias_n": (0.5, 0.5),
    "torque_bias_nm": (0.005, 0.005),
}
"""A noise is the standard deviation at each step. A bias is the bound of each axis's error, fixed for an episode."""


class UncertainStart(StartTerm):
    """The base of a start whose arm is not quite as designed, and whose actions may arrive late."""

    limits: ClassVar[Ranges] = StartTerm.limits | {
        DELAY: (0.0, MAX_DELAY_STEPS),
        "stiffness_scale": (0.01, 100.0),
        "damping_scale": (0.0, 100.0),
        **dict.fromkeys(["joint_friction_nm", *SENSOR_ERRORS], (0.0, 1000.0)),
    }

    def __init__(self, cfg: EventTermCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._joints = env.scene["robot"].find_joints(env.arm.joints)[0]

    def draw(self, env_ids: torch.Tensor) -> torch.Tensor:
        values = super().draw(env_ids)
        delay = values[:, self.names.index(DELAY)]
        low, high = self.cfg.params["randomisation"][DELAY]
        delay[:] = draw_variable(DELAY, low, high, delay)
        return values

    def vary_arm(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor]) -> None:
        """Give the arm this episode's gains and friction. Call it from :meth:`place`."""
        arm = self._env.action_manager.get_term("arm")
        arm.stiffness_scale[env_ids, 0] = values["stiffness_scale"]
        arm.damping_scale[env_ids, 0] = values["damping_scale"]
        set_joint_friction(self._env, env_ids, self._joints, values["joint_friction_nm"])
