"""The base of the tasks' action terms."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ActionTerm

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

    from assembly_lab.mdp.actions.cfg import TargetActionCfg


class TargetAction(ActionTerm):
    """Actions from -1 to 1 move a target, which stays in a workspace and at most ``max_lead`` ahead of the hand.

    The limit on the lead is a limit on force, whatever the policy does.
    """

    cfg: TargetActionCfg
    holds_targets = False
    """Whether the robot's drives keep one target for a whole control step, so that later ticks need no write."""
    task_space = True
    """Whether each action moves one of the hand's coordinates, and nothing else does."""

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
        """The target, in the coordinates of :meth:`measured`."""
        return self._target

    @abstractmethod
    def hand(self) -> torch.Tensor:
        """The hand's task-space coordinates, shape (num_envs, coordinates)."""

    @abstractmethod
    def command(self) -> None:
        """Hand the new target to the controller."""

    def controller(self) -> dict[str, object]:
        """For an export's contract: what carries the target out, and the limits that the target keeps to."""
        limits = {name: getattr(self.cfg, name) for name in ("max_lead", "workspace_low", "workspace_high")}
        return {"limits": {"coordinates": self.coordinates(), "max_step": self.cfg.scale, **limits}}

    def coordinates(self) -> tuple[str, ...]:
        """The names of the target's coordinates."""
        return tuple(f"coordinate_{index}" for index in range(self.action_dim))

    def measured(self) -> torch.Tensor:
        """The value of each coordinate that the actions move, shape (num_envs, action_dim)."""
        return self.hand()

    def lead(self) -> torch.Tensor:
        """How far the target is ahead of the hand, in units of the action, shape (num_envs, action_dim)."""
        return (self._target - self.measured()) / self.scale

    def seek(self, lead: torch.Tensor) -> torch.Tensor:
        """For scripts: the actions that come nearest to putting the target ``lead`` ahead of :meth:`hand`."""
        return (lead / self.scale - self.lead()).clamp(-1, 1)

    def process_actions(self, actions: torch.Tensor) -> None:
        self._actions[:] = actions.clamp(-1.0, 1.0)
        now = self.measured()
        wanted = (self._target + self._actions * self.scale).clamp(self._low, self._high)
        self._target[:] = wanted.clamp(now - self._max_lead, now + self._max_lead)
        self.command()

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        self._actions[env_ids] = 0.0
        self._target[env_ids] = self.measured()[env_ids]


def target_lead(env: ManagerBasedRLEnv) -> torch.Tensor:
    """An observation: how far the controller's target is ahead of the hand, in units of the action."""
    return env.action_manager.get_term("arm").lead()
