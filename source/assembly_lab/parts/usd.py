"""Author rigid bodies made of convex solids. Import this only once the simulator has launched."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import trimesh
from isaaclab.sim import SimulationContext
from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade
from scipy.spatial import ConvexHull, HalfspaceIntersection

from assembly_lab.parts.solids import MAX_POINTS, Solid, box

type Colour = tuple[float, float, float]

COLLIDER_UNIT_M = 0.001
"""Colliders are written in millimetres and scaled down.

PhysX drops every corner that lies within 0.0007 of a mesh's own units of the hull of the others. In metres, that
would take tenths of a millimetre off shafts, chamfers and teeth.
"""
CONTACT_OFFSET_M = 0.0003
"""Two shapes make contacts within the sum of their offsets, which should exceed their travel in a physics tick."""
SKIN_M = 0.00002
"""On PhysX, a skinned part's hulls are smaller by this, and rest this far from other shapes, so its size is the same.

PhysX measures two hulls that are apart reliably. Once they touch, it now and then takes the wrong face for the way
out, sees an overlap of a millimetre, and throws the part. The skin is thicker than a contact yields under a light push.
"""
GRIP_SKIN_M = 0.0004
"""The skin of a round hub where the fingers squeeze it. With less, one grip in a hundred jumps by 4 degrees."""
TWIST_RADIUS_M = 0.003
"""Torque over normal force where :func:`add_twist_friction` applies: a third of the width of an SO-101 finger."""


def set_physx(prim: Usd.Prim, schema: str, **values: float | int | bool | str) -> None:
    """Apply ``Physx<schema>API`` by name, since its Python bindings ship only with Isaac Sim."""
    names = Sdf.ValueTypeNames
    types = {float: names.Float, int: names.Int, bool: names.Bool, str: names.Token}
    prim.AddAppliedSchema(f"Physx{schema}API")
    for name, value in values.items():
        prim.CreateAttribute(f"physx{schema}:{name}", types[type(value)]).Set(value)


def on_newton() -> bool:
    """Whether the running simulator is Newton, and not PhysX."""
    return type(SimulationContext.instance().cfg.physics).__name__ == "NewtonCfg"


def inset(solid: Solid, depth: float) -> Solid:
    """The solid with each of its faces moved inwards by ``depth``."""
    planes = np.unique(ConvexHull(solid).equations.round(9), axis=0) + np.array([0, 0, 0, depth])
    return np.unique(HalfspaceIntersection(planes, solid.mean(axis=0)).intersections.round(4), axis=0)


def _grip_skin(solid: Solid) -> float:
    depths = -ConvexHull(solid).equations @ [*solid.mean(axis=0), 1]
    return min(GRIP_SKIN_M, float(depths.min()) / 2)


def add_material(parent: Usd.Prim, friction: float) -> UsdShade.Material:
    """A surface that does not bounce. A pair takes the larger friction, as it does in MuJoCo."""
    material = UsdShade.Material.Define(parent.GetStage(), parent.GetPath().AppendChild("surface"))
    physics = UsdPhysics.MaterialAPI.Apply(material.GetPrim())
    physics.CreateStaticFrictionAttr(friction)
    physics.CreateDynamicFrictionAttr(friction)
    physics.CreateRestitutionAttr(0.0)
    set_physx(material.GetPrim(), "Material", frictionCombineMode="max")
    material.GetPrim().CreateAttribute("newton:torsionalFriction", Sdf.ValueTypeNames.Float).Set(TWIST_RADIUS_M)
    return material


def _add_mesh(parent: Usd.Prim, name: str, mesh: trimesh.Trimesh) -> UsdGeom.Mesh:
    prim = UsdGeom.Mesh.Define(parent.GetStage(), parent.GetPath().AppendChild(name))
    prim.CreatePointsAttr(mesh.vertices.astype(np.float32))
    prim.CreateFaceVertexCountsAttr([3] * len(mesh.faces))
    prim.CreateFaceVertexIndicesAttr(mesh.faces.ravel().tolist())
    prim.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    return prim


def add_colliders(
    body: Usd.Prim,
    solids: Sequence[Solid],
    friction: float,
    contact_offset_m: float = CONTACT_OFFSET_M,
    skins_m: Sequence[float] = (),
) -> None:
    """One hidden convex collider a solid, each with its skin if any are given."""
    material = add_material(body, friction)
    for index, (solid, skin_m) in enumerate(zip(solids, skins_m or [0.0] * len(solids), strict=True)):
        assert len(solid) <= MAX_POINTS, f"{body.GetPath()}: solid {index} has {len(solid)} points"
        corners = inset(solid / COLLIDER_UNIT_M, skin_m / COLLIDER_UNIT_M) if skin_m else solid / COLLIDER_UNIT_M
        mesh = _add_mesh(body, f"collider_{index}", trimesh.convex.convex_hull(corners))
        mesh.AddScaleOp().Set(Gf.Vec3f(COLLIDER_UNIT_M))
        mesh.CreatePurposeAttr(UsdGeom.Tokens.guide)
        prim = mesh.GetPrim()
        UsdPhysics.CollisionAPI.Apply(prim)
        UsdPhysics.MeshCollisionAPI.Apply(prim).CreateApproximationAttr(UsdPhysics.Tokens.convexHull)
        set_physx(prim, "Collision", contactOffset=contact_offset_m + skin_m, restOffset=skin_m)
        UsdShade.MaterialBindingAPI.Apply(prim).Bind(material, materialPurpose="physics")


def add_twist_friction(body: Usd.Prim) -> None:
    """MuJoCo makes one contact point of a finger's edge on a flat, about which a pinched part would swing freely.

    PhysX makes two, and ignores this.
    """
    for collider in body.GetChildren():
        if collider.HasAPI(UsdPhysics.CollisionAPI):
            collider.CreateAttribute("mjc:condim", Sdf.ValueTypeNames.Int).Set(4)


def add_visual(body: Usd.Prim, solids: Sequence[Solid], colour: Colour, name: str = "visual") -> None:
    """Draw the solids as one flat-shaded mesh, so that what is seen is what collides.

    A lone box, such as the table, is drawn as a primitive, which a camera's rays find sooner.
    """
    low, high = solids[0].min(axis=0), solids[0].max(axis=0)
    if len(solids) == 1 and set(map(tuple, solids[0])) == set(map(tuple, box(tuple(low), tuple(high)))):
        cube = UsdGeom.Cube.Define(body.GetStage(), body.GetPath().AppendChild(name))
        cube.AddTranslateOp().Set(Gf.Vec3d(*(low + high) / 2))
        cube.AddScaleOp().Set(Gf.Vec3f(*(high - low) / 2))
        cube.CreateDisplayColorAttr([Gf.Vec3f(*colour)])
        return
    corners = np.vstack([trimesh.convex.convex_hull(solid).triangles for solid in solids]).reshape(-1, 3)
    mesh = trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), process=False)
    _add_mesh(body, name, mesh).CreateDisplayColorAttr([Gf.Vec3f(*colour)])


def add_body(
    stage: Usd.Stage,
    path: str,
    solids: Sequence[Solid],
    colour: Colour,
    mass: float,
    friction: float,
    contact_offset_m: float = CONTACT_OFFSET_M,
    skinned: bool = False,
    gripped: Sequence[int] = (),
) -> Usd.Prim:
    """A rigid body of uniform density. One that slides into a close fit should be ``skinned``: see :data:`SKIN_M`.

    The solids whose indices are in ``gripped`` then have :data:`GRIP_SKIN_M`, as far as their thickness allows.
    """
    body = UsdGeom.Xform.Define(stage, path).GetPrim()
    UsdPhysics.RigidBodyAPI.Apply(body)
    UsdPhysics.MassAPI.Apply(body).CreateMassAttr(mass)
    set_physx(body, "RigidBody", sleepThreshold=0.0, maxDepenetrationVelocity=0.2)
    skins = [_grip_skin(solid) if index in gripped else SKIN_M for index, solid in enumerate(solids)]
    add_colliders(body, solids, friction, contact_offset_m, skins if skinned and not on_newton() else ())
    add_visual(body, solids, colour)
    return body


def add_drive(joint: Usd.Prim) -> None:
    """PhysX ignores actuator gains on a joint that has no drive, and the joint goes limp without a warning."""
    drive = UsdPhysics.DriveAPI.Apply(joint, "linear" if joint.IsA(UsdPhysics.PrismaticJoint) else "angular")
    drive.CreateTypeAttr(UsdPhysics.Tokens.force)
    drive.CreateStiffnessAttr(0.0)
    drive.CreateDampingAttr(1.0)
