"""The four actions of an arm whose hand points down, whichever controller carries them out."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import wrap_to_pi

from assembly_lab.mdp.actions.targets import TargetAction
from assembly_lab.quantities import BASE, XYZ_M, Quantity
from assembly_lab.robots.hand import Hand

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import CartesianActionCfg

TCP_TARGET = Quantity(
    "tcp_target",
    "m, then rad",
    BASE,
    "Where the controller's spring is anchored. The hand's z points down, and yaw is the heading of its x about +z.",
    (*XYZ_M, "yaw_rad"),
)


class CartesianAction(TargetAction):
    """Four actions move a target in x, y, z and yaw; a spring and damper pull the hand after it.

    No action pushes harder than ``stiffness * max_lead``. Poses are in the robot's base frame.
    """

    def __init__(self, cfg: CartesianActionCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._joints = torch.tensor(self._asset.find_joints(cfg.joint_names)[0], device=self.device)
        self._hand = Hand(env.scene, cfg.asset_name, cfg.body_name, cfg.tcp_offset_m)
        payload_kg = env.cfg.payload_kg() if cfg.payload_kg is None else cfg.payload_kg
        self._nominal_payload_n = -env.cfg.sim.gravity[2] * payload_kg
        self.payload_n = torch.full((self.num_envs, 1), self._nominal_payload_n, device=self.device)
        """The weight that the controller carries at the TCP. A task that picks parts up may write it."""
        self.stiffness_scale = torch.ones(self.num_envs, 1, device=self.device)
        self.damping_scale = torch.ones(self.num_envs, 1, device=self.device)
        """Each env's factors on the config's gains, shape (num_envs, 1). A start term may write them."""

    def hand(self) -> torch.Tensor:
        """The TCP's x, y, z (m) and yaw (rad), shape (num_envs, 4)."""
        pose = self._hand.tcp_pose()
        return torch.cat([pose[:, :3], wrap_to_pi(2 * torch.atan2(pose[:, 4:5], pose[:, 3:4]))], dim=1)

    def coordinates(self) -> tuple[str, ...]:
        return TCP_TARGET.elements

    def commands(self) -> dict[Quantity, torch.Tensor]:
        """An export's outputs."""
        return {TCP_TARGET: self._target}

    def controller(self) -> dict[str, object]:
        return super().controller() | {
            "stiffness_n_m": self.cfg.stiffness[:3],
            "stiffness_nm_rad": self.cfg.stiffness[3:],
            "damping_n_s_m": self.cfg.damping[:3],
            "damping_nm_s_rad": self.cfg.damping[3:],
            "payload_n": self._nominal_payload_n,
        }
