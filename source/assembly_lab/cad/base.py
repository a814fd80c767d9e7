"""Recognising a plate with shafts in a mesh, and measuring it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import shapely
import trimesh

from assembly_lab.cad.reading import Triangles
from assembly_lab.cad.sections import Segments, Unrecognised, cast, cut, enclosing_circle, flipped, heights_at, levels
from assembly_lab.parts.solids import polar

MAX_SHAFTS = 12
_LEVELS = 32
_MAX_ISLANDS = 200


@dataclass(frozen=True)
class Pin:
    """A round shaft. Heights are above the plate's top."""

    centre: np.ndarray
    radius: float
    seat: float
    """The height of the plate or shoulder on which a gear comes to rest."""
    top: float
    chamfer: float
    chamfer_length: float

    def scaled(self, factor: float) -> Pin:
        return Pin(**{name: value * factor for name, value in vars(self).items()})


@dataclass(frozen=True)
class Base:
    """A plate whose top is at z = 0, with its shafts pointing up."""

    triangles: Triangles
    pins: list[Pin]

    def scaled(self, factor: float) -> Base:
        return Base(self.triangles * factor, [pin.scaled(factor) for pin in self.pins])


def find_shafts(triangles: Triangles) -> Base:
    """Measure an upright part as a base, in its file's unit. Of its two sides, the one with more shaft is the top."""
    sides = [_as_it_stands(each) for each in (triangles, flipped(triangles))]
    base = max(sides, key=lambda side: sum(pin.top - pin.seat for pin in side.pins))
    if not base.pins:
        raise Unrecognised("has no round shafts standing on a plate")
    if len(base.pins) > MAX_SHAFTS:
        raise Unrecognised(f"has {len(base.pins)} shafts or pins, and the limit is {MAX_SHAFTS}")
    return base


def _as_it_stands(triangles: Triangles) -> Base:
    triangles = triangles - [0, 0, _plate_top(triangles)]
    size, top = np.ptp(triangles[..., :2], axis=(0, 1)).max(), triangles[..., 2].max()
    if top < 0.01 * size:
        return Base(triangles, [])
    raised = triangles[triangles[..., 2].max(axis=1) > top / _LEVELS / 4]
    columns: list[list[tuple[float, np.ndarray, float]]] = []
    for z in levels(0, top, _LEVELS):
        for centre, radius in _discs(cut(raised, z), size):
            column = next((c for c in columns if math.dist(c[0][1], centre) < 0.2 * min(radius, c[0][2])), None)
            if column is None:
                columns.append(column := [])
            column.append((z, centre, radius))
    return Base(triangles, [pin for column in columns if (pin := _pin(triangles, column, top / _LEVELS))])


def _plate_top(triangles: Triangles) -> float:
    """The highest level that has nearly as much flat area as any."""
    vectors, z = trimesh.triangles.cross(triangles), triangles[..., 2].mean(axis=1)
    areas = np.abs(vectors[:, 2]) * (np.abs(vectors[:, 2]) > 0.9995 * np.linalg.norm(vectors, axis=1))
    if not areas.any():
        return float(triangles[..., 2].max())
    step = np.ptp(triangles[..., 2]) / 200 or 1.0
    in_three_bins = np.convolve(np.bincount(((z - z.min()) / step).astype(int), areas), np.ones(3))[1:-1]
    level = z.min() + step * (np.flatnonzero(in_three_bins > 0.4 * in_three_bins.max())[-1] + 0.5)
    return float(z[(areas * (np.abs(z - level) <= 1.51 * step)).argmax()])


def _discs(section: Segments, size: float) -> list[tuple[np.ndarray, float]]:
    """The centre and radius of each round island of a section. Outlines are joined across gaps in the mesh."""
    if not len(section):
        return []
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(shapely.linestrings(section))))
    lines = lines[np.argsort(-shapely.length(lines))[: 10 * _MAX_ISLANDS]]
    reach = np.where(shapely.is_closed(lines), 0.001, 0.01) * size
    islands = shapely.get_parts(shapely.union_all(shapely.buffer(lines, reach, quad_segs=1)))
    discs, tree = [], shapely.STRtree(lines)
    for island in islands[:_MAX_ISLANDS]:
        points = shapely.get_coordinates(lines[tree.query(island, "intersects")])
        centre, radius = enclosing_circle(points)
        if shapely.convex_hull(shapely.linestrings(points)).area > 0.91 * math.pi * radius**2:
            beyond = section[np.linalg.norm(section - centre, axis=2).min(axis=1) > 1.001 * radius]
            if cast(beyond - centre, 61).whole.mean() > 0.5:  # Or it is a hole in something else.
                discs.append((centre, radius))
    return discs


def _pin(triangles: Triangles, column: list[tuple[float, np.ndarray, float]], step: float) -> Pin | None:
    """The shaft in a stack of discs: the highest length of one diameter that is neither a shoulder nor a chamfer."""
    heights, centres, radii = (np.array(values) for values in zip(*column, strict=True))
    alike = np.abs(radii / radii[:, None] - 1) < 0.015
    long_enough = np.flatnonzero(alike.sum(axis=1) * step > np.maximum(radii, 2 * step))
    if not len(long_enough):
        return None
    shaft = alike[long_enough[-1]]
    radius, centre = float(np.median(radii[shaft])), np.median(centres[shaft], axis=0)
    if (radii[heights > heights[shaft].max()] > 1.03 * radius).any():
        return None  # It has a head, as a screw has.

    corners = triangles.reshape(-1, 3)
    distance = np.linalg.norm(corners[:, :2] - centre, axis=1)
    z, distance = corners[distance < 1.01 * radius, 2], distance[distance < 1.01 * radius]
    top = float(z.max())
    around = [heights_at(triangles, centre + polar(1.15 * radius, k + 0.1, 0)[:2]) for k in range(6)]
    if not (seats := [under.max() for met in around if len(under := met[met < heights[shaft].min() + step])]):
        return None
    chamfer = radius - distance[z > top - 0.002 * radius].max()
    tip = (chamfer, top - z[distance > 0.997 * radius].max()) if chamfer > 0.01 * radius else (0.0, 0.0)
    return Pin(centre, radius, float(np.median(seats)), top, *map(float, tip))
