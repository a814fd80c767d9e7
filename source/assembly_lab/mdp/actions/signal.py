"""An action that says something and moves nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ActionTerm, ActionTermCfg

from assembly_lab.quantities import NO_FRAME, Quantity

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


class SignalAction(ActionTerm):
    """One number from -1 (no) to 1 (yes), for a reward or an evaluator to read."""

    holds_targets = True

    def __init__(self, cfg: ActionTermCfg, env: ManagerBasedRLEnv) -> None:
        super().__init__(cfg, env)
        self._signal = torch.full((self.num_envs, 1), -1.0, device=self.device)

    @property
    def action_dim(self) -> int:
        return 1

    @property
    def raw_actions(self) -> torch.Tensor:
        return self._signal

    @property
    def processed_actions(self) -> torch.Tensor:
        return self._signal

    def process_actions(self, actions: torch.Tensor) -> None:
        self._signal[:] = actions.clamp(-1.0, 1.0)

    def commands(self) -> dict[Quantity, torch.Tensor]:
        """An export's outputs."""
        manager = self._env.action_manager
        name = next(name for name in manager.active_terms if manager.get_term(name) is self)
        return {Quantity(name, "-1 to 1", NO_FRAME, "The policy's own verdict: above 0 is yes."): self._signal}

    def apply_actions(self) -> None:
        """The simulator never hears of it."""

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        self._signal[env_ids] = -1.0
