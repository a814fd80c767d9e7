"""The actor's observations and the critic's.

The actor's are relative to the gear whose turn it is, so that one skill serves all three. None of them reads a gear,
a tooth phase or a contact sensor. Lengths and speeds pass through asinh, which keeps both a tenth of a millimetre at
the shaft and the way to the tray in view.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ObservationGroupCfg, ObservationTermCfg
from isaaclab.utils import configclass

from assembly_lab.contract import DELAY
from assembly_lab.mdp import senses
from assembly_lab.mdp.uncertainty import POSE_ERRORS
from assembly_lab.tasks.gear_train.layout import MIDDLE, layout_of, of_gear
from assembly_lab.tasks.gear_train.mdp.turns import turns_of

if TYPE_CHECKING:
    from assembly_lab.tasks.gear_train.state import TrainEnv

HISTORY = 6
"""Steps, oldest first."""


def goal_offset(env: TrainEnv, scale_m: float) -> torch.Tensor:
    """From the goal to the hand: x, y and z, the distance in x and y, and then the heights above three edges.

    The edges are the other gears' teeth, the shaft's tip and the top of whatever might be in the way. The same seven
    follow, saturating beyond twice ``scale_m``.
    """
    turns, layout = turns_of(env), layout_of(env)
    face = turns.face() + senses.position_noise(env)
    offset = face - turns.goal()
    above = [
        offset[:, 2] - layout.teeth_top_m,
        offset[:, 2] - layout.shaft_m[turns.gear()],
        face[:, 2] - turns.skyline(),
    ]
    lengths = torch.cat([offset, torch.stack([offset[:, :2].norm(dim=1), *above], dim=1)], dim=1) / scale_m
    return torch.cat([lengths.asinh(), (lengths / 2).tanh()], dim=1)


def turn(env: TrainEnv) -> torch.Tensor:
    """Whether the hand holds the gear, whether that gear has to mesh, and whether all three have been let go."""
    turns = turns_of(env)
    holding = turns.holding()
    return torch.stack([holding, holding & (turns.gear() == MIDDLE), turns.finished()], dim=1).float()


def fingers(env: TrainEnv, scale_m: float) -> torch.Tensor:
    """Whether the fingers were last told to close, and how much wider than the hub they are, saturating."""
    turns = turns_of(env)
    return torch.stack([turns.closing().float(), (turns.slack() / scale_m).tanh()], dim=1)


def hand_velocity(env: TrainEnv, speed_m_s: float, spin_rad_s: float) -> torch.Tensor:
    """Along x, y and z, and about z."""
    return _compressed(senses.hand_velocity(env), speed_m_s, spin_rad_s)


def target_lead(env: TrainEnv, scale_m: float, scale_rad: float) -> torch.Tensor:
    """How far the controller's target is ahead of the hand, counting the actions that are still on their way."""
    arm = env.action_manager.get_term("arm")
    return _compressed(arm.lead() * arm.scale, scale_m, scale_rad)


def wrist_wrench(env: TrainEnv) -> torch.Tensor:
    """Force (N) and torque (N m) about the gear's nominal lower face, less the nominal weight of a held gear."""
    turns = turns_of(env)
    wrench = senses.wrench_beyond_tcp(env, layout_of(env).grip_m[turns.gear()])
    wrench[:, 2] += turns.payload_n()
    return torch.cat([wrench[:, :3].clamp(-15.0, 15.0), wrench[:, 3:].clamp(-0.15, 0.15)], dim=1)


def true_offset(env: TrainEnv, scale_m: float) -> torch.Tensor:
    """From its seat to the gear whose turn it is, and how far the hand is from gripping that gear."""
    lengths = torch.cat([env.state.offset, env.state.to_grip[..., None]], dim=2)
    return (of_gear(lengths, turns_of(env).gear()) / scale_m).asinh()


def mesh_phase(env: TrainEnv) -> torch.Tensor:
    """Sine and cosine of each pair's phase error, where one tooth is a full turn."""
    phase = env.state.mesh_error * 2 / layout_of(env).module_m
    return torch.cat([phase.sin(), phase.cos()], dim=1)


def true_progress(env: TrainEnv) -> torch.Tensor:
    """Each stage's potential."""
    return torch.stack(list(env.state.progress.values()), dim=1)


def _compressed(motion: torch.Tensor, length: float, angle: float) -> torch.Tensor:
    return torch.cat([motion[:, :3] / length, motion[:, 3:] / angle], dim=1).asinh()


_VELOCITY = ObservationTermCfg(func=hand_velocity, params={"speed_m_s": 0.01, "spin_rad_s": 0.1})
_LEAD = ObservationTermCfg(func=target_lead, params={"scale_m": 0.002, "scale_rad": 0.03})


@configclass
class SensedCfg(ObservationGroupCfg):
    goal_offset = ObservationTermCfg(func=goal_offset, params={"scale_m": 0.002})
    turn = ObservationTermCfg(func=turn)
    fingers = ObservationTermCfg(func=fingers, params={"scale_m": 0.005})
    hand_yaw = ObservationTermCfg(func=senses.hand_yaw)
    hand_velocity = _VELOCITY.replace(history_length=HISTORY)
    wrist_wrench = ObservationTermCfg(func=wrist_wrench, scale=senses.WRENCH_SCALE, history_length=HISTORY)
    target_lead = _LEAD.replace(history_length=HISTORY)
    last_motion = ObservationTermCfg(func=senses.last_motion, history_length=HISTORY)


@configclass
class TrueStateCfg(ObservationGroupCfg):
    true_offset = ObservationTermCfg(func=true_offset, params={"scale_m": 0.002})
    true_progress = ObservationTermCfg(func=true_progress)
    mesh_phase = ObservationTermCfg(func=mesh_phase)
    position_errors = ObservationTermCfg(func=senses.start_variables, params={"names": list(POSE_ERRORS)}, scale=1000.0)
    dynamics = ObservationTermCfg(
        func=senses.start_variables,
        params={"names": ["friction", DELAY, "stiffness_scale", "damping_scale", "joint_friction_nm"]},
    )
    hand_velocity = _VELOCITY
    target_lead = _LEAD


@configclass
class ObservationsCfg:
    policy: SensedCfg = SensedCfg()
    critic: TrueStateCfg = TrueStateCfg()
