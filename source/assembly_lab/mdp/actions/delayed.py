"""Impedance control whose actions arrive late."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import torch

from assembly_lab.contract import DELAY
from assembly_lab.mdp.actions.impedance import ImpedanceAction
from assembly_lab.mdp.conditions import MAX_DELAY_STEPS
from assembly_lab.mdp.starts import start_term
from assembly_lab.quantities import simulated_error

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv
    from assembly_lab.mdp.actions.cfg import ImpedanceActionCfg


class DelayLine:
    """Holds actions back by ``action_delay_steps``, a start variable."""

    def __init__(self, env: AssemblyEnv, width: int) -> None:
        self._env = env
        self._ages = torch.arange(MAX_DELAY_STEPS + 1, device=env.device)[:, None]
        self.sent = torch.zeros(env.num_envs, len(self._ages), width, device=env.device)
        """The latest actions, newest first."""

    def send(self, actions: torch.Tensor) -> torch.Tensor:
        """Take this step's actions, and return those that arrive now."""
        self.sent[:] = self.sent.roll(1, dims=1)
        self.sent[:, 0] = actions
        return self._total(self._ages == self._delay())

    def on_their_way(self) -> torch.Tensor:
        """The sum of the actions that have yet to arrive."""
        return self._total(self._ages < self._delay())

    def _delay(self) -> torch.Tensor:
        return simulated_error(start_term(self._env).value(DELAY)).round()[:, None, None]

    def _total(self, chosen: torch.Tensor) -> torch.Tensor:
        return torch.where(chosen, self.sent, 0.0).sum(dim=1)


class DelayedImpedanceAction(ImpedanceAction):
    """Each action takes effect ``action_delay_steps``, a start variable, later. Until then the target stays put."""

    def __init__(self, cfg: ImpedanceActionCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._line = DelayLine(env, self.action_dim)

    def process_actions(self, actions: torch.Tensor) -> None:
        due = self._line.send(actions.clamp(-1.0, 1.0))
        # An action that is not a number ends its episode now, before it can reach an observation through the lead.
        super().process_actions(torch.where(actions.isnan(), actions, due))

    def lead(self) -> torch.Tensor:
        """The lead as the sender reckons it, which includes the actions that are still on their way."""
        return super().lead() + self._line.on_their_way()

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        super().reset(env_ids)
        self._line.sent[env_ids] = 0.0


class CurvedImpedanceAction(DelayedImpedanceAction):
    """An action ``a`` moves the target by ``scale * sinh(3.5 a) / sinh(3.5)``.

    Small actions are then five times finer than on a straight line, so one range serves to carry and to touch.
    """

    CURVE = 3.5

    def process_actions(self, actions: torch.Tensor) -> None:
        super().process_actions(torch.sinh(self.CURVE * actions.clamp(-1.0, 1.0)) / math.sinh(self.CURVE))

    def actions_for(self, move: torch.Tensor) -> torch.Tensor:
        """For scripts: the actions that come nearest to moving the target by ``move`` (m and rad)."""
        return torch.asinh((move / self.scale).clamp(-1.0, 1.0) * math.sinh(self.CURVE)) / self.CURVE

    def seek(self, lead: torch.Tensor) -> torch.Tensor:
        return self.actions_for(lead - self.lead() * self.scale)
