"""The gear's pose as a goal: its place against the seat, and its teeth's phase against the other gear's."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ObservationTermCfg, RewardTermCfg
from isaaclab.utils import configclass

from assembly_lab.mdp.goals import at_goal
from assembly_lab.tasks.gear.env_cfg import ObservationsCfg
from assembly_lab.tasks.gear.mdp.observations import mesh_phase

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

SIDEWAYS_M, HEIGHT_M = 0.001, 0.0005
"""The tolerances. That of the phase is about a sixth of a tooth."""


def achieved_pose(env: GearEnv) -> torch.Tensor:
    """x, y and z, and the sine and cosine of the phase, in units of their tolerances."""
    offset = env.state.offset
    return torch.cat([offset[:, :2] / SIDEWAYS_M, offset[:, 2:] / HEIGHT_M, mesh_phase(env)], dim=1)


def seated_pose(env: GearEnv) -> torch.Tensor:
    """The :func:`achieved_pose` of a gear that is on its seat and in phase."""
    return torch.nn.functional.pad(torch.ones(env.num_envs, 1, device=env.device), (4, 0))


@configclass
class GoalObservationsCfg:
    @configclass
    class PolicyCfg(ObservationsCfg.PolicyCfg):
        achieved_goal = ObservationTermCfg(func=achieved_pose)
        desired_goal = ObservationTermCfg(func=seated_pose)

    policy: PolicyCfg = PolicyCfg()


@configclass
class GoalRewardsCfg:
    goal = RewardTermCfg(func=at_goal, weight=1.0, params={"achieved": achieved_pose, "desired": seated_pose})
