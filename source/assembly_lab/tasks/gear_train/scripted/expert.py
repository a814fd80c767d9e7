"""The expert, which teaches the policy."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import torch

from assembly_lab.mdp import motions
from assembly_lab.tasks.gear_train.layout import MIDDLE, layout_of, of_gear
from assembly_lab.tasks.gear_train.mdp.turns import turns_of

if TYPE_CHECKING:
    from assembly_lab.tasks.gear_train.state import TrainEnv

TRAVEL_GAIN = 0.5
HEADROOM_M = 0.007
"""Above the skyline, on the way."""
NEAR_M, FUNNEL_M = 0.004, 0.008
"""The hand comes down within the first of the goal, and stays up beyond both together."""
GRIP_YAW_RAD = -0.3
CLOSE_WITHIN_M, KEEP_CLOSING_M = 0.002, 0.005
TOUCHING_M = 0.0002
FRICTION_LEAD_M = 0.002
TURN_FROM_M = 0.002
TURN_STEP_RAD = 0.025
TURN_RANGE_RAD = 0.6
STICKING_N = 1.5
BUTTING_NM, LIFT_N_NM = 0.08, 60.0
CAUGHT_M = 0.0025
LANDED_M, LANDED_N = 0.0008, 2.5
DESCENT = {
    "margin_m": 0.002,
    "shaft_speed_m_s": 0.03,
    "touch_speed_m_s": 0.008,
    "search_force_n": 4.2,
    "seat_force_n": 10.0,
}


class _Edges(NamedTuple):
    face_width_m: float
    shaft_height_m: torch.Tensor


class TrainExpert:
    """Travels by the estimates. It reads the true state at the shaft, but only what the wrist could have felt there."""

    def __init__(self, env: TrainEnv) -> None:
        self._env, self._layout, self._turns = env, layout_of(env), turns_of(env)
        self._arm = env.action_manager.get_term("arm")

    def __call__(self, observations: object) -> torch.Tensor:
        turns, lead = self._turns, self._arm.lead() * self._arm.scale
        offset, holding = turns.face() - turns.goal(), turns.holding()
        move = self._travel(offset, lead, holding)
        seating, landed = self._seat(offset, lead, move)
        move = torch.where(holding[:, None], seating, move)
        at_gear = offset.norm(dim=1) < torch.where(turns.closing(), KEEP_CLOSING_M, CLOSE_WITHIN_M)
        close = torch.where(holding, ~landed, at_gear & ~turns.finished())
        return torch.cat([self._arm.actions_for(move), 1 - 2 * close[:, None].float()], dim=1)

    def _travel(self, offset: torch.Tensor, lead: torch.Tensor, holding: torch.Tensor) -> torch.Tensor:
        """Up, across and down to the goal, with the corners cut."""
        turns = self._turns
        above = turns.face()[:, 2] - turns.skyline()
        away = ((offset[:, :2].norm(dim=1) - NEAR_M) / FUNNEL_M).clamp(0, 1).maximum(turns.finished().float())
        clear = ((above + 0.001) / 0.004).clamp(0, 1).maximum(1 - away)
        across = motions.no_longer_than(-TRAVEL_GAIN * (offset[:, :2] + lead[:, :2]), self._arm.cfg.scale[0])
        over_goal = torch.where(holding, offset[:, 2] - self._layout.shaft_m[turns.gear()] - 0.002, offset[:, 2])
        up = -TRAVEL_GAIN * (torch.lerp(over_goal, above - HEADROOM_M, away) + lead[:, 2])
        turn = -TRAVEL_GAIN * (self._arm.hand()[:, 3] + lead[:, 3] - GRIP_YAW_RAD)
        return torch.cat([clear[:, None] * across, up[:, None], (clear * turn)[:, None]], dim=1)

    def _seat(
        self, offset: torch.Tensor, lead: torch.Tensor, travel: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The move with the gear in the hand, and whether the gear has landed on its seat."""
        env, layout, gear = self._env, self._layout, self._turns.gear()
        state = env.state
        true_offset, on_shaft = of_gear(state.offset, gear), of_gear(state.on_shaft, gear)
        height, to_axis, shaft_m = true_offset[:, 2], -true_offset[:, :2], layout.shaft_m[gear]
        push = state.wrist_wrench[:, 2] + self._turns.payload_n()
        over_shaft = to_axis.norm(dim=1) < layout.bore_m[gear]
        touched = over_shaft & (height < shaft_m + TOUCHING_M)

        searching = motions.slide(to_axis + motions.no_longer_than(2 * to_axis, FRICTION_LEAD_M), lead)
        centring = motions.SEEK_GAIN * (to_axis / 2 - lead[:, :2])
        across = torch.where(on_shaft[:, None], centring, torch.where(touched[:, None], searching, travel[:, :2]))

        above_teeth = height - layout.teeth_top_m
        past_teeth = on_shaft & ((gear != MIDDLE) | (above_teeth < -CAUGHT_M))
        turning = on_shaft & ((~past_teeth & (above_teeth < TURN_FROM_M)) | (push > STICKING_N))
        yaw = self._arm.hand()[:, 3]
        back = (yaw > TURN_RANGE_RAD) | ((lead[:, 3] < -TURN_STEP_RAD) & (yaw > -TURN_RANGE_RAD))
        step = torch.where(back, -TURN_STEP_RAD, TURN_STEP_RAD)
        turn = torch.where(turning, step, torch.where(touched, -motions.SEEK_GAIN * lead[:, 3], travel[:, 3]))

        butting = LIFT_N_NM * (state.wrist_wrench[:, 5].abs() - BUTTING_NM).clamp(min=0) * ~past_teeth
        descent = motions.Descent(_Edges(layout.teeth_top_m, shaft_m), env.step_dt, **DESCENT)
        down = descent(offset[:, 2], on_shaft, past_teeth, push + butting, lead)
        up = torch.where(touched | (offset[:, :2].norm(dim=1) < NEAR_M), down, travel[:, 2])
        landed = on_shaft & (height < LANDED_M) & (push > LANDED_N)
        return torch.cat([across, up[:, None], turn[:, None]], dim=1), landed
