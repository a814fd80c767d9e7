"""Showing the user's own meshes in place of the colliders. Import this only once the simulator has launched."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import trimesh
from pxr import Usd, UsdGeom, Vt

from assembly_lab.parts.solids import Solid
from assembly_lab.parts.source_cfg import SourcedCfg


def draw_own_mesh(
    body: Usd.Prim,
    parts: SourcedCfg,
    file: str,
    move: Callable[[np.ndarray], np.ndarray] = np.asarray,
    beside: Sequence[Solid] = (),
) -> None:
    """If the parts are measured ones, replace what ``add_body`` drew.

    Args:
        body: The rigid body.
        parts: The task's.
        file: The mesh's name in their folder.
        move: From the mesh's frame to the body's.
        beside: Solids to draw as well, in the body's frame.
    """
    if (source := parts.measured()) is None:
        return
    own = move(trimesh.load_mesh(source.folder / file, process=False).triangles)
    corners = np.vstack([own, *(trimesh.convex.convex_hull(solid).triangles for solid in beside)]).reshape(-1, 3)
    mesh = UsdGeom.Mesh(body.GetChild("visual"))
    mesh.GetPointsAttr().Set(corners.astype(np.float32))
    mesh.GetFaceVertexCountsAttr().Set(Vt.IntArray(len(corners) // 3, [3]))
    mesh.GetFaceVertexIndicesAttr().Set(np.arange(len(corners), dtype=np.int32))
    mesh.CreateDoubleSidedAttr(True)  # Some of a CAD file's triangles may face inwards.
