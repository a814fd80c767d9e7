"""``presets=hybrid``: a classical controller does the job from a wrong estimate, and the policy corrects it."""

from __future__ import annotations

import pkgutil
from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.actions.admittance import AdmittanceAction
from assembly_lab.mdp.actions.impedance import ImpedanceAction
from assembly_lab.mdp.actions.servo import ServoAction
from assembly_lab.mdp.actions.targets import TargetAction
from assembly_lab.mdp.starts import pose_error, start_term
from assembly_lab.quantities import simulated_error

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import HybridCfg


class HybridAction(TargetAction):
    """The task-space action is the controller's, plus ``authority`` times the policy's. Zeros leave it alone."""

    task_space = False
    cfg: HybridCfg

    def __init__(self, cfg: HybridCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._plan = pkgutil.resolve_name(cfg.controller)
        self._error_bound = torch.tensor(cfg.estimate_error, device=self.device)
        self._error = torch.zeros(self.num_envs, 4, device=self.device)

    def planned(self) -> torch.Tensor:
        """The controller's own actions. All that it knows of the part is the estimate."""
        estimate = self._env.misjudged_state(self._error[:, :3] + pose_error(self._env), self._error[:, 3])
        return super().seek(self._plan(estimate))

    def process_actions(self, actions: torch.Tensor) -> None:
        super().process_actions(self.planned() + self.cfg.authority * actions.clamp(-1.0, 1.0))

    def seek(self, lead: torch.Tensor) -> torch.Tensor:
        return ((super().seek(lead) - self.planned()) / self.cfg.authority).clamp(-1, 1)

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        super().reset(env_ids)
        self._error[env_ids] = simulated_error(self._error_bound * start_term(self._env).follow("estimate", env_ids, 4))


class HybridImpedanceAction(HybridAction, ImpedanceAction):
    """On an arm that takes torques."""


class HybridAdmittanceAction(HybridAction, AdmittanceAction):
    """On an arm that takes positions, and has a wrist sensor."""


class HybridServoAction(HybridAction, ServoAction):
    """On a five-joint arm with position servos."""
