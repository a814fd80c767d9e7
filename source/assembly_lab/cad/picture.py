"""A drawing of a measured set: the user's meshes in section, with their colliders laid over them."""

from __future__ import annotations

import itertools
import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.lines import Line2D

from assembly_lab.cad.gear_set import GearSet
from assembly_lab.cad.layout import mm
from assembly_lab.cad.reading import Triangles
from assembly_lab.cad.record import Colliders
from assembly_lab.cad.sections import cut
from assembly_lab.parts.solids import rotated

_MESH = {"color": "#1f3a5f", "linewidth": 1.5}
_COLLIDER = {"color": "#e8590c", "linewidth": 0.7}


def draw(found: GearSet, colliders: Colliders, path: Path) -> None:
    """The assembled set from above, and under it each gear's section, on its shaft, and a few of its teeth."""
    poses = _poses(found)
    figure = Figure(figsize=(max(9, 3.6 * len(poses)), 10), layout="constrained")
    grid = figure.add_gridspec(3, len(poses), height_ratios=(2.6, 1.2, 1))
    plan = _axes(figure, grid[0, :], "From above (mm)")
    for column, (name, (centre, angle)) in enumerate(poses.items()):
        gear, module = found.gears[name], found.gears[name].model.module_m
        middle = gear.face[0] + 0.4871 * (gear.face[1] - gear.face[0])
        title = f"{Path(name).name}\n{gear.teeth.count} teeth, module {mm(module)}, bore {mm(gear.model.bore_m)}"
        side, teeth = _axes(figure, grid[1, column], title), _axes(figure, grid[2, column], "")
        for triangles, style in ((gear.triangles, _MESH), (colliders.gears[name], _COLLIDER)):
            for z in (middle, (gear.face[1] + gear.model.height_m) / 2)[: 1 + gear.has_hub]:
                _add(plan, cut(rotated(triangles, angle), z) + centre, style)
            _add(side, _from_the_side(triangles), style)
            _add(teeth, cut(triangles, middle)[..., ::-1], style)
        plan.text(1000 * centre[0], 1000 * centre[1], str(gear.teeth.count), ha="center", va="center")
        reach = 1100 * gear.teeth.tip
        if found.base and colliders.base is not None:
            for triangles, style in ((found.base.triangles, _MESH), (colliders.base, _COLLIDER)):
                _add(side, _from_the_side(triangles - [*centre, 0]), style)
        side.set_xlim(-reach, reach)
        teeth.set_xlim(-4700 * module, 4700 * module)
        teeth.set_ylim(1000 * (gear.teeth.root - 1.5 * module), 1000 * (gear.teeth.tip + 0.5 * module))
    if found.base and colliders.base is not None:
        for triangles, style in ((found.base.triangles, _MESH), (colliders.base, _COLLIDER)):
            for z in (0.4871 * found.base.triangles[..., 2].min(), 0.4871 * found.places[0].pin.top):
                _add(plan, cut(triangles, z), style)
    keys = [Line2D([], [], color=str(style["color"])) for style in (_MESH, _COLLIDER)]
    figure.legend(keys, ["Your mesh", "Its colliders"], loc="outside upper right", ncols=2, frameon=False)
    figure.savefig(path, dpi=100)


def _poses(found: GearSet) -> dict[str, tuple[np.ndarray, float]]:
    """Each gear's centre, and the angle at which it meshes with the last. Without a base, they lie side by side."""
    if not found.places:
        widths = np.array([2.2 * gear.teeth.tip for gear in found.gears.values()])
        return {
            name: (np.array([x, 0]), 0.0) for name, x in zip(found.gears, widths.cumsum() - widths / 2, strict=True)
        }
    poses = {found.places[0].name: (found.places[0].pin.centre, 0.0)}
    for last, place in itertools.pairwise(found.places):
        x, y = place.pin.centre - last.pin.centre
        line, rolled = math.atan2(y, x), last.gear.teeth.count * (math.atan2(y, x) - poses[last.name][1])
        poses[place.name] = (place.pin.centre, line + math.pi + (math.pi + rolled) / place.gear.teeth.count)
    return poses


def _axes(figure: Figure, cell: SubplotSpec, title: str) -> Axes:
    axes = figure.add_subplot(cell, aspect="equal")
    axes.set_title(title.encode(errors="replace").decode(), fontsize=10, parse_math=False)
    axes.tick_params(labelsize=8)
    return axes


def _from_the_side(triangles: Triangles) -> np.ndarray:
    return cut(triangles[..., [0, 2, 1]], 1e-6)


def _add(axes: Axes, segments: np.ndarray, style: dict[str, object]) -> None:
    """As one line with breaks, which is drawn many times faster than separate lines."""
    x, y = np.pad(1000 * segments, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    axes.plot(x, y, solid_capstyle="round")[0].update(style)
