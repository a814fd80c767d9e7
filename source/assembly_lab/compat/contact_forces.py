"""Taking out the multiples that PhysX on a GPU puts into a contact force.

Its solver, as in ``ovphysx`` 0.6, takes a rigid body's contacts with static and kinematic bodies in groups of 16
patches. It averages what the groups do to the body, but reports every group's impulses in full. The force from those
bodies then reads a whole number of times too high. The body's motion is right, so Newton's second law gives the number.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
import warp as wp
from isaaclab.utils.math import quat_apply

from assembly_lab.compat.ticks import read_every_tick

if TYPE_CHECKING:
    from isaaclab.assets import RigidObject
    from isaaclab.envs import ManagerBasedRLEnv
    from isaaclab.sensors import ContactSensor
    from isaaclab.sim import SimulationCfg
    from pxr import Usd

MAX_MULTIPLE = 8
"""That is 128 patches. With no bound, a body that something unseen holds up would fit some large multiple."""
TOLERANCE, TOLERANCE_N = 0.1, 0.01
"""How near to the motion's force a reading must come once divided: this share of it, and this much more."""


def multiplies_forces(sim: SimulationCfg) -> bool:
    """Whether a simulation runs PhysX on a GPU."""
    return sim.device != "cpu" and type(sim.physics).__name__ in ("OvPhysxCfg", "PhysxCfg")


def multiple_of(read: torch.Tensor, needed: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """How many times each force that was ``read`` (..., 3) holds the one ``needed``, and whether any number fits.

    Both have the shape (..., 1). Where none fits, the number is 1.
    """
    size = needed.norm(dim=-1, keepdim=True)
    multiple = (read.norm(dim=-1, keepdim=True) / size).nan_to_num().round().clamp(1, MAX_MULTIPLE)
    fits = (read / multiple - needed).norm(dim=-1, keepdim=True) <= TOLERANCE * size + TOLERANCE_N
    return multiple.where(fits, 1.0), fits


def balance_forces(env: ManagerBasedRLEnv, name: str) -> ForceBalance | None:
    """Correct a contact sensor from now on, if it needs that. A second call gives the same :class:`ForceBalance`."""
    from isaaclab.sim.utils.queries import resolve_matching_prims_from_source
    from pxr import UsdPhysics

    def bodies(path: str) -> list[Usd.Prim]:
        found = resolve_matching_prims_from_source(path, raise_if_no_matches=False)
        return [prim for prim, _ in found if prim.HasAPI(UsdPhysics.RigidBodyAPI)]

    def is_kinematic(prim: Usd.Prim) -> bool:
        return bool(UsdPhysics.RigidBodyAPI(prim).GetKinematicEnabledAttr().Get())

    sensor = env.scene.sensors[name]
    if isinstance(sensor.update, ForceBalance):
        return sensor.update
    if not multiplies_forces(env.cfg.sim):
        return None
    objects = {
        root.GetPath(): asset
        for asset in env.scene.rigid_objects.values()
        for root, _ in resolve_matching_prims_from_source(asset.cfg.prim_path)
    }
    prims = {prim.GetName(): prim for prim in bodies(sensor.cfg.prim_path) if not is_kinematic(prim)}
    assets = {body: objects[root] for body, prim in prims.items() for root in objects if prim.GetPath().HasPrefix(root)}
    fixed = [any(map(is_kinematic, bodies(path))) for path in sensor.cfg.filter_prim_paths_expr]
    if assets.keys() != set(sensor.body_names) or (fixed and not any(fixed)):
        return None  # PhysX does not group the contacts of an articulation's links, or those between moving bodies.
    falls = [not prims[body].GetAttribute("physxRigidBody:disableGravity").Get() for body in sensor.body_names]
    return ForceBalance(env, sensor, [assets[body] for body in sensor.body_names], falls, fixed)


class ForceBalance:
    """Stands in for a contact sensor's ``update``, and corrects its total forces in place on every physics tick.

    Args:
        env: The sensor's env.
        sensor: If it has no filters, all of its force is taken to come from fixed bodies.
        assets: The rigid object of each of its bodies.
        falls: Whether gravity acts on each of those.
        fixed: Whether each body that it filters is kinematic.
    """

    def __init__(
        self,
        env: ManagerBasedRLEnv,
        sensor: ContactSensor,
        assets: list[RigidObject],
        falls: list[bool],
        fixed: list[bool],
    ) -> None:
        self._sensor, self._assets = sensor, assets
        self._gravity = torch.tensor([env.cfg.sim.gravity if each else (0.0,) * 3 for each in falls], device=env.device)
        self._fixed = torch.tensor(fixed, device=env.device)[:, None]
        self._force, self._unbalanced = torch.zeros(2, dtype=torch.float64, device=env.device)
        self._look_before_tick()
        for asset in assets:
            read_every_tick(asset)
        self._write, self._update = env.scene.write_data_to_sim, sensor.update
        env.scene.write_data_to_sim, sensor.update = self._before_tick, self

    def __call__(self, dt: float, force_recompute: bool = False) -> None:
        self._update(dt, force_recompute=force_recompute)
        data = self._sensor.data
        mass = torch.stack([asset.data.body_mass.torch for asset in self._assets], dim=1)
        contact = mass * ((self._velocities() - self._velocity) / dt - self._gravity) - self._push
        net = data.net_forces_w.torch
        from_each = data.force_matrix_w.torch * self._fixed if len(self._fixed) else net[:, :, None]
        read = from_each.sum(dim=2)
        multiple, fits = multiple_of(read, needed=contact - (net - read))
        excess = from_each * (1 - 1 / multiple[..., None])
        totals = [(data.net_forces_w, data.net_forces_w_history, excess.sum(dim=2))]
        if len(self._fixed):
            totals.append((data.force_matrix_w, data.force_matrix_w_history, excess))
        for now, history, too_much in totals:
            now.torch.sub_(too_much)
            if history is not None:
                history.torch[:, 0] = now.torch
        size = (read.norm(dim=-1, keepdim=True) / multiple).nan_to_num(0.0, 0.0)
        self._force += size.sum()
        self._unbalanced += (size * ~fits).sum()

    def take_unbalanced_share(self) -> float:
        """Of the force from fixed bodies since the last call: the share that no multiple fitted."""
        share = float((self._unbalanced / self._force).nan_to_num())
        self._force.zero_()
        self._unbalanced.zero_()
        return share

    def _before_tick(self) -> None:
        self._look_before_tick()  # The write forgets the pushes that last for one tick.
        self._write()

    def _look_before_tick(self) -> None:
        self._velocity = self._velocities()
        self._push = torch.zeros_like(self._velocity)
        for index, asset in enumerate(self._assets):
            for wrench in (asset.permanent_wrench_composer, asset.instantaneous_wrench_composer):
                if wrench.active:
                    local = quat_apply(asset.data.body_link_quat_w.torch, wp.to_torch(wrench.local_force_b))
                    pushes = local + wp.to_torch(wrench.global_force_w) + wp.to_torch(wrench.global_force_at_com_w)
                    self._push[:, index] += pushes[:, 0]

    def _velocities(self) -> torch.Tensor:
        return torch.stack([asset.data.root_com_lin_vel_w.torch for asset in self._assets], dim=1)
