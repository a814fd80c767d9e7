"""Taking the rigid objects of some envs out of the simulation. Isaac Lab 3.0.0 has no call for that."""

from __future__ import annotations

from typing import TYPE_CHECKING

import warp as wp

from assembly_lab.compat.cpu import is_ovphysx

if TYPE_CHECKING:
    import torch
    from isaaclab.envs import ManagerBasedRLEnv

_DISABLED = "rigid_body_disable_simulation"


def rest_objects(env: ManagerBasedRLEnv, resting: torch.Tensor) -> None:
    """Freeze the rigid objects of the envs in a mask, and let the others' move. A frozen one touches nothing.

    It acts only for ``ovphysx`` on a CPU, where most of an env's cost is its contacts.
    """
    if is_ovphysx(env.cfg.sim.physics) and env.device == "cpu":
        flags = wp.from_torch(resting.byte())
        for body in env.scene.rigid_objects.values():
            body.root_view.set_attribute(_DISABLED, flags)
