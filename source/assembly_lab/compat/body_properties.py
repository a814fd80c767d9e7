"""Set a part's mass and friction to given values.

Isaac Lab 3.0.0's events can only draw them at random, and it has no call for friction that every backend shares.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import torch
import warp as wp

if TYPE_CHECKING:
    from isaaclab.assets import RigidObject
    from isaaclab.envs import ManagerBasedRLEnv

_OVPHYSX_MATERIAL = "rigid_body_shape_friction_and_restitution"


class BodyProperties:
    """Writes the properties of one rigid object on whichever backend is running."""

    def __init__(self, env: ManagerBasedRLEnv, body: RigidObject) -> None:
        self._body = body
        self._physics = env.sim.physics_manager
        self._backend = type(env.cfg.sim.physics).__name__
        self._inertia_per_kg = body.data.body_inertia.torch[:1] / body.data.body_mass.torch[0, 0]

    def set(self, env_ids: torch.Tensor, mass: torch.Tensor, friction: torch.Tensor) -> None:
        """Set the mass (kg), with the inertia in proportion, and the friction of every shape; (n,) each."""
        self._body.set_masses_index(masses=mass[:, None].contiguous(), env_ids=env_ids)
        self._body.set_inertias_index(inertias=self._inertia_per_kg * mass[:, None, None], env_ids=env_ids)
        view = self._body.root_view
        if self._backend == "NewtonCfg":
            from newton import ModelFlags

            shapes = wp.to_torch(view.get_attribute("shape_material_mu", self._physics.get_model())[:, 0])
            shapes[env_ids] = friction[:, None]
            self._physics.add_model_change(ModelFlags.SHAPE_PROPERTIES)
            return
        # PhysX takes materials only from the host. It makes one for each distinct value, and holds 64,000 at most.
        rows = env_ids.cpu()
        wp.to_torch(self._materials)[rows, :, :2] = friction.round(decimals=3).cpu()[:, None, None]
        if self._backend == "OvPhysxCfg":
            view.set_attribute(_OVPHYSX_MATERIAL, self._materials, indices=wp.from_torch(rows.int()))
        else:
            view.set_material_properties(self._materials, wp.from_torch(rows.int()))

    @functools.cached_property
    def _materials(self) -> wp.array:
        """PhysX's table for every env and shape. It can only be read whole, so it is read once, at the first reset."""
        view = self._body.root_view
        return (
            view.get_attribute(_OVPHYSX_MATERIAL) if self._backend == "OvPhysxCfg" else view.get_material_properties()
        )
