"""The Force task's start variables."""

from __future__ import annotations

import math

import torch
from isaaclab.utils.math import quat_from_angle_axis, quat_mul

from assembly_lab.contract import DELAY
from assembly_lab.mdp.uncertainty import ARM_ERRORS, POSE_ERRORS, SENSOR_ERRORS, UncertainStart
from assembly_lab.tasks.gear.mdp import starts

RANDOMISATION = starts.RANDOMISATION | {
    **POSE_ERRORS,
    **ARM_ERRORS,
    "fixture_tilt_rad": (0.0, 0.0),
    **SENSOR_ERRORS,
}
WIDER = {
    "pose_error_x_m": (-0.005, 0.005),
    "pose_error_y_m": (-0.005, 0.005),
    DELAY: (0.0, 2.0),
    "fixture_tilt_rad": (0.0, 0.01745),
}
"""For half of the training episodes."""


class ForceStart(UncertainStart, starts.GearStart):
    """The gear task's start, on a fixture that may be tilted and with an arm that is not quite as designed."""

    def place(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor]) -> None:
        self.vary_arm(env_ids, values)
        super().place(env_ids, values)

    def fixture_pose(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor], seat: torch.Tensor) -> torch.Tensor:
        """Tilted about a level axis through the seat, whose direction follows from the episode."""
        upright = super().fixture_pose(env_ids, values, seat)
        direction = math.pi * self.follow("tilt_direction", env_ids, 1)[:, 0]
        axis = torch.stack([direction.cos(), direction.sin(), torch.zeros_like(direction)], dim=1)
        tilt = quat_from_angle_axis(values["fixture_tilt_rad"], axis)
        return torch.cat([upright[:, :3], quat_mul(tilt, upright[:, 3:])], dim=1)
