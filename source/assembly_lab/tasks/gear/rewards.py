"""The gear task's reward."""

from __future__ import annotations

from isaaclab.managers import RewardTermCfg, SceneEntityCfg
from isaaclab.utils import configclass

from assembly_lab.assets.panda import ARM_JOINTS
from assembly_lab.mdp import rewards

_ARM = SceneEntityCfg("robot", joint_names=ARM_JOINTS)


@configclass
class RewardsCfg:
    """Potential-based guidance, a payment for success, and costs. Costs have negative weights."""

    approach = RewardTermCfg(func=rewards.potential_shaping, weight=3.0, params={"stage": "approach"})
    align = RewardTermCfg(func=rewards.potential_shaping, weight=1.5, params={"stage": "align"})
    mesh = RewardTermCfg(func=rewards.potential_shaping, weight=1.0, params={"stage": "mesh"})
    seat = RewardTermCfg(func=rewards.potential_shaping, weight=2.0, params={"stage": "seat"})
    success = RewardTermCfg(func=rewards.success, weight=10.0)
    failure = RewardTermCfg(func=rewards.failure, weight=-2.0)
    effort = RewardTermCfg(
        func=rewards.effort, weight=-2.0, params={"force_n": 20.0, "torque_nm": 40.0, "asset_cfg": _ARM}
    )
    joint_limit = RewardTermCfg(func=rewards.joint_limit, weight=-1.0, params={"margin_rad": 0.1, "asset_cfg": _ARM})
