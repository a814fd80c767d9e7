"""A scripted expert that acts through the task's own actions. It reads the true state, not the observations."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.actions.cfg import ServoActionCfg

if TYPE_CHECKING:
    from tensordict import TensorDict

    from assembly_lab.tasks.vial.state import VialEnv, VialState

JAW_OPEN_RAD, JAW_ON_VIAL_RAD, JAW_SHUT_RAD = 0.55, 0.17, -0.5
LEAST_PITCH_RAD = -0.15
"""A vial that is pressed on the floor can pivot in the jaws, and chasing it further takes the wrist to its limit."""
_MAX_LEAD = tuple(1.6 * step for step in ServoActionCfg().scale)


def _ramp(value: torch.Tensor, zero_at: float, one_at: float) -> torch.Tensor:
    return ((value - zero_at) / (one_at - zero_at)).clamp(0, 1)


def pick(state: VialState) -> torch.Tensor:
    """Come down a funnel with the vial midway between the jaws, and close them at the bottom."""
    across, along, back = state.hand_axes.unbind(dim=2)
    slack = (state.jaw - JAW_ON_VIAL_RAD).clamp(min=0) * state.gripper.lever_m / 2
    left, out, up = state.in_arm_plane(state.to_grip - across * slack[:, None]).unbind(dim=1)
    roll = torch.atan2((torch.linalg.cross(along, state.axis) * back).sum(dim=1), (along * state.axis).sum(dim=1))
    miss = torch.hypot(left, out / 2) + 0.03 * roll.abs()
    hover = 0.03 * _ramp(miss, 0.008, 0.02)
    pitch = math.pi / 2 - 0.03 - 3.5 * (state.hand[:, 2] - 0.025).clamp(min=0) - state.hand[:, 3]
    closing = _ramp(torch.hypot(miss / 2, up), 0.008, 0.004)
    jaw = JAW_OPEN_RAD + closing * (JAW_SHUT_RAD - JAW_OPEN_RAD) - state.jaw
    return torch.stack([left, out, up + hover, pitch, roll, jaw], dim=1)


def carry(state: VialState) -> torch.Tensor:
    """Lift, turn the vial as far as its height leaves room for, cross over the rim, and come down a funnel."""
    parts = state.parts
    _, radius, height, hand_pitch, roll, _ = state.hand.unbind(dim=1)
    _, axis_out, axis_up = state.in_arm_plane(state.axis).unbind(dim=1)
    at_rack = _ramp(state.to_opening[:, :2].norm(dim=1), 0.06, 0.04)
    rise = math.pi / 2 * torch.maximum(_ramp(height, 0.025, parts.grip_m + 0.05), at_rack)
    pitch = (torch.atan2(axis_up, axis_out) - rise).maximum(LEAST_PITCH_RAD - hand_pitch)

    # Steer the held point, which stays put while the vial turns, to where it must be when the vial is upright.
    # Once it is nearly upright, steer its bottom, as a vial that is crooked in the jaws would land on the rim.
    lean = state.axis[:, :2].norm(dim=1, keepdim=True)
    to_goal = state.in_arm_plane(state.to_opening - state.axis * parts.grip_m * _ramp(lean, 0.12, 0.25))
    left, out = to_goal[:, 0], to_goal[:, 1] + radius
    arc, out = radius * torch.atan2(left, out), torch.hypot(left, out) - radius
    clear = _ramp(state.bottom[:, 2], parts.rim_m - 0.01, parts.rim_m + 0.005)
    arc = arc - torch.where(state.in_opening, 0.0, (1 - clear) * 0.13)
    out = out - 0.09 * (1 - _ramp(height, 0.02, 0.12)) * ~state.in_opening
    arc = torch.where(state.in_opening, arc, arc * _ramp(height, 0.025, 0.05))

    play = parts.wall_m - parts.body_m / 2
    miss = state.to_opening[:, :2].norm(dim=1) + 0.02 * lean[:, 0]
    above = torch.where(state.in_opening, 0.0, _ramp(miss, 0.001 + 0.5 * play, 0.003 + 1.5 * play))
    hover = parts.rim_m + 0.015 - parts.floor_m
    up = torch.lerp((state.to_opening[:, 2] - 0.001).clamp(min=-0.03), state.to_opening[:, 2] + hover, above)
    return torch.stack([arc, out, up, pitch, -roll, torch.full_like(up, JAW_SHUT_RAD)], dim=1)


def let_go(state: VialState) -> torch.Tensor:
    """Open the jaws, ease the fixed one off the vial, and back away."""
    opened = _ramp(state.jaw, JAW_ON_VIAL_RAD + 0.03, 0.4)
    left, out, up = state.in_arm_plane(state.to_grip).unbind(dim=1)
    _, _, _, pitch, roll, jaw = state.hand.unbind(dim=1)
    return torch.stack([left + 0.01 * opened, out - 0.04 * opened, up, -pitch, -roll, JAW_OPEN_RAD - jaw], dim=1)


def lead_for(state: VialState, move: torch.Tensor) -> torch.Tensor:
    """The target's lead for a move left, outwards and up (m), and in pitch, roll and the jaw (rad); (num_envs, 6)."""
    left, *others = (0.6 * move).unbind(dim=1)
    leads = zip([left / state.hand[:, 1], *others], _MAX_LEAD, strict=True)
    return torch.stack([lead.clamp(-most, most) for lead, most in leads], dim=1)


def plan(state: VialState, release: bool = True) -> torch.Tensor:
    """Pick, carry or let go, by the state alone. On an estimate of the state, this is the hybrid's controller."""
    move = torch.where(state.held[:, None], carry(state), pick(state))
    if release:
        placed = state.in_opening & ((state.above_floor < 0.003) | ~state.held)
        move = torch.where(placed[:, None], let_go(state), move)
    return lead_for(state, move)


class VialExpert:
    """Follows :func:`plan`. It has no memory, so it can label any state of a learner's."""

    def __init__(self, env: VialEnv, release: bool = True) -> None:
        self._env = env
        self._arm = env.action_manager.get_term("arm")
        self._release = release

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        return self._arm.seek(plan(self._env.state, self._release))

    def act(self, move: torch.Tensor) -> torch.Tensor:
        """The actions for a move."""
        return self._arm.seek(lead_for(self._env.state, move))
