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
CLEAR_FROM_M, CLEAR_BY_M = -0.001, 0.003
"""Above the skyline: where the hand starts to move across, and where it does so at full speed."""
NEAR_M, FUNNEL_M = 0.004, 0.008
"""The hand comes down within the first of the goal, and stays up beyond both together."""
OVER_TIP_M = 0.002
GRIP_YAW_RAD = -0.3
CLOSE_WITHIN_M, KEEP_CLOSING_M = 0.002, 0.005
TOUCHING_M = 0.0002
FRICTION_LEAD_M = 0.002
"""The lead that it takes to slide a gear over the shaft's tip at all."""
TURN_FROM_M, CAUGHT_M = 0.002, 0.0025
"""The middle gear turns from this far above the others' teeth until it is this far into their gaps."""
STICKING_N = 1.5
"""Any gear turns while its shaft holds it up with this force, which frees it."""
TURN_STEP_RAD, TURN_RANGE_RAD = 0.025, 0.6
"""The hand turns back at either end of the range, so that the fingers stay clear of the other hubs."""
BUTTING_NM, LIFT_N_NM = 0.08, 60.0
"""Beyond this torque, two teeth are wedged tip to tip. The hand stops turning, and lifts as if pushed this hard."""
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
    """Travels by the estimates. At the shaft it reads the true state, but only what the wrist could have felt there.

    It keeps no memory of its own, so it can label any state that a learner gets into.
    """

    def __init__(self, env: TrainEnv) -> None:
        self._env, self._layout, self._turns = env, layout_of(env), turns_of(env)
        self._arm = env.action_manager.get_term("arm")

    def __call__(self, observations: object) -> torch.Tensor:
        turns, lead = self._turns, self._arm.lead() * self._arm.scale
        offset, holding = turns.face() - turns.goal(), turns.holding()
        travel = self._travel(offset, lead, holding)
        seating, landed = self._seat(offset, lead, travel)
        move = torch.where(holding[:, None], seating, travel)
        at_gear = offset.norm(dim=1) < torch.where(turns.closing(), KEEP_CLOSING_M, CLOSE_WITHIN_M)
        close = torch.where(holding, ~landed, at_gear & ~turns.finished())
        return torch.cat([self._arm.actions_for(move), 1 - 2 * close[:, None].float()], dim=1)

    def _travel(self, offset: torch.Tensor, lead: torch.Tensor, holding: torch.Tensor) -> torch.Tensor:
        """Up, across and down to the goal, with the corners cut."""
        turns = self._turns
        above = turns.face()[:, 2] - turns.skyline()
        away = ((offset[:, :2].norm(dim=1) - NEAR_M) / FUNNEL_M).clamp(0, 1).maximum(turns.finished().float())
        clear = ((above - CLEAR_FROM_M) / (CLEAR_BY_M - CLEAR_FROM_M)).clamp(0, 1).maximum(1 - away)
        across = motions.no_longer_than(-TRAVEL_GAIN * (offset[:, :2] + lead[:, :2]), self._arm.cfg.scale[0])
        over_goal = offset[:, 2] - holding * (self._layout.shaft_m[turns.gear()] + OVER_TIP_M)
        up = -TRAVEL_GAIN * (torch.lerp(over_goal, above - HEADROOM_M, away) + lead[:, 2])
        turn = -TRAVEL_GAIN * (self._arm.hand()[:, 3] + lead[:, 3] - GRIP_YAW_RAD)
        return torch.cat([clear[:, None] * across, up[:, None], (clear * turn)[:, None]], dim=1)

    def _seat(
        self, offset: torch.Tensor, lead: torch.Tensor, travel: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The move with a gear in the hand, and whether the gear has landed on its seat."""
        state, layout, gear = self._env.state, self._layout, self._turns.gear()
        true_offset, on_shaft = of_gear(state.offset, gear), of_gear(state.on_shaft, gear)
        height, to_axis, shaft_m = true_offset[:, 2], -true_offset[:, :2], layout.shaft_m[gear]
        touched = (to_axis.norm(dim=1) < layout.bore_m[gear]) & (height < shaft_m + TOUCHING_M)
        past_teeth = on_shaft & ((gear != MIDDLE) | (height < layout.teeth_top_m - CAUGHT_M))
        push = state.wrist_wrench[:, 2] + self._turns.payload_n()
        butting = (state.wrist_wrench[:, 5].abs() - BUTTING_NM).clamp(min=0) * ~past_teeth

        searching = motions.slide(to_axis + motions.no_longer_than(2 * to_axis, FRICTION_LEAD_M), lead)
        centring = motions.SEEK_GAIN * (to_axis / 2 - lead[:, :2])
        across = torch.where(on_shaft[:, None], centring, torch.where(touched[:, None], searching, travel[:, :2]))

        meshing = ~past_teeth & (height < layout.teeth_top_m + TURN_FROM_M)
        turning = self._turn_step(lead[:, 3]) * (1 - 2 * butting / BUTTING_NM).clamp(min=-1)
        resting = torch.where(touched, -motions.SEEK_GAIN * lead[:, 3], travel[:, 3])
        turn = torch.where(on_shaft & (meshing | (push > STICKING_N)), turning, resting)

        descent = motions.Descent(_Edges(layout.teeth_top_m, shaft_m), self._env.step_dt, **DESCENT)
        down = descent(offset[:, 2], on_shaft, past_teeth, push + LIFT_N_NM * butting, lead)
        up = torch.where(touched | (offset[:, :2].norm(dim=1) < NEAR_M), down, travel[:, 2])
        landed = on_shaft & (height < LANDED_M) & (push > LANDED_N)
        return torch.cat([across, up[:, None], turn[:, None]], dim=1), landed

    def _turn_step(self, lead: torch.Tensor) -> torch.Tensor:
        """Forwards, unless the hand is on its way back from the end of its range."""
        yaw = self._arm.hand()[:, 3]
        back = (yaw > TURN_RANGE_RAD) | ((lead < -TURN_STEP_RAD) & (yaw > -TURN_RANGE_RAD))
        return torch.where(back, -TURN_STEP_RAD, TURN_STEP_RAD)
