"""A scripted expert that acts through the task's own actions. It reads the true state, not the observations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch

if TYPE_CHECKING:
    from assembly_lab.mdp.env import AssemblyEnv
    from assembly_lab.tasks.gear.state import GearState


class GearExpert:
    """Centres the gear and turns it into phase while it descends, waiting above any edge that it would hit."""

    def __init__(self, env: AssemblyEnv) -> None:
        self._env = env
        self._arm = env.action_manager.get_term("arm")

    def __call__(self, observations: Any) -> torch.Tensor:
        state: GearState = self._env.state
        parts = state.parts
        centred = state.on_shaft | (state.lateral < parts.clearance_m / 2 + parts.chamfer_m / 2)
        in_phase = state.meshed | (state.mesh_error.abs() * parts.radius(parts.teeth) < parts.backlash_m / 2)
        floor = torch.where(in_phase, -0.0005, parts.face_width_m + 0.001)
        floor = torch.where(centred, floor, parts.shaft_height_m + 0.002)
        error = torch.cat([state.offset[:, :2], (state.height - floor)[:, None], state.mesh_error[:, None]], dim=1)
        return (-0.4 * error / self._arm.scale - self._arm.lead()).clamp(-1, 1)
