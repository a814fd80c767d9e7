"""The gear train task's reward."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import RewardTermCfg
from isaaclab.utils import configclass

from assembly_lab.contract import RewardCard
from assembly_lab.envs import terms
from assembly_lab.mdp.designs import stage_reward
from assembly_lab.mdp.rewards import excess_force
from assembly_lab.tasks.gear_train.mdp.stages import STAGES

if TYPE_CHECKING:
    from assembly_lab.tasks.gear_train.state import TrainEnv

MAX_FALL_MM = 50.0


@RewardCard("How far gears fell in the step with no grip on them, in millimetres.", 0.0, MAX_FALL_MM, per="step")
def fall(env: TrainEnv) -> torch.Tensor:
    """A light gear lands softly from any height, so the cost of force alone would not stop a policy dropping it."""
    state = env.state
    fallen_mm = 1000 * env.step_dt * ((-state.velocity[..., 2]).clamp(min=0) * ~state.held).sum(dim=1)
    return fallen_mm.nan_to_num(0.0).clamp(max=MAX_FALL_MM) / env.step_dt


@configclass
class RewardsCfg:
    """Guidance by gear and stage, potential-based unless a preset says otherwise; success; and costs."""

    gear1_pick = stage_reward("gear1_pick", weight=1.0)
    gear1_carry = stage_reward("gear1_carry", weight=1.0)
    gear1_insert = stage_reward("gear1_insert", weight=2.0)
    gear1_release = stage_reward("gear1_release", weight=1.0)
    gear3_pick = stage_reward("gear3_pick", weight=1.0)
    gear3_carry = stage_reward("gear3_carry", weight=1.0)
    gear3_insert = stage_reward("gear3_insert", weight=2.0)
    gear3_release = stage_reward("gear3_release", weight=1.0)
    gear2_pick = stage_reward("gear2_pick", weight=1.0)
    gear2_carry = stage_reward("gear2_carry", weight=1.0)
    gear2_insert = stage_reward("gear2_insert", weight=2.0)
    gear2_mesh = stage_reward("gear2_mesh", weight=2.0)
    gear2_release = stage_reward("gear2_release", weight=1.0)
    success = terms.SUCCESS.replace(weight=40.0)
    failure = terms.FAILURE.replace(weight=-10.0)
    effort = terms.effort(weight=-0.5, force_n=20.0, torque_nm=40.0)
    excess_force = RewardTermCfg(func=excess_force, weight=-0.15, params={"free_n": 15.0})
    fall = RewardTermCfg(func=fall, weight=-0.3)
    joint_limit = terms.JOINT_LIMIT


_MEASURED = {
    "pick": "0.8 times (1 - the hand's way to the hub / 400 mm); 1 once the gear is held or on its shaft.",
    "carry": "While the gear is held, 1 - its way to its shaft's tip / 400 mm; 1 on the shaft.",
    "insert": "Up to a half for holding the gear at its shaft's tip, and the other half for its depth on the shaft.",
    "mesh": "The share of the other gears' faces that the gear has gone down past.",
    "release": "1 when the gear is down on its shaft and not held.",
}
CARDS: dict[str, dict[str, object]] = {
    stage: {
        "measured": f"{_MEASURED[stage.partition('_')[2]]} 0 until the gears before it are down and let go.",
        "discrete": stage.endswith("release"),
    }
    for stage in STAGES
}
