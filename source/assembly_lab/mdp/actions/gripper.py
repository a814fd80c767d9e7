"""Opening and closing a parallel gripper."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ActionTerm

from assembly_lab.mdp.actions.delayed import DelayLine
from assembly_lab.quantities import NO_FRAME, Quantity
from assembly_lab.robots.arm import joint_positions

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import GraspActionCfg

WIDTH = Quantity("gripper_width", "m", NO_FRAME, "The opening between the pads to which the fingers are to move.")
CLOSE = Quantity("gripper_close", "0 or 1", NO_FRAME, "1 to grasp, and 0 to open.")


class GraspAction(ActionTerm):
    """One action: below 0 the fingers close on whatever is between them, and otherwise they open.

    They move together at a limited force, as a geared pair does. The action arrives as late as the arm's.
    """

    cfg: GraspActionCfg

    def __init__(self, cfg: GraspActionCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        gripper = self._env.arm.gripper
        self.open_width_m: float = gripper.max_opening_m
        self.part_width_m = torch.zeros(self.num_envs, 1, device=self.device)
        """What the fingers expect to close on. They stop just inside it, and so cannot sink far into a light part."""
        self.squeeze_m = cfg.force_n / gripper.stiffness_n_m
        self._line = DelayLine(env, 1)
        self._actions = torch.zeros(self.num_envs, 1, device=self.device)
        self._goal = torch.zeros_like(self._actions)

    @property
    def action_dim(self) -> int:
        return 1

    @property
    def raw_actions(self) -> torch.Tensor:
        return self._actions

    @property
    def processed_actions(self) -> torch.Tensor:
        """Where each finger is headed (m)."""
        return self._goal

    def closing(self) -> torch.Tensor:
        """Whether the last action sent was to close, shape (num_envs,)."""
        return self._actions[:, 0] < 0

    def width(self) -> torch.Tensor:
        """Between the pads (m), from the encoders, shape (num_envs,)."""
        return joint_positions(self._asset)[:, -2:].sum(dim=1)

    def process_actions(self, actions: torch.Tensor) -> None:
        self._actions[:] = actions.clamp(-1.0, 1.0)
        shut = (self.part_width_m / 2 - self.squeeze_m).clamp(min=0)
        self._goal[:] = torch.where(self._line.send(self._actions) < 0, shut, self.open_width_m / 2)

    def commands(self) -> dict[Quantity, torch.Tensor]:
        """An export's outputs."""
        return {WIDTH: 2 * self._goal, CLOSE: self.closing()[:, None].float()}

    def controller(self) -> dict[str, object]:
        """For an export's contract."""
        law = "The fingers move together towards gripper_width, and each presses with at most force_n."
        return {"kind": "parallel_gripper", "law": law, "force_n": self.cfg.force_n}

    def apply_actions(self) -> None:
        now = self.width()[:, None] / 2
        targets = self._asset.actuators.target_command.position.torch
        targets[:, -2:] = self._goal.clamp(now - self.squeeze_m, now + self.squeeze_m)

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        self.assume(env_ids, 0.0)

    def assume(self, env_ids: torch.Tensor | slice, action: torch.Tensor | float) -> None:
        """Take ``action``, shape (len(env_ids), 1), to be what has been sent all along."""
        self._actions[env_ids] = action
        self._line.sent[env_ids] = self._actions[env_ids, None]
