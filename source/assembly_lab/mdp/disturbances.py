"""Training with the late actions and noisy observations that a protocol can test with."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import CurriculumTermCfg, ManagerTermBase
from isaaclab.utils.noise import NoiseCfg

from assembly_lab.config.data import active
from assembly_lab.errors import InputError
from assembly_lab.mdp.conditions import MAX_DELAY_STEPS

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


class disturb(ManagerTermBase):
    """In a ``share`` of the training episodes, delays the actions and adds noise to observations. Logs the share.

    The two other parameters mean what they do in a protocol: ``action_delay_steps`` is the least and the most delay,
    and ``observation_noise`` gives a standard deviation for each named term, in its unit before scaling.
    """

    def __init__(self, cfg: CurriculumTermCfg, env: ManagerBasedRLEnv) -> None:
        super().__init__(cfg, env)
        least, most = cfg.params["action_delay_steps"]
        if not (isinstance(least, int) and isinstance(most, int) and 0 <= least <= most <= MAX_DELAY_STEPS):
            raise InputError(f"action_delay_steps must be two whole numbers, in order, from 0 to {MAX_DELAY_STEPS}.")
        self._slots = torch.arange(self.num_envs, device=self.device)
        self._delays = torch.zeros_like(self._slots)
        self._disturbed = torch.zeros(self.num_envs, 1, device=self.device)
        self._sent = torch.zeros(self.num_envs, most + 1, env.action_manager.total_action_dim, device=self.device)
        """The latest actions, newest first."""
        self._process = env.action_manager.process_action
        env.action_manager.process_action = self._process_late

        terms = [item for group in active(env.observation_manager.cfg).values() for item in active(group).items()]
        noise = cfg.params["observation_noise"]
        if unknown := sorted(noise.keys() - dict(terms).keys()):
            raise InputError(f"Cannot add noise to {unknown}: the task has no such observation.")
        for name, term in terms:
            if name in noise:
                term.noise = NoiseCfg(
                    func=lambda x, _, std=noise[name]: x + std * self._disturbed * torch.randn_like(x)
                )

    def __call__(
        self,
        env: ManagerBasedRLEnv,
        env_ids: torch.Tensor | slice,
        share: float,
        action_delay_steps: tuple[int, int],
        observation_noise: dict[str, float],
    ) -> float:
        ids, (least, most) = self._slots[env_ids], action_delay_steps
        disturbed = torch.rand(len(ids), device=self.device) < share
        self._disturbed[ids, 0] = disturbed.float()
        self._delays[ids] = disturbed * torch.randint_like(ids, least, most + 1)
        return share

    def _process_late(self, actions: torch.Tensor) -> None:
        """Until an episode's first action is due, that action stands in, as it does in an evaluation."""
        self._sent[:] = self._sent.roll(1, dims=1)
        self._sent[:, 0] = actions
        self._process(self._sent[self._slots, torch.minimum(self._delays, self._env.episode_length_buf)])
