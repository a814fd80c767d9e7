"""Scripts that seat the gear: an expert that reads the true state, and a controller for an estimate of it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import torch

from assembly_lab.parts.gears import PRESSURE_ANGLE

if TYPE_CHECKING:
    from tensordict import TensorDict

    from assembly_lab.tasks.gear.state import GearEnv, GearState

GAIN = 0.4
NEAR_EDGE_M = 0.0006
"""A gear that rests on the shaft's tip or on the other's teeth is this near to their height, however it tilts."""
BRAKING_M = 0.007
"""A knock would tilt a short hub in the fingers, so that gear is lined up from this far above an edge."""
PRESS_M = 0.002
"""How far under the hand the controller's target may be: 5 N with the default spring."""


def _error(state: GearState, floor: torch.Tensor) -> torch.Tensor:
    """From being centred and in phase at the height ``floor``: x, y, z (m) and yaw (rad), shape (num_envs, 4)."""
    return torch.cat([state.offset[:, :2], (state.height - floor)[:, None], state.mesh_error[:, None]], dim=1)


def settle(env: GearEnv, floor: torch.Tensor) -> torch.Tensor:
    """The actions that bring the gear to rest, centred and in phase, at exactly the height ``floor``."""
    return correct(env, _error(env.state, floor))


def correct(env: GearEnv, error: torch.Tensor) -> torch.Tensor:
    """The actions that take an error in x, y, z (m) and yaw (rad) to zero.

    The target keeps moving for as long as an error remains, so the gear's weight and friction leave none. Joint and
    hybrid actions can only set how far it leads.
    """
    arm, velocity = env.action_manager.get_term("arm"), env.state.velocity
    move = -GAIN * (error + torch.cat([velocity[:, :3], velocity[:, 5:]], dim=1) * env.step_dt)
    return (move / arm.scale).clamp(-1, 1) if arm.task_space else arm.seek(move)


def tooth_slack(env: GearEnv) -> torch.Tensor:
    """By how much (m, along the pitch circle) the teeth would miss each other if the gear went straight down."""
    state, parts = env.state, env.state.parts
    seat = env.scene["installed"].data.root_link_pose_w.torch
    heading, (x, y, _) = 2 * torch.atan2(seat[:, 5], seat[:, 6]), state.offset.unbind(dim=1)
    towards, along = x * heading.cos() + y * heading.sin(), y * heading.cos() - x * heading.sin()
    off_centre = (along + state.mesh_error * parts.radius(parts.teeth)).abs()
    return parts.backlash_m / 2 - towards * math.tan(PRESSURE_ANGLE) - off_centre


class GearExpert:
    """Centres the gear and turns it into phase while it descends. If it lands on an edge, it lifts off and lines up."""

    def __init__(self, env: GearEnv) -> None:
        self._env = env
        self._arm = env.action_manager.get_term("arm")

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        state = self._env.state
        parts = state.parts
        centred = state.on_shaft | (state.lateral < parts.clearance_m / 2 + parts.chamfer_m / 2)
        in_phase = state.meshed | (state.mesh_error.abs() * parts.radius(parts.teeth) < parts.backlash_m / 2)
        floor = torch.where(in_phase, -0.0005, parts.face_width_m + 0.001)
        descend = self._arm.seek(-GAIN * _error(state, torch.where(centred, floor, parts.shaft_height_m + 0.002)))

        on_teeth = ~state.meshed & (tooth_slack(self._env) < 0)
        edge = torch.where(centred, parts.face_width_m, parts.shaft_height_m)
        above, within = state.height - edge, BRAKING_M if parts.has_short_hub else NEAR_EDGE_M
        blocked = (~centred | on_teeth) & (above > -NEAR_EDGE_M) & (above < within)
        return torch.where(blocked[:, None], settle(self._env, edge + NEAR_EDGE_M / 2), descend)


def press_home(estimate: GearState) -> torch.Tensor:
    """The hybrid's controller: servo to the estimated axis and phase and, once near, press down gently.

    It does not wait for a perfect fit as the expert does, since a right correction looks like a misfit to it.
    """
    parts = estimate.parts
    lead = -GAIN * _error(estimate, torch.where(estimate.lateral < 0.004, -0.002, parts.shaft_height_m + 0.003))
    lead[:, 2] = torch.where(estimate.height < parts.shaft_height_m + 0.005, lead[:, 2].clamp(min=-PRESS_M), lead[:, 2])
    return lead
