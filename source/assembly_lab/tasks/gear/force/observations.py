"""The actor's observations and the critic's.

rsl_rl's normaliser adds 0.01 to each deviation, so small quantities are scaled up.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ObservationGroupCfg, ObservationTermCfg
from isaaclab.utils import configclass
from isaaclab_tasks.utils import preset

from assembly_lab.contract import DELAY
from assembly_lab.mdp.actions import targets
from assembly_lab.mdp.senses import VELOCITY_SCALE, WRENCH_SCALE, hand_velocity, hand_yaw, last_motion, start_variables
from assembly_lab.tasks.gear.force import senses
from assembly_lab.tasks.gear.mdp import observations

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

HISTORY = preset(default=8, recurrent=0)
"""Steps, oldest first. A recurrent actor keeps its own."""


def true_offset(env: GearEnv) -> torch.Tensor:
    """From the seat to the gear (m)."""
    return env.state.offset


def true_offset_near(env: GearEnv, scale_m: float) -> torch.Tensor:
    """:func:`.senses.magnified` of :func:`true_offset`."""
    return senses.magnified(env.state.offset, env.cfg.parts, scale_m)


@configclass
class SensedCfg(ObservationGroupCfg):
    hand_offset = ObservationTermCfg(func=senses.hand_offset, scale=1000.0)
    hand_offset_near = ObservationTermCfg(func=senses.hand_offset_near, params={"scale_m": 0.004})
    hand_yaw = ObservationTermCfg(func=hand_yaw)
    hand_velocity = ObservationTermCfg(func=hand_velocity, scale=VELOCITY_SCALE, history_length=HISTORY)
    wrist_wrench = ObservationTermCfg(
        func=senses.wrist_wrench, clip=(-30.0, 30.0), scale=WRENCH_SCALE, history_length=HISTORY
    )
    target_lead = ObservationTermCfg(func=targets.target_lead, history_length=HISTORY)
    last_motion = ObservationTermCfg(func=last_motion, history_length=HISTORY)


@configclass
class TrueStateCfg(ObservationGroupCfg):
    true_offset = ObservationTermCfg(func=true_offset, scale=1000.0)
    true_offset_near = ObservationTermCfg(func=true_offset_near, params={"scale_m": 0.002})
    mesh_phase = ObservationTermCfg(func=observations.mesh_phase)
    contact_force = ObservationTermCfg(func=observations.contact_force, clip=(-20.0, 20.0))
    position_errors = ObservationTermCfg(
        func=start_variables,
        params={"names": ["pose_error_x_m", "pose_error_y_m", "pose_error_z_m", "grasp_x_m", "grasp_z_m"]},
        scale=1000.0,
    )
    dynamics = ObservationTermCfg(
        func=start_variables,
        params={"names": ["friction", DELAY, "stiffness_scale", "damping_scale", "joint_friction_nm"]},
    )
    hand_yaw = ObservationTermCfg(func=hand_yaw)
    hand_velocity = ObservationTermCfg(func=hand_velocity, scale=VELOCITY_SCALE)
    target_lead = ObservationTermCfg(func=targets.target_lead)
    last_motion = ObservationTermCfg(func=last_motion, history_length=2)


@configclass
class ObservationsCfg:
    policy: SensedCfg = SensedCfg()
    critic: TrueStateCfg = TrueStateCfg()
