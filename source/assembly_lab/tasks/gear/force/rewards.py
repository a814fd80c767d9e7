"""The gear task's reward, with a price on knocks and on a wrong seated signal."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import RewardTermCfg
from isaaclab.utils import configclass

from assembly_lab.contract import RewardCard
from assembly_lab.envs import terms
from assembly_lab.mdp.rewards import excess_force
from assembly_lab.tasks.gear.mdp.rewards import RewardsCfg as GearRewardsCfg

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

SIGNAL = "seated"
"""The name of the action term by which the policy says that the gear is seated."""


def true_signal(env: GearEnv) -> torch.Tensor:
    """1 where the gear is meshed and within the success criterion's height of its seat, else -1; (num_envs, 1)."""
    down = env.state.height < env.cfg.terminations.success.params["height_m"]
    return torch.where(env.state.meshed & down, 1.0, -1.0)[:, None]


def success_signal(env: GearEnv) -> tuple[torch.Tensor, torch.Tensor]:
    """Where the policy says that the gear is seated, and where it is."""
    return env.action_manager.get_term(SIGNAL).processed_actions[:, 0] > 0, true_signal(env)[:, 0] > 0


@RewardCard("The squared error of the seated signal: 0 when it is right, 1 when it is wrong.", low=0.0, high=1.0)
def wrong_signal(env: GearEnv) -> torch.Tensor:
    """Per second. It is a cost, so that no policy can earn by staying where the signal is easy."""
    said = env.action_manager.get_term(SIGNAL).processed_actions
    return ((said - true_signal(env))[:, 0] / 2).square().nan_to_num(1.0)


@configclass
class RewardsCfg(GearRewardsCfg):
    success = terms.SUCCESS.replace(weight=15.0)
    failure = terms.FAILURE.replace(weight=-5.0)
    effort = terms.effort(weight=-1.0, force_n=20.0, torque_nm=40.0)
    excess_force = RewardTermCfg(func=excess_force, weight=-0.15, params={"free_n": 11.0})
    wrong_signal = RewardTermCfg(func=wrong_signal, weight=-1.5)
