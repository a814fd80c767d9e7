"""Put parts on the stage. Isaac Lab imports this by name once the simulator has launched."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import cast

import isaaclab.sim as sim_utils
from pxr import Gf, Usd, UsdGeom, UsdPhysics

from assembly_lab.compat.resting import SLEEP_THRESHOLD
from assembly_lab.parts import gears, train, tray, vials
from assembly_lab.parts.drawing import draw_own_mesh
from assembly_lab.parts.solids import Solid, box
from assembly_lab.parts.source import BASE_MESH, gear_mesh
from assembly_lab.parts.spawn_cfg import GeneratedCfg, TrainGearCfg
from assembly_lab.parts.train_cfg import GearTrainCfg
from assembly_lab.parts.usd import CONTACT_OFFSET_M, Colour, add_body, add_drive, on_newton, set_physx

FIXTURE_FRICTION = 0.1
"""Below any part's, so that the part's own randomised friction governs its contacts with the fixture."""
TRAIN_COLOURS = ((0.04, 0.2, 0.7), (0.9, 0.3, 0.02), (0.05, 0.55, 0.25))


def as_spawner[Cfg: GeneratedCfg](build: Callable[[Usd.Prim, Cfg], None]) -> Callable[..., Usd.Prim]:
    """Give ``build(root, cfg)`` the signature that Isaac Lab calls."""

    @sim_utils.clone
    @functools.wraps(build)
    def spawn(
        path: str,
        cfg: Cfg,
        translation: Sequence[float] | None = None,
        orientation: Sequence[float] | None = None,
        **_: object,
    ) -> Usd.Prim:
        root = sim_utils.create_prim(path, "Xform", translation=translation, orientation=orientation)
        build(root, cfg)
        return root

    return spawn


def from_dimensions[Parts](build: Callable[[Usd.Prim, Parts], None]) -> Callable[..., Usd.Prim]:
    """Make a spawner of ``build(root, parts)``, which is given the task's ``parts``."""
    return as_spawner(functools.wraps(build)(lambda root, cfg: build(root, cast(Parts, cfg.parts))))


def set_solver(root: Usd.Prim, position_iterations: int, velocity_iterations: int) -> None:
    set_physx(
        root,
        "Articulation",
        solverPositionIterationCount=position_iterations,
        solverVelocityIterationCount=velocity_iterations,
        enabledSelfCollisions=False,
        sleepThreshold=SLEEP_THRESHOLD.get(),
    )


def fix_to_world(root: Usd.Prim, joint: UsdPhysics.Joint) -> None:
    """PhysX makes a base fixed only when the articulation's root lies above the joint that anchors it."""
    joint.CreateBody0Rel().SetTargets([root.GetPath()])
    UsdPhysics.ArticulationRootAPI.Apply(root)


def _add_fixture(
    root: Usd.Prim, solids: Sequence[Solid], colour: Colour, contact_offset_m: float = CONTACT_OFFSET_M
) -> None:
    """Kinematic, because GPU PhysX cannot report contacts with a static collider."""
    body = add_body(root.GetStage(), root.GetPath(), solids, colour, 1.0, FIXTURE_FRICTION, contact_offset_m)
    UsdPhysics.RigidBodyAPI(body).CreateKinematicEnabledAttr(True)


@as_spawner
def table(root: Usd.Prim, cfg: GeneratedCfg) -> None:
    top = box((-0.2, -0.4, -0.03), (0.75, 0.4, 0.0))
    _add_fixture(root, [top], (0.36, 0.33, 0.28))


@from_dimensions
def held_gear(root: Usd.Prim, parts: gears.GearSetCfg) -> None:
    solids, gripped = gears.held_gear(parts), train.HUB_SOLIDS_ON_Y if parts.pair() else ()
    add_body(
        root.GetStage(), root.GetPath(), solids, (0.9, 0.3, 0.02), parts.mass_kg, 0.6, skinned=True, gripped=gripped
    )
    if pair := parts.pair():
        draw_own_mesh(root, parts, gear_mesh(pair.held))


