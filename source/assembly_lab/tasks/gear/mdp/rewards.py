"""The gear task's reward."""

from __future__ import annotations

from isaaclab.managers import RewardTermCfg
from isaaclab.utils import configclass
from isaaclab_tasks.utils import preset

from assembly_lab.envs import terms
from assembly_lab.mdp.designs import stage_reward
from assembly_lab.mdp.rewards import excess_force


@configclass
class RewardsCfg:
    """Guidance by stage, potential-based unless a preset says otherwise; success; and costs, with negative weights."""

    approach = stage_reward("approach", weight=3.0)
    align = stage_reward("align", weight=1.5)
    mesh = stage_reward("mesh", weight=1.0)
    seat = stage_reward("seat", weight=2.0)
    success = terms.SUCCESS
    failure = terms.FAILURE
    effort = terms.effort(weight=-2.0, force_n=20.0, torque_nm=40.0)
    joint_limit = terms.JOINT_LIMIT
    # With an error in the pose, the gear cannot pass the chamfer untouched, and `effort` hardly notices one knock.
    excess_force = preset(default=None, wide=RewardTermCfg(func=excess_force, weight=-0.1, params={"free_n": 12.0}))


_LOWER = "The curriculum starts the gear higher after each success."
CARDS: dict[str, dict[str, object]] = {
    "approach": {"measured": "1 - the way to the shaft's tip / 80 mm.", "harder": _LOWER},
    "align": {
        "measured": "1 / (1 + the offset from the shaft's axis / 2 mm); 1 on the shaft.",
        "harder": "The curriculum starts the gear further off the axis as it starts it higher.",
    },
    "mesh": {
        "measured": "How near the teeth are to being in phase, times align; 1 when meshed.",
        "harder": "The curriculum starts the teeth further out of phase as it starts the gear higher.",
    },
    "seat": {"measured": "The share of the shaft's length that the gear has gone down.", "harder": _LOWER},
    "success": {"harder": _LOWER},
}
