"""Admittance control, for arms that take positions and have a force sensor at the wrist."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.actions.cartesian import CartesianAction
from assembly_lab.mdp.actions.servo import send_positions

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import AdmittanceActionCfg


class AdmittanceAction(CartesianAction):
    """On each tick, a virtual mass moves under the spring, the damper and the sensed load, and the servos follow it.

    The spring runs from the measured hand to the target, so at rest it balances the load however far the servos give.
    The hand stays upright: it yields in x, y, z and yaw only.
    """

    def __init__(self, cfg: AdmittanceActionCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        gains = torch.tensor([cfg.stiffness, cfg.damping, cfg.inertia], device=self.device)
        self._stiffness, self._damping, self._inertia = gains
        self._position = torch.zeros_like(self._target)
        self._velocity = torch.zeros_like(self._target)
        self._angles = torch.zeros(self.num_envs, len(self._joints), device=self.device)

    def command(self) -> None:
        """Each tick reads the target for itself."""

    def controller(self) -> dict[str, object]:
        law = (
            "In x, y, z and yaw, a virtual mass moves under stiffness * (target - measured) - damping * its velocity "
            "+ the wrist's load + payload_n along +z. The joints' servos follow it, with the hand upright."
        )
        mass = {"inertia_kg": self.cfg.inertia[:3], "inertia_kg_m2": self.cfg.inertia[3:]}
        return {"kind": "cartesian_admittance", "law": law} | super().controller() | mass

    def apply_actions(self) -> None:
        dt, wrench = self._env.physics_dt, self._hand.wrench()
        load = torch.cat([wrench[:, :3], wrench[:, 5:]], dim=1)
        load[:, 2:3] += self.payload_n
        pull = self.stiffness_scale * self._stiffness * (self._target - self.hand())
        # The damper acts on the new velocity, which keeps the step stable for any mass.
        momentum = self._inertia * self._velocity + dt * (pull + load)
        self._velocity[:] = momentum / (self._inertia + dt * self.damping_scale * self._damping)
        self._position += dt * self._velocity

        # Given the path's speed too, the servos follow it without lagging behind.
        angles = self._env.arm.inverse_kinematics(self._position)
        send_positions(self._asset, self._joints, angles)
        self._asset.actuators.target_command.velocity.torch[:, self._joints] = (angles - self._angles) / dt
        self._angles[:] = angles

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        super().reset(env_ids)
        self._position[env_ids] = self._target[env_ids]
        self._velocity[env_ids] = 0.0
        self._angles[env_ids] = self._env.arm.inverse_kinematics(self._position[env_ids])