@from_dimensions
def gear_base(root: Usd.Prim, parts: gears.GearSetCfg) -> None:
    _add_fixture(root, gears.base(parts), (0.6, 0.62, 0.66))
    if pair := parts.pair():
        draw_own_mesh(root, parts, BASE_MESH, pair.in_fixture, pair.stand(gears.SEAT_HEIGHT_M))


@from_dimensions
def installed_gear(root: Usd.Prim, parts: gears.GearSetCfg) -> None:
    """Apart from the base, because a contact with an articulation's link costs several with a rigid body."""
    stage, path = root.GetStage(), root.GetPath()
    base = UsdGeom.Xform.Define(stage, f"{path}/bearing").GetPrim()
    UsdPhysics.RigidBodyAPI.Apply(base)
    inertia = UsdPhysics.MassAPI.Apply(base)
    inertia.CreateMassAttr(0.1)
    inertia.CreateDiagonalInertiaAttr(Gf.Vec3f(1e-4))
    solids = gears.installed_gear(parts)
    gear = add_body(stage, f"{path}/gear", solids, (0.04, 0.2, 0.7), parts.installed_mass_kg, FIXTURE_FRICTION)
    if pair := parts.pair():
        draw_own_mesh(gear, parts, gear_mesh(pair.installed))
    if on_newton():
        # MuJoCo scales a contact's softness by how easily the body's centre of mass moves. If that is on the axle,
        # it takes the ease of turning instead, and the teeth come out hundreds of times softer.
        UsdPhysics.MassAPI(gear).CreateCenterOfMassAttr(Gf.Vec3f(0.0002, 0, parts.face_width_m / 2))
    centre = Gf.Vec3f(parts.centre_distance_m, 0, 0)
    UsdGeom.Xformable(gear).AddTranslateOp().Set(centre)

    anchor = UsdPhysics.FixedJoint.Define(stage, f"{path}/anchor")
    anchor.CreateBody1Rel().SetTargets([base.GetPath()])
    axle = UsdPhysics.RevoluteJoint.Define(stage, f"{path}/axle")
    axle.CreateBody0Rel().SetTargets([base.GetPath()])
    axle.CreateBody1Rel().SetTargets([gear.GetPath()])
    axle.CreateLocalPos0Attr(centre)
    axle.CreateAxisAttr(UsdPhysics.Tokens.z)
    add_drive(axle.GetPrim())
    fix_to_world(root, anchor)
    set_solver(root, 4, 1)


@as_spawner
def train_gear(root: Usd.Prim, cfg: TrainGearCfg) -> None:
    gear = cast(GearTrainCfg, cfg.parts).train().gears[cfg.index]
    solids, colour = train.gear_solids(gear), TRAIN_COLOURS[cfg.index]
    body = add_body(
        root.GetStage(), root.GetPath(), solids, colour, gear.mass_kg, 0.6, train.CONTACT_OFFSET_M, skinned=True
    )
    # This speed also caps a contact's force, at mass * speed / the solver's step: 11 N for 28 g at the usual 0.2 m/s.
    set_physx(body, "RigidBody", maxDepenetrationVelocity=1.0)
    draw_own_mesh(root, cast(GearTrainCfg, cfg.parts), gear_mesh(cfg.index))


@from_dimensions
def train_base(root: Usd.Prim, parts: GearTrainCfg) -> None:
    _add_fixture(root, train.base_solids(parts.train()), (0.6, 0.62, 0.66), train.CONTACT_OFFSET_M)
    draw_own_mesh(root, parts, BASE_MESH)


@from_dimensions
def train_tray(root: Usd.Prim, parts: GearTrainCfg) -> None:
    _add_fixture(root, tray.tray_solids(parts.train()), (0.16, 0.17, 0.19), train.CONTACT_OFFSET_M)


@from_dimensions
def vial(root: Usd.Prim, parts: vials.VialSetCfg) -> None:
    solids = vials.vial(parts)
    blue = (0.03, 0.3, 0.85)
    add_body(root.GetStage(), root.GetPath(), solids, blue, parts.mass_kg, 1.0, contact_offset_m=0.0012)


@from_dimensions
def rack(root: Usd.Prim, parts: vials.VialSetCfg) -> None:
    _add_fixture(root, vials.rack(parts), (0.85, 0.86, 0.88))
