"""A reward that is a pure function of the goal achieved and the goal desired, so that a learner can relabel it.

A goal task's ``policy`` group ends with the terms :data:`ACHIEVED` and :data:`DESIRED`. Both are in units of the
tolerance: a goal is reached within a distance of 1.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import torch

from assembly_lab.contract import RewardCard

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

ACHIEVED, DESIRED = "achieved_goal", "desired_goal"
REWARD = "goal"
"""The name of the task's one reward term."""

type Goal = Callable[[ManagerBasedRLEnv], torch.Tensor]


def reached(achieved: torch.Tensor, desired: torch.Tensor) -> torch.Tensor:
    """1 where the goal is reached, and 0 elsewhere."""
    return ((achieved - desired).norm(dim=-1) < 1).float()


@RewardCard("1 on each step that ends within the tolerance of the goal.", low=0.0, high=1.0, per="step", discrete=True)
def at_goal(env: ManagerBasedRLEnv, achieved: Goal, desired: Goal) -> torch.Tensor:
    return reached(achieved(env), desired(env)) / env.step_dt


def goal_features(observation: torch.Tensor, achieved: torch.Tensor, desired: torch.Tensor) -> torch.Tensor:
    """What a network is given. The scale is linear within a tolerance of the goal, and logarithmic far from it."""
    return torch.cat([observation, achieved - desired], dim=-1).asinh() / 2
