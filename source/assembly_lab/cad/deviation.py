"""How far a part's colliders are from its mesh."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

import manifold3d
import numpy as np
import trimesh
from scipy.spatial import KDTree

from assembly_lab.cad.reading import Triangles
from assembly_lab.parts.solids import Solid

_PROBES, _MARKERS = 12_000, 100_000

type Region = Callable[[np.ndarray], np.ndarray]
"""Which of some points, shape (n, 3), lie in a part of the surface."""


class Deviation(TypedDict):
    mean_m: float
    max_m: float


def outer_surface(solids: Sequence[Solid]) -> Triangles:
    """The surface of the solids' union, which is all that another body can touch."""
    # Each is grown a little, or solids that only abut could leave a face between them.
    hulls = [manifold3d.Manifold.hull_points(1000 * (solid + 1e-4 * (solid - solid.mean(axis=0)))) for solid in solids]
    mesh = manifold3d.Manifold.batch_boolean(hulls, manifold3d.OpType.Add).to_mesh()
    return np.asarray(mesh.vert_properties, float)[np.asarray(mesh.tri_verts), :3] / 1000


def deviations(mesh: Triangles, collider: Triangles, regions: Mapping[str, Region]) -> dict[str, Deviation]:
    """Distances from random points of each surface to the other, over each region and over the ``whole`` part."""
    ours, theirs = _scatter(mesh), _scatter(collider)
    points = np.vstack([ours[0][:_PROBES], theirs[0][:_PROBES]])
    distances = np.append(_distances(points[:_PROBES], collider, *theirs), _distances(points[_PROBES:], mesh, *ours))
    chosen = {name: distances[region(points)] for name, region in regions.items()} | {"whole": distances}
    return {
        name: {"mean_m": round(float(each.mean()), 6), "max_m": round(float(each.max()), 6)}
        for name, each in chosen.items()
        if len(each)
    }


def _scatter(triangles: Triangles) -> tuple[np.ndarray, np.ndarray]:
    """Points spread evenly over a surface, and the triangle of each."""
    surface = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False)
    points, faces = trimesh.sample.sample_surface(surface, _MARKERS, seed=0)[:2]
    return np.asarray(points), np.asarray(faces)


def _distances(points: np.ndarray, triangles: Triangles, markers: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The exact distance to the nearest of the triangles that have a marker near by. It never understates."""
    tree = KDTree(markers)

    def among_nearest(points: np.ndarray, count: int) -> np.ndarray:
        # In millimetres, which trimesh's tolerances suit.
        near, repeated = (
            1000 * triangles[faces[tree.query(points, count)[1]].ravel()],
            np.repeat(1000 * points, count, 0),
        )
        distances = np.linalg.norm(trimesh.triangles.closest_point(near, repeated) - repeated, axis=1)
        return np.nanmin(distances.reshape(-1, count), axis=1) / 1000

    distances = among_nearest(points, 3)
    # The nearest triangle may have had no marker among so few.
    if (doubtful := distances > 0.00002).any():
        distances[doubtful] = among_nearest(points[doubtful], 16)
    return distances
