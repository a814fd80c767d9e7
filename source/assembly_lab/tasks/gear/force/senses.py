"""The arm's senses, relative to its one estimate of the seat.

Nothing here reads the gear, the installed gear's angle or a contact sensor. Vectors have the world's axes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.senses import position_noise, wrench_beyond_tcp
from assembly_lab.mdp.starts import pose_error
from assembly_lab.parts.gears import GearSetCfg
from assembly_lab.quantities import BASE, XYZ_M, Quantity
from assembly_lab.tasks.gear.mdp.starts import grip_height

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

SEAT_ESTIMATE = Quantity(
    "seat_estimate",
    "m",
    BASE,
    "Where the centre of the gear's lower face is believed to come to rest. Keep it fixed for an episode.",
    XYZ_M,
)


def estimated_offset(env: GearEnv) -> torch.Tensor:
    """From the estimate of the seat to where the gear's lower face would be in a perfect grip (m), (num_envs, 3)."""
    seat = SEAT_ESTIMATE.read(lambda: env.pose("installed")[:, :3] - env.scene.env_origins)
    offset = env.hand.tcp_pose()[:, :3] - seat + pose_error(env)
    offset[:, 2] -= grip_height(env.cfg.parts)
    return offset


def hand_offset(env: GearEnv) -> torch.Tensor:
    """:func:`estimated_offset`, with the encoders' noise."""
    return estimated_offset(env) + position_noise(env)


def hand_offset_near(env: GearEnv, scale_m: float) -> torch.Tensor:
    """:func:`magnified` of :func:`hand_offset`."""
    return magnified(hand_offset(env), env.cfg.parts, scale_m)


def magnified(offset: torch.Tensor, parts: GearSetCfg, scale_m: float) -> torch.Tensor:
    """x, y and the heights above the seat, the teeth and the shaft's tip, each saturating at 1 beyond ``scale_m``."""
    heights = [offset[:, 2:] - level for level in (parts.face_width_m, parts.shaft_height_m)]
    return torch.tanh(torch.cat([offset, *heights], dim=1) / scale_m)


def wrist_wrench(env: GearEnv) -> torch.Tensor:
    """The load on the hand, with the gear's weight and without its own: force (N), then torque (N m).

    The torque is about the point of :func:`estimated_offset`, so that it says where the gear's face is touched.
    """
    return wrench_beyond_tcp(env, grip_height(env.cfg.parts))
