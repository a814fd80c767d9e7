"""What the gear's camera student feels, and the script that teaches it. It is given no estimate of the seat."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ObservationGroupCfg, ObservationTermCfg
from isaaclab.utils import configclass

from assembly_lab.mdp import senses
from assembly_lab.mdp.actions import targets
from assembly_lab.tasks.gear.force.expert import TouchMoves
from assembly_lab.tasks.gear.force.senses import magnified
from assembly_lab.tasks.gear.mdp.starts import SEAT, grip_height

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

HISTORY = 6


def hand_height(env: GearEnv) -> torch.Tensor:
    """Of the gear's lower face in a perfect grip, above the seat of a fixture that stands on the table (m)."""
    return env.hand.tcp_pose()[:, 2:3] - grip_height(env.cfg.parts) - SEAT[2]


def hand_height_near(env: GearEnv, scale_m: float) -> torch.Tensor:
    """:func:`hand_height`, magnified near the seat, the teeth and the shaft's tip."""
    return magnified(torch.nn.functional.pad(hand_height(env), (2, 0)), env.cfg.parts, scale_m)[:, 2:]


def wrist_wrench(env: GearEnv, noise_n: float, noise_nm: float) -> torch.Tensor:
    """Force (N), then torque (N m) about the gear's nominal lower face, with noise of these standard deviations."""
    wrench = senses.true_wrench_beyond_tcp(env, grip_height(env.cfg.parts))
    force_noise, torque_noise = senses.normal(env, "wrist", wrench).split(3, dim=1)
    return wrench + torch.cat([noise_n * force_noise, noise_nm * torque_noise], dim=1)


@configclass
class TouchCfg(ObservationGroupCfg):
    hand_height_near = ObservationTermCfg(func=hand_height_near, params={"scale_m": 0.004})
    wrist_wrench = ObservationTermCfg(
        func=wrist_wrench,
        params={"noise_n": 0.5, "noise_nm": 0.005},
        clip=(-30.0, 30.0),
        scale=senses.WRENCH_SCALE,
        history_length=HISTORY,
    )
    recent_lead = ObservationTermCfg(func=targets.target_lead, history_length=HISTORY)
    last_motion = ObservationTermCfg(func=senses.last_motion, history_length=HISTORY)


class SightedExpert(TouchMoves):
    """Descends over the shaft's true axis, which the camera shows, and finds the teeth's phase by touch.

    A policy that reads the phase turns the shorter way. A student cannot tell which that is, so it would not turn.
    """

    def aim(self) -> torch.Tensor:
        return torch.cat([self._env.state.offset[:, :2], hand_height(self._env)], dim=1)
