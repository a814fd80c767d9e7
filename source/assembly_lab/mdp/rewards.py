"""Reward terms that the tasks share.

Isaac Lab multiplies every term by the control period. Rates (effort, joint limits) want that; one-off rewards
and potential differences divide it out, so that they are worth the same at any control rate.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ManagerTermBase, RewardTermCfg, SceneEntityCfg

from assembly_lab.contract import RewardCard

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv

MAX_EXCESS_N = 70.0


def shaping_reward(before: torch.Tensor, after: torch.Tensor, terminated: torch.Tensor, gamma: float) -> torch.Tensor:
    """``gamma * phi(s') - phi(s)``. A terminal state has no potential; a truncated one keeps it, as PPO bootstraps."""
    return gamma * torch.where(terminated, 0.0, after) - before


def stage_progress(env: AssemblyEnv, stage: str) -> torch.Tensor:
    """How far along a stage is, from 0 to 1."""
    return env.state.progress[stage]


STAGE_CARD = RewardCard(measured="A stage's progress, from 0 to 1.", low=-1.0, high=1.0, per="step")
"""A task says what each of its stages measures in ``TaskOffer.cards``."""


@replace(STAGE_CARD, paid="Pays gamma * progress after - progress before.", potential=stage_progress)
class potential_shaping(ManagerTermBase):
    """Rewards changes in one of ``env.state.progress``, a potential from 0 to 1.

    The discounted sum over an episode depends only on its start, so hovering, rocking, dawdling and doing a stage
    twice earn nothing.
    """

    def __init__(self, cfg: RewardTermCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self._potential = torch.zeros(self.num_envs, device=self.device)

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        self._potential[env_ids] = self._env.state.progress[self.cfg.params["stage"]][env_ids]

    def __call__(self, env: AssemblyEnv, stage: str) -> torch.Tensor:
        potential = env.state.progress[stage]
        reward = shaping_reward(self._potential, potential, env.termination_manager.terminated, env.cfg.gamma)
        self._potential[:] = potential
        return reward / env.step_dt


@RewardCard("1, once, when the success termination fires.", low=0.0, high=1.0, per="step", discrete=True)
class success(ManagerTermBase):
    """1, once, when the success termination fires. Its episode total is logged as the task reward."""

    def __init__(self, cfg: RewardTermCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        succeeded = self._env.termination_manager.get_term("success")[env_ids]
        self._env.extras["log"]["Metrics/task_reward"] = self.cfg.weight * succeeded

    def __call__(self, env: AssemblyEnv) -> torch.Tensor:
        return env.termination_manager.get_term("success") / env.step_dt


@RewardCard("1, once, on any termination but success.", low=0.0, high=1.0, per="step", discrete=True)
def failure(env: AssemblyEnv) -> torch.Tensor:
    """1, once, on any termination but success, so that ending an episode is no way out of the running costs."""
    endings = env.termination_manager
    return (endings.terminated & ~endings.get_term("success")) / env.step_dt


@RewardCard("(peak contact force / force_n)^2 + the sum of (joint torque / torque_nm)^2.", low=0.0, high=25.0)
def effort(env: AssemblyEnv, force_n: float, torque_nm: float, asset_cfg: SceneEntityCfg) -> torch.Tensor:
    """Per second: the squares of the peak contact force and of the joint torques beyond gravity's, each scaled."""
    robot = env.scene[asset_cfg.name]
    torque = robot.actuators.applied_effort.torch - robot.data.gravity_compensation_forces.torch
    cost = (env.state.peak_force / force_n) ** 2 + (torque[:, asset_cfg.joint_ids] / torque_nm).square().sum(dim=1)
    return cost.nan_to_num(0.0).clamp(max=25.0)


@RewardCard("The step's peak contact force beyond free_n, in newtons.", low=0.0, high=MAX_EXCESS_N, per="step")
def excess_force(env: AssemblyEnv, free_n: float) -> torch.Tensor:
    """A knock lasts one tick, so a cost per second hardly notices it. This one is paid in full for each step."""
    return (env.state.peak_force - free_n).nan_to_num(0.0).clamp(0.0, MAX_EXCESS_N) / env.step_dt


@RewardCard("The sum over the joints of how far each is inside margin_rad of a limit.", low=0.0, high=7.0)
def joint_limit(env: AssemblyEnv, margin_rad: float, asset_cfg: SceneEntityCfg) -> torch.Tensor:
    """Per second: for each joint, 0 outside a margin from its limits, rising to 1 at the limit."""
    data = env.scene[asset_cfg.name].data
    position, limits = data.joint_pos.torch, data.joint_pos_limits.torch
    room = torch.minimum(position - limits[..., 0], limits[..., 1] - position)[:, asset_cfg.joint_ids]
    return (1 - room / margin_rad).clamp(0, 1).sum(dim=1).nan_to_num(0.0)
