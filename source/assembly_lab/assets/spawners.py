"""Put robots and parts on the stage. Isaac Lab imports this by name once the simulator has launched."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import isaaclab.sim as sim_utils
from pxr import Gf, Usd, UsdGeom, UsdPhysics

from assembly_lab.assets import gears, panda
from assembly_lab.assets.solids import Solid, box
from assembly_lab.assets.spawn_cfg import GeneratedCfg, RobotSpawnCfg
from assembly_lab.assets.urdf import converted
from assembly_lab.assets.usd import add_body, add_colliders, add_drive, set_physx

FIXTURE_FRICTION = 0.1
"""Below any part's, so that the part's own randomised friction governs its contacts with the fixture."""


def _spawner(build: Callable[[Usd.Prim, Any], None]) -> Callable[..., Usd.Prim]:
    """Give ``build(root, cfg)`` the signature that Isaac Lab calls."""

    @sim_utils.clone
    @functools.wraps(build)
    def spawn(path: str, cfg: GeneratedCfg, translation: Any = None, orientation: Any = None, **_: Any) -> Usd.Prim:
        root = sim_utils.create_prim(path, "Xform", translation=translation, orientation=orientation)
        build(root, cfg)
        return root

    return spawn


def _set_solver(root: Usd.Prim, position_iterations: int, velocity_iterations: int) -> None:
    set_physx(
        root,
        "Articulation",
        solverPositionIterationCount=position_iterations,
        solverVelocityIterationCount=velocity_iterations,
        enabledSelfCollisions=False,
        sleepThreshold=0.0,
    )


def _add_robot(
    root: Usd.Prim, cfg: RobotSpawnCfg, urdf: str, colliders: Mapping[str, Sequence[Solid]], friction: float
) -> None:
    root.GetReferences().AddReference(str(converted(urdf)))
    for prim in list(Usd.PrimRange(root)):
        if prim.IsA(UsdPhysics.RevoluteJoint) or prim.IsA(UsdPhysics.PrismaticJoint):
            add_drive(prim)
        if prim.HasAPI(UsdPhysics.RigidBodyAPI) and prim.GetName() in colliders:
            add_colliders(prim, colliders[prim.GetName()], friction)
        if prim.HasAPI(UsdPhysics.ArticulationRootAPI):
            prim.RemoveAPI(UsdPhysics.ArticulationRootAPI)
            prim.RemoveAppliedSchema("NewtonArticulationRootAPI")
    _fix_to_world(root, UsdPhysics.Joint(root.GetPrimAtPath("Physics/root_joint")))
    _set_solver(root, cfg.position_iterations, cfg.velocity_iterations)


def _fix_to_world(root: Usd.Prim, joint: UsdPhysics.Joint) -> None:
    """PhysX makes a base fixed only when the articulation's root lies above the joint that anchors it."""
    joint.CreateBody0Rel().SetTargets([root.GetPath()])
    UsdPhysics.ArticulationRootAPI.Apply(root)


@_spawner
def table(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    top = box((-0.2, -0.3, -0.03), (0.75, 0.3, 0.0))
    body = add_body(root.GetStage(), root.GetPath(), [top], (0.55, 0.5, 0.42), 10.0, FIXTURE_FRICTION)
    UsdPhysics.RigidBodyAPI(body).CreateKinematicEnabledAttr(True)


@_spawner
def panda_arm(root: Usd.Prim, cfg: RobotSpawnCfg) -> None:
    _add_robot(root, cfg, panda.URDF, panda.PADS, panda.PAD_FRICTION)


@_spawner
def held_gear(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    add_body(root.GetStage(), root.GetPath(), gears.held_gear(cfg.parts), (0.95, 0.5, 0.1), 0.23, 0.6)


@_spawner
def gear_fixture(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    stage, path = root.GetStage(), root.GetPath()
    base = add_body(stage, f"{path}/base", gears.base(cfg.parts), (0.6, 0.62, 0.66), 1.0, FIXTURE_FRICTION)
    gear = add_body(stage, f"{path}/gear", gears.installed_gear(cfg.parts), (0.15, 0.4, 0.8), 0.22, FIXTURE_FRICTION)
    centre = Gf.Vec3f(cfg.parts.centre_distance_m, 0, 0)
    UsdGeom.Xformable(gear).AddTranslateOp().Set(centre)

    anchor = UsdPhysics.FixedJoint.Define(stage, f"{path}/anchor")
    anchor.CreateBody1Rel().SetTargets([base.GetPath()])
    axle = UsdPhysics.RevoluteJoint.Define(stage, f"{path}/axle")
    axle.CreateBody0Rel().SetTargets([base.GetPath()])
    axle.CreateBody1Rel().SetTargets([gear.GetPath()])
    axle.CreateLocalPos0Attr(centre)
    axle.CreateAxisAttr(UsdPhysics.Tokens.z)
    add_drive(axle.GetPrim())
    _fix_to_world(root, anchor)
    _set_solver(root, 4, 1)
