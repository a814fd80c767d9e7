"""The model's optimum as one more behaviour in the simulator, which checks the model's verdict."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import torch

from assembly_lab.audit.behaviour import AuditedBehaviour
from assembly_lab.audit.exact.optimum import Optimum
from assembly_lab.audit.plan import OPTIMUM
from assembly_lab.contract import Episodes, reset_policies
from assembly_lab.mdp.behaviours import MOSTLY, REPEATS

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from tensordict import TensorDict


class Trial:
    """A policy that follows the optimum, and keeps the states that the envs from ``first_env`` on went through."""

    def __init__(self, optimum: Optimum, first_env: int) -> None:
        self.optimum, self._model, self._first_env = optimum, optimum.model, first_env
        self._moves = torch.as_tensor(optimum.best.moves, device=optimum.model.successors.device)
        self._policy = self._model.follow(self._moves)
        self._visited: list[torch.Tensor] = []

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        self._visited.append(self._model.locate())
        return self._policy(observations)

    def reset(self, dones: torch.Tensor) -> None:
        reset_policies([self._policy], dones)

    def behaviour(self) -> AuditedBehaviour:
        """An optimum that finishes counts only where it fails to. A cheat must be carried out for a verdict."""

        def interfere(env: ManagerBasedRLEnv, env_ids: torch.Tensor) -> None:
            if self._model.interfere:
                self._model.interfere(env_ids, self._moves[self._visited[-1][env_ids]])

        def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
            return ~episodes.success & (self.agrees(episodes) | self.optimum.finishes)

        cheats = not self.optimum.finishes
        words = "the small model's best policy" + ("" if cheats else ", where it fails")
        return AuditedBehaviour(OPTIMUM, words, lambda rollout: self, check, interfere, scripted=cheats)

    def agrees(self, episodes: Episodes) -> torch.Tensor:
        """The starts from which it did in the simulator what it does in the model."""
        foretold = self.optimum.outcomes(self._states(episodes)[0].numpy())
        return torch.tensor([a == b for a, b in zip(foretold, self.outcomes(episodes), strict=True)])

    def outcomes(self, episodes: Episodes) -> list[str]:
        """What it did from each start. It ``drifts`` if time ran out before it settled into a wait or a loop."""
        found = []
        for start, settled in enumerate(self._states(episodes)[episodes.settled].T):
            if episodes.success[start] or not episodes.truncated[start]:
                found.append("finishes" if episodes.success[start] else "quits")
            elif max(Counter(settled.tolist()).values()) >= MOSTLY * len(settled):
                found.append("waits")
            else:
                arrivals = Counter(settled.unique_consecutive().tolist())
                found.append("loops" if max(arrivals.values()) >= REPEATS else "drifts")
        return found

    def _states(self, episodes: Episodes) -> torch.Tensor:
        return torch.stack(self._visited)[:, self._first_env :][:, : len(episodes.success)].cpu()
