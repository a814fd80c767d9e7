"""When the train counts as assembled, and when a gear as lost. Nothing here depends on the reward."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.terminations import HeldSuccess, unless_ended

if TYPE_CHECKING:
    from assembly_lab.tasks.gear_train.state import TrainEnv

ON_TABLE_M = 0.001


class train_assembled(HeldSuccess):
    """Every gear stayed down on its own shaft, upright, meshed and still, with the fingers touching nothing."""

    def __call__(
        self, env: TrainEnv, height_m: float, tilt_rad: float, speed_m_s: float, spin_rad_s: float, hold_s: float
    ) -> torch.Tensor:
        state = env.state
        speed, spin = state.velocity.unflatten(2, (2, 3)).norm(dim=3).unbind(dim=2)
        return self.hold(
            on_shaft=state.on_shaft.all(dim=1),
            seated=(state.on_shaft & (state.height.abs() < height_m)).all(dim=1),
            upright=(state.tilt < tilt_rad).all(dim=1),
            meshed=state.meshed.all(dim=1),
            still=((speed < speed_m_s) & (spin < spin_rad_s)).all(dim=1),
            released=state.fingers_free,
        )


def gear_dropped(env: TrainEnv, tilt_rad: float) -> torch.Tensor:
    """A gear has tipped over, or lies on the table."""
    state = env.state
    on_table = (state.position[..., 2] - env.scene.env_origins[:, 2:] < ON_TABLE_M) & ~state.on_shaft
    return unless_ended(env, ((state.tilt > tilt_rad) | on_table).any(dim=1))
