"""Put robots and parts on the stage. Isaac Lab imports this by name once the simulator has launched."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import isaaclab.sim as sim_utils
from pxr import Gf, Usd, UsdGeom, UsdPhysics

from assembly_lab.assets import gears, panda, so101, vials
from assembly_lab.assets.solids import Solid, box
from assembly_lab.assets.spawn_cfg import GeneratedCfg, RobotSpawnCfg
from assembly_lab.assets.urdf import converted
from assembly_lab.assets.usd import Colour, add_body, add_colliders, add_drive, add_twist_friction, set_physx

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


def _add_fixture(root: Usd.Prim, solids: Sequence[Solid], colour: Colour) -> None:
    """Kinematic, because GPU PhysX cannot report contacts with a static collider."""
    body = add_body(root.GetStage(), root.GetPath(), solids, colour, 1.0, FIXTURE_FRICTION)
    UsdPhysics.RigidBodyAPI(body).CreateKinematicEnabledAttr(True)


@_spawner
def table(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    top = box((-0.2, -0.4, -0.03), (0.75, 0.4, 0.0))
    _add_fixture(root, [top], (0.36, 0.33, 0.28))


@_spawner
def panda_arm(root: Usd.Prim, cfg: RobotSpawnCfg) -> None:
    _add_robot(root, cfg, panda.URDF, panda.PADS, panda.PAD_FRICTION)


@_spawner
def held_gear(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    add_body(root.GetStage(), root.GetPath(), gears.held_gear(cfg.parts), (0.9, 0.3, 0.02), 0.23, 0.6)


@_spawner
def gear_base(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    _add_fixture(root, gears.base(cfg.parts), (0.6, 0.62, 0.66))


@_spawner
def installed_gear(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    """Apart from the base, because a contact with an articulation's link costs several with a rigid body."""
    stage, path = root.GetStage(), root.GetPath()
    base = UsdGeom.Xform.Define(stage, f"{path}/bearing").GetPrim()
    UsdPhysics.RigidBodyAPI.Apply(base)
    inertia = UsdPhysics.MassAPI.Apply(base)
    inertia.CreateMassAttr(0.1)
    inertia.CreateDiagonalInertiaAttr(Gf.Vec3f(1e-4))
    gear = add_body(stage, f"{path}/gear", gears.installed_gear(cfg.parts), (0.04, 0.2, 0.7), 0.22, FIXTURE_FRICTION)
    if type(sim_utils.SimulationContext.instance().cfg.physics).__name__ == "NewtonCfg":
        # MuJoCo scales a contact's softness by how easily the body's centre of mass moves. If that is on the axle,
        # it takes the ease of turning instead, and the teeth come out hundreds of times softer.
        UsdPhysics.MassAPI(gear).CreateCenterOfMassAttr(Gf.Vec3f(0.0002, 0, cfg.parts.face_width_m / 2))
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


@_spawner
def so101_arm(root: Usd.Prim, cfg: RobotSpawnCfg) -> None:
    _add_robot(root, cfg, so101.URDF, so101.COLLIDERS, FIXTURE_FRICTION)
    for jaw in (so101.HAND_PATH, f"{so101.HAND_PATH}/{so101.MOVING_JAW}"):
        add_twist_friction(root.GetPrimAtPath(jaw))


@_spawner
def vial(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    solids = vials.vial(cfg.parts)
    add_body(root.GetStage(), root.GetPath(), solids, (0.03, 0.3, 0.85), 0.02, 1.0, contact_offset_m=0.0012)


@_spawner
def rack(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    _add_fixture(root, vials.rack(cfg.parts), (0.85, 0.86, 0.88))
