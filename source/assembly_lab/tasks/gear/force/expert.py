"""The Force task's true-state expert, which teaches the warm start."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp import motions
from assembly_lab.tasks.gear.force.rewards import true_signal
from assembly_lab.tasks.gear.force.senses import estimated_offset

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

TOUCHING_M = 0.0002
FRICTION_LEAD_M = 0.002
"""The lead that it takes to slide the gear over the shaft's tip at all."""
LEAN_FROM_M, TURN_FROM_M = 0.003, 0.002
"""The heights above the teeth at which the gear starts to lean on the shaft, and to turn."""
CAUGHT_DEPTH_M, CAUGHT_OFF_M = 0.0001, 0.0007
"""The teeth have caught when they are this far into the gaps, and no further than this off along the pitch circle."""


def upward_push(env: GearEnv) -> torch.Tensor:
    """What holds the gear up besides the hand (N): the wrist's true reading, plus the gear's nominal weight."""
    return env.hand.wrench()[:, 2] - env.cfg.parts.mass_kg * env.cfg.sim.gravity[2]


class TouchMoves:
    """Reads the true state, but acts on a fact only once the wrist could have felt it, so a learner can copy it.

    It descends over the estimate until it touches, slides to the shaft's true axis, and turns until the teeth catch.
    """

    def __init__(self, env: GearEnv) -> None:
        self._env = env
        self._arm = env.action_manager.get_term("arm")
        self._descend = motions.Descent(env.cfg.parts, env.step_dt)

    def aim(self) -> torch.Tensor:
        """From the seat to the gear (m), as far as the learner can know it before the first touch."""
        return estimated_offset(self._env)

    def __call__(self, observations: object) -> torch.Tensor:
        env, arm, state = self._env, self._arm, self._env.state
        parts, offset, lead = state.parts, self.aim(), arm.lead() * arm.scale
        touched = state.height < parts.shaft_height_m + TOUCHING_M
        above_teeth = state.height - parts.face_width_m
        sideways, turn = motions.approach(offset, arm.hand()[:, 3], lead)

        to_axis = -state.offset[:, :2]
        searching = motions.slide(to_axis + motions.no_longer_than(2 * to_axis, FRICTION_LEAD_M), lead)
        centred_lead = to_axis / 2
        centred_lead[:, 1] += motions.TURN_LEAN_M * (~state.meshed & (above_teeth < LEAN_FROM_M))
        centring = motions.SEEK_GAIN * (centred_lead - lead[:, :2])
        sideways = torch.where(state.on_shaft[:, None], centring, torch.where(touched[:, None], searching, sideways))

        in_phase = state.mesh_error.abs() * parts.radius(parts.teeth) < CAUGHT_OFF_M
        caught = state.meshed | (state.on_shaft & in_phase & (above_teeth < -CAUGHT_DEPTH_M))
        easing = -motions.SEEK_GAIN * (lead[:, 3] + caught * state.mesh_error / 2)
        turning = state.on_shaft & ~caught & (above_teeth < TURN_FROM_M)
        turn = torch.where(turning, motions.TURN_STEP_RAD, torch.where(touched, easing, turn))

        down = self._descend(offset[:, 2], state.on_shaft, state.meshed, upward_push(env), lead)
        motion = torch.cat([sideways, down[:, None], turn[:, None]], dim=1) / arm.scale
        return motion.clamp(-1.0, 1.0)


class TouchExpert(TouchMoves):
    """The moves, and the true seated signal."""

    def __call__(self, observations: object) -> torch.Tensor:
        return torch.cat([super().__call__(observations), true_signal(self._env)], dim=1)
