"""Plane sections of a mesh, and rays across them. Nothing here needs the mesh to be closed, or its normals right."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import shapely
import trimesh

from assembly_lab.cad.reading import Triangles

type Segments = np.ndarray
"""Shape (n, 2 ends, 2 coordinates)."""

_MAX_HITS_PER_RAY = 100


class Unrecognised(Exception):
    """A mesh is not the kind of part that it was tried as. The message completes "The part ..."."""


def upright(triangles: Triangles) -> Triangles:
    """Turn a part so that z is the direction that most of its surface is either square to or parallel with."""
    triangles = triangles - triangles.mean(axis=(0, 1))
    vectors = trimesh.triangles.cross(triangles)
    areas = np.linalg.norm(vectors, axis=1)
    if not areas.any():
        raise Unrecognised("has no surface")
    normals = vectors / np.maximum(areas, 1e-300)[:, None]
    tried = normals[np.searchsorted(np.cumsum(areas), areas.sum() * (np.arange(48) + 0.5) / 48)]
    # A thin-walled gear may have too little flat face for one to be tried, but its axis is one of these.
    tried = np.vstack([tried, np.linalg.eigh(vectors.T @ normals)[1].T])

    def aligned_area(axis: np.ndarray) -> float:
        cosine = np.abs(normals @ axis)
        flat = areas @ (cosine > math.cos(0.03))
        return flat and flat + areas @ (cosine < 0.04)

    axis = max(tried, key=aligned_area)
    for within_rad in (0.03, 0.003):
        cosine = normals @ axis
        if (flat := np.abs(cosine) > math.cos(within_rad)).any():
            axis = trimesh.unitize(np.sign(cosine[flat]) @ vectors[flat])
    return triangles @ trimesh.geometry.align_vectors(axis, [0, 0, 1])[:3, :3].T


def flipped(triangles: Triangles) -> Triangles:
    """Turned upside down, and not mirrored."""
    return triangles * [1, -1, -1]


def levels(low: float, high: float, count: int) -> np.ndarray:
    """Heights for sections, each near the middle of its slice. None is a round fraction, where a face might lie."""
    return low + (high - low) * (np.arange(count) + 0.4871) / count


def cut(triangles: Triangles, z: float) -> Segments:
    """The section at a height. Segments run the same way round as their triangles."""
    above = triangles[:, :, 2] > z
    crossing = (above[:, 0] != above[:, 1]) | (above[:, 0] != above[:, 2])
    triangles, above = triangles[crossing], above[crossing]
    rows, next_above = np.arange(len(triangles)), np.roll(above, -1, axis=1)
    down, up = (above & ~next_above).argmax(axis=1), (~above & next_above).argmax(axis=1)
    ends = []
    for under, over in (((down + 1) % 3, down), (up, (up + 1) % 3)):
        low, high = triangles[rows, under], triangles[rows, over]
        ends.append(low[:, :2] + (high - low)[:, :2] * ((z - low[:, 2]) / (high - low)[:, 2])[:, None])
    return np.stack(ends, axis=1)


def enclosing_circle(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The centre and radius of the smallest circle round points, shape (..., 2)."""
    hull = shapely.convex_hull(shapely.linestrings(points.reshape(-1, 2)))
    centre = shapely.get_coordinates(shapely.centroid(shapely.minimum_bounding_circle(hull)))[0]
    return centre, float(shapely.minimum_bounding_radius(hull))


def heights_at(triangles: Triangles, point: np.ndarray) -> np.ndarray:
    """Where the vertical line through a point meets the surface."""
    corners = triangles[:, :, :2] - point
    weights = _cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1))
    total = weights.sum(axis=1)
    # The weights of an upright triangle that is in line with the point, as a radial flank is, are only rounding errors.
    is_sloping = np.abs(total) > 0.02 * np.linalg.norm(trimesh.triangles.cross(triangles), axis=1)
    is_round_it = ((corners.min(axis=1) <= 0) & (corners.max(axis=1) >= 0)).all(axis=1)
    met = (weights * total[:, None] >= 0).all(axis=1) & is_sloping & is_round_it
    return (weights[met] * triangles[met, :, 2]).sum(axis=1) / total[met]


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


@dataclass(frozen=True)
class Rays:
    """What evenly spaced rays from the origin meet in a section. Each field has a value for each ray."""

    angles: np.ndarray
    hits: np.ndarray
    inner: np.ndarray
    """The distance to the first hit, or NaN."""
    outer: np.ndarray
    """The distance to the last hit, or NaN."""
    area: np.ndarray
    """What the section's area would be, if every ray were like this one."""

    @property
    def whole(self) -> np.ndarray:
        """From a point in the open, a ray meets a closed surface an even number of times. Others went through a gap."""
        return self.hits % 2 == 0


def cast(segments: Segments, count: int) -> Rays:
    """Cast ``count`` rays, in time that is linear in the segments and the hits."""
    step, offset = math.tau / count, 0.3183  # No ray then runs along an axis, where vertices tend to lie.
    angles = (np.arange(count) + offset) * step
    first, last = np.ceil(np.arctan2(segments[..., 1], segments[..., 0]) / step - offset).astype(int).T
    turn = _cross(segments[:, 0], segments[:, 1])
    first, last = np.where(turn > 0, (first, last), (last, first))
    spans = (last - first) % count
    spans[(spans > count // 2 + 1) | (turn == 0)] = 0
    if spans.sum() > _MAX_HITS_PER_RAY * count:
        raise Unrecognised("is a tangle of surfaces")
    segment = np.repeat(np.arange(len(segments)), spans)
    ray = (np.arange(len(segment)) + np.repeat(first - np.cumsum(spans) + spans, spans)) % count
    along = segments[segment, 1] - segments[segment, 0]
    distance = turn[segment] / _cross(np.stack([np.cos(angles), np.sin(angles)], axis=1)[ray], along)
    order = np.lexsort((distance, ray))
    ray, distance, leaving = ray[order], distance[order], np.sign(turn[segment])[order]

    hits = np.bincount(ray, minlength=count)
    start, padded = np.cumsum(hits) - hits, np.append(distance, np.nan)
    inner, outer = (padded[np.where(hits > 0, index, -1)] for index in (start, start + hits - 1))
    # The normals tell bodies that overlap from a hollow. Where they do not add up, the hits alternate.
    depth = np.cumsum(leaving) - np.append(0, np.cumsum(leaving))[start[ray]]
    consistent = np.bincount(ray, leaving, count)[ray] == 0
    inside = np.where(consistent, depth != 0, (np.arange(len(ray)) - start[ray]) % 2 == 0)
    rings = np.where(inside & (np.diff(ray, append=-1) == 0), np.diff(padded**2), 0.0)
    return Rays(angles, hits, inner, outer, math.pi * np.bincount(ray, rings, count))
