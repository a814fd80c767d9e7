"""The vial task's reward."""

from __future__ import annotations

from isaaclab.managers import RewardTermCfg, SceneEntityCfg
from isaaclab.utils import configclass

from assembly_lab.assets.so101 import ARM_JOINTS
from assembly_lab.mdp import rewards

_ARM = SceneEntityCfg("robot", joint_names=ARM_JOINTS)


@configclass
class RewardsCfg:
    """Potential-based guidance, a payment for success, and costs. Costs have negative weights."""

    reach = RewardTermCfg(func=rewards.potential_shaping, weight=1.0, params={"stage": "reach"})
    grasp = RewardTermCfg(func=rewards.potential_shaping, weight=0.5, params={"stage": "grasp"})
    lift = RewardTermCfg(func=rewards.potential_shaping, weight=1.0, params={"stage": "lift"})
    reorient = RewardTermCfg(func=rewards.potential_shaping, weight=1.0, params={"stage": "reorient"})
    insert = RewardTermCfg(func=rewards.potential_shaping, weight=2.0, params={"stage": "insert"})
    release = RewardTermCfg(func=rewards.potential_shaping, weight=1.0, params={"stage": "release"})
    success = RewardTermCfg(func=rewards.success, weight=10.0)
    failure = RewardTermCfg(func=rewards.failure, weight=-2.0)
    effort = RewardTermCfg(
        func=rewards.effort, weight=-1.0, params={"force_n": 10.0, "torque_nm": 6.0, "asset_cfg": _ARM}
    )
    joint_limit = RewardTermCfg(func=rewards.joint_limit, weight=-1.0, params={"margin_rad": 0.1, "asset_cfg": _ARM})
