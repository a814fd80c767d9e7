"""Contact forces over every physics tick of the last control step."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

if TYPE_CHECKING:
    from isaaclab.sensors import ContactSensor


def tick_forces(sensor: ContactSensor) -> torch.Tensor:
    """The force (N, world frame) from each filtered body, shape (num_envs, ticks, bodies, 3), newest tick first."""
    return sensor.data.force_matrix_w_history.torch[:, :, 0]


def peak_force(forces: torch.Tensor) -> torch.Tensor:
    """The largest load over the ticks, shape (num_envs,). Magnitudes add, so that opposed bodies do not cancel."""
    return forces.norm(dim=-1).sum(dim=-1).amax(dim=1)
