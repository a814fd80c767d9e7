"""The bodies of an env, and their visible meshes as the USD stage has them."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING, cast

import numpy as np
import torch

from assembly_lab.results.scene import FIXED, MAX_TRIANGLES, Shape

if TYPE_CHECKING:
    from isaaclab.assets import Articulation, RigidObject, RigidObjectCollection
    from isaaclab.envs import ManagerBasedRLEnv
    from numpy.typing import ArrayLike
    from pxr import Sdf, Usd
    from trimesh import Trimesh

_GREY = (0.7, 0.7, 0.7)
_COLOUR_INPUTS = ("diffuseColor", "diffuse_color_constant", "base_color")


def _assets(env: ManagerBasedRLEnv) -> dict[str, Articulation | RigidObject | RigidObjectCollection]:
    return env.scene.articulations | env.scene.rigid_objects | env.scene.rigid_object_collections


def body_names(env: ManagerBasedRLEnv) -> list[str]:
    """Every rigid body as ``asset/body``, in the order of :func:`body_poses`."""
    return [f"{name}/{body}" for name, asset in _assets(env).items() for body in asset.body_names]


def body_poses(env: ManagerBasedRLEnv) -> torch.Tensor:
    """Positions in the env's frame (m) and quaternions, shape (num_envs, bodies, 7)."""
    origins, bodies = env.scene.env_origins, [asset.data.body_link_pose_w.torch for asset in _assets(env).values()]
    poses = torch.cat(bodies or [origins.new_zeros(env.num_envs, 0, 7)], dim=1)
    poses.narrow(2, 0, 3).sub_(origins.unsqueeze(1))
    return poses


def visible_shapes(env: ManagerBasedRLEnv) -> list[Shape]:
    """The first env's meshes and primitives, merged by body and colour. Textures are left out."""
    import trimesh
    from pxr import Usd, UsdGeom

    root = env.sim.stage.GetPrimAtPath(env.scene.env_prim_paths[0])
    bodies, transforms = _body_prims(env), UsdGeom.XformCache()
    merged = defaultdict(list)
    for prim in Usd.PrimRange(root, Usd.TraverseInstanceProxies()):
        look = UsdGeom.Gprim(prim)
        if not look or look.ComputeVisibility() == "invisible" or look.ComputePurpose() not in ("default", "render"):
            continue
        if (mesh := _triangles(prim)) is None:
            continue
        carrier = next((path for path in prim.GetPath().GetAncestorsRange() if path in bodies), root.GetPath())
        # The simulator's poses carry no scale, so a body's own scale stays in its vertices.
        frame = transforms.GetLocalToWorldTransform(env.sim.stage.GetPrimAtPath(carrier)).RemoveScaleShear()
        mesh.apply_transform(np.array(transforms.GetLocalToWorldTransform(prim) * frame.GetInverse()).T)
        merged[bodies.get(carrier, FIXED), _colour(prim)].append(mesh)
    joined = {key: cast("Trimesh", trimesh.util.concatenate(meshes)) for key, meshes in merged.items()}
    return _within_limit([_shape(*key, mesh) for key, mesh in joined.items()])


def _shape(body: int, colour: ArrayLike, mesh: Trimesh) -> Shape:
    return Shape(body, np.asarray(mesh.vertices, np.float32), np.asarray(mesh.faces, np.int32), np.array(colour))


def sensed_bodies(env: ManagerBasedRLEnv, sensor: str) -> list[str]:
    """The bodies that carry a contact sensor."""
    names, pattern = body_names(env), env.scene.sensors[sensor].cfg.prim_path
    return [names[index] for path, index in _body_prims(env).items() if re.fullmatch(pattern, str(path))]


def _body_prims(env: ManagerBasedRLEnv) -> dict[Sdf.Path, int]:
    """Each body's path to its index. Assets may share the names of their links, so each is sought under its own."""
    from pxr import Usd, UsdPhysics

    root = env.sim.stage.GetPrimAtPath(env.scene.env_prim_paths[0])
    rigid = [prim for prim in Usd.PrimRange(root) if prim.HasAPI(UsdPhysics.RigidBodyAPI)]
    found, first = {}, 0
    for asset in _assets(env).values():
        under = re.compile(f"{getattr(asset.cfg, 'prim_path', '.*')}(/|$)")
        for prim in rigid:
            # The ovphysx backend calls a lone body base_link, whatever its prim is called.
            name = asset.body_names[0] if len(asset.body_names) == 1 else prim.GetName()
            if under.match(str(prim.GetPath())) and name in asset.body_names:
                found[prim.GetPath()] = first + asset.body_names.index(name)
        first += len(asset.body_names)
    return found


def _triangles(prim: Usd.Prim) -> Trimesh | None:
    import trimesh

    values = {attribute.GetName(): attribute for attribute in prim.GetAttributes()}
    kind = prim.GetTypeName()
    if kind == "Mesh" and values["points"].Get() and values["faceVertexCounts"].Get():
        counts, corners = np.array(values["faceVertexCounts"].Get()), np.array(values["faceVertexIndices"].Get())
        first = np.repeat(np.cumsum(counts) - counts, counts - 2)
        second = np.arange(len(first)) + 2 * np.repeat(np.arange(len(counts)), counts - 2) + 1
        faces = corners[np.stack([first, second, second + 1], axis=1)]
        return trimesh.Trimesh(np.array(values["points"].Get()), faces, process=False)
    if kind == "Cube":
        return trimesh.creation.box([values["size"].Get()] * 3)
    if kind == "Sphere":
        return trimesh.creation.icosphere(radius=values["radius"].Get())
    if kind in ("Cylinder", "Capsule", "Cone"):
        mesh = getattr(trimesh.creation, kind.lower())(radius=values["radius"].Get(), height=values["height"].Get())
        mesh.apply_translation(-mesh.bounds.mean(axis=0))
        return mesh.apply_transform(
            trimesh.geometry.align_vectors([0, 0, 1], np.eye(3)["XYZ".index(values["axis"].Get())])
        )
    return None


def _colour(prim: Usd.Prim) -> tuple[float, ...]:
    from pxr import Usd, UsdGeom, UsdShade

    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
    nodes = Usd.PrimRange(material.GetPrim(), Usd.TraverseInstanceProxies()) if material else ()
    colours = [node.GetAttribute(f"inputs:{name}").Get() for node in nodes for name in _COLOUR_INPUTS]
    colours += list(UsdGeom.Gprim(prim).GetDisplayColorAttr().Get() or [])[:1]
    return tuple(next((colour for colour in colours if colour is not None), _GREY))[:3]


def _within_limit(shapes: list[Shape]) -> list[Shape]:
    """Over the limit, the most detailed shapes give way to their convex hulls, and the last of them are dropped."""
    import trimesh

    shapes = sorted(shapes, key=lambda shape: len(shape.faces))
    for index in reversed(range(len(shapes))):
        if sum(len(shape.faces) for shape in shapes) > MAX_TRIANGLES:
            shape = shapes[index]
            shapes[index] = _shape(shape.body, shape.colour, trimesh.convex.convex_hull(shape.vertices))
    totals = np.cumsum([len(shape.faces) for shape in shapes])
    return [shape for shape, total in zip(shapes, totals, strict=True) if total <= MAX_TRIANGLES]
