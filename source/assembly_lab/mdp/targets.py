"""The base of the tasks' action terms."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ActionTerm

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

    from assembly_lab.mdp.actions_cfg import TargetActionCfg


class TargetAction(ActionTerm):
    """Actions from -1 to 1 move a target, which stays in a workspace and at most ``max_lead`` ahead of the hand.

    The limit on the lead is a limit on force, whatever the policy does.
    """

    cfg: TargetActionCfg

    def __init__(self, cfg: TargetActionCfg, env: ManagerBasedRLEnv) -> None:
        super().__init__(cfg, env)
        self.scale, self._max_lead, self._low, self._high = torch.tensor(
            [cfg.scale, cfg.max_lead, cfg.workspace_low, cfg.workspace_high], device=self.device
        )
        self._actions = torch.zeros(self.num_envs, len(cfg.scale), device=self.device)
        self._target = torch.zeros_like(self._actions)

    @property
    def action_dim(self) -> int:
        return len(self.cfg.scale)

    @property
    def raw_actions(self) -> torch.Tensor:
        return self._actions

    @property
    def processed_actions(self) -> torch.Tensor:
        """The target, in the coordinates of :meth:`hand`."""
        return self._target

    @abstractmethod
    def hand(self) -> torch.Tensor:
        """The measured value of each coordinate that the actions move, shape (num_envs, action_dim)."""

    def lead(self) -> torch.Tensor:
        """How far the target is ahead of the hand, in units of the action, shape (num_envs, action_dim)."""
        return (self._target - self.hand()) / self.scale

    def process_actions(self, actions: torch.Tensor) -> None:
        self._actions[:] = actions.clamp(-1.0, 1.0)
        hand = self.hand()
        wanted = (self._target + self._actions * self.scale).clamp(self._low, self._high)
        self._target[:] = wanted.clamp(hand - self._max_lead, hand + self._max_lead)

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        self._actions[env_ids] = 0.0
        self._target[env_ids] = self.hand()[env_ids]


def target_lead(env: ManagerBasedRLEnv) -> torch.Tensor:
    """An observation: how far the controller's target is ahead of the hand, in units of the action."""
    return env.action_manager.get_term("arm").lead()
