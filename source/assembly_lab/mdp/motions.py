"""Moves for scripts that seat a gear by touch.

Each returns how far the controller's target should move in this step. ``lead`` is how far the target is ahead of the
hand already. Lengths are in metres and angles in radians.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import torch

APPROACH_GAIN, SEEK_GAIN = 0.5, 0.7
APPROACH_YAW_RAD = -0.15
"""The teeth are found by turning forwards, by half a tooth on average."""
TURN_STEP_RAD = 0.04
TURN_LEAN_M = 0.0008
"""The lead in y while turning. The hand then takes some of the teeth's push, which would all go to the shaft."""
SLIDE_STEP_M, SLIDE_LEAD_M = 0.0008, 0.004


class Edges(Protocol):
    """The heights above its seat at which a gear can come to rest: the same in every env, or one for each."""

    @property
    def face_width_m(self) -> float | torch.Tensor: ...

    @property
    def shaft_height_m(self) -> float | torch.Tensor: ...


@dataclass(frozen=True)
class Descent:
    """Down fast, then slowly where the next edge may be, and then pressing lightly on it."""

    parts: Edges
    step_dt: float
    touch_speed_m_s: float = 0.007
    """A touch stops the whole arm within a tick, which takes up to 2 N for each mm/s."""
    margin_m: float = 0.003
    """How far above its place an edge may be met, as the estimate and the grip are both uncertain."""
    braking_s: float = 0.16
    """Further up, the speed is higher by the distance left over this time."""
    free_speed_m_s: float = 0.045
    shaft_speed_m_s: float = 0.018
    search_force_n: float = 5.2
    seat_force_n: float = 7.0
    touch_force_n: float = 2.5
    give_m_n: float = 0.00015
    """How far the target moves in a step for each newton of error in the pressing force."""
    rest_lead_m: float = 0.0012
    lag_s: float = 0.13
    """The target leads by at most ``rest_lead_m + lag_s * speed``, so that a gear which comes free does not plunge."""

    def __call__(
        self, height: torch.Tensor, on_shaft: torch.Tensor, meshed: torch.Tensor, push: torch.Tensor, lead: torch.Tensor
    ) -> torch.Tensor:
        """``height`` is above the seat, and ``push`` is the fixture's upward force on the gear (N)."""
        edge = torch.where(meshed, 0.0, torch.where(on_shaft, self.parts.face_width_m, self.parts.shaft_height_m))
        room = (height + lead[:, 2] - edge - self.margin_m).clamp(min=0)
        fastest = torch.where(on_shaft, self.shaft_speed_m_s, self.free_speed_m_s)
        speed = torch.minimum(self.touch_speed_m_s + room / self.braking_s, fastest)
        step = torch.minimum(speed * self.step_dt, self.rest_lead_m + self.lag_s * speed + lead[:, 2])
        pressing = self.give_m_n * (torch.where(meshed, self.seat_force_n, self.search_force_n) - push)
        return -torch.where(push > self.touch_force_n, torch.minimum(step, pressing), step)


def approach(offset: torch.Tensor, yaw: torch.Tensor, lead: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Towards the estimated axis in x and y, and towards the yaw at which the search starts."""
    return -APPROACH_GAIN * (offset[:, :2] + lead[:, :2]), -APPROACH_GAIN * (yaw + lead[:, 3] - APPROACH_YAW_RAD)


def slide(wanted_lead: torch.Tensor, lead: torch.Tensor) -> torch.Tensor:
    """Sideways, slowly enough to drop onto the shaft without a knock, until the lead is ``wanted_lead``."""
    return no_longer_than(SEEK_GAIN * (no_longer_than(wanted_lead, SLIDE_LEAD_M) - lead[:, :2]), SLIDE_STEP_M)


def no_longer_than(vectors: torch.Tensor, length: float) -> torch.Tensor:
    """Each row, shortened to ``length`` if it is longer."""
    return vectors * (length / vectors.norm(dim=1, keepdim=True).clamp(min=length))
