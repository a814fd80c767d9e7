"""A picture of the two optimal policies and their values."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from assembly_lab.audit.exact.optimum import Optimum
from assembly_lab.audit.exact.solver import Solution

MAX_ARROWS = 1500
_PATH = "#e8590c"


def draw(optimum: Optimum, path: Path) -> None:
    """The plane of the first two coordinates, cut where the policy comes to rest and as far from that as can be."""
    coordinates = {name: values.double().cpu().numpy() for name, values in optimum.model.coordinates.items()}
    if len(coordinates) == 1:
        coordinates[""] = np.zeros(len(optimum.starts))
    names, points = list(coordinates), np.stack(list(coordinates.values()), axis=1)
    starts, rest = np.flatnonzero(optimum.typical), points[optimum.cycle[0]]
    near, far = (starts[pick(np.abs(points[starts, 2:] - rest[2:]).sum(axis=1))] for pick in (np.argmin, np.argmax))
    cuts = list(dict.fromkeys(tuple(points[state, 2:]) for state in (near, far)))

    figure = Figure(figsize=(1 + 6.5 * len(cuts), 7.5 if names[1] else 3), layout="constrained")
    panels = iter(figure.subplots(1, 2 * len(cuts)))
    for title, solution in (("The task's reward", optimum.best), ("Success alone", optimum.sparse)):
        for cut in cuts:
            axes, shown = next(panels), np.flatnonzero((points[:, 2:] == cut).all(axis=1))
            _plane(axes, optimum, solution, points[:, :2], shown)
            begins = np.intersect1d(starts, shown)
            _route(axes, optimum, solution, points, int(begins[optimum.sparse.values[begins].argmin()]))
            where = ", ".join(f"{name} {value:zg}" for name, value in zip(names[2:], cut, strict=True))
            axes.set_title(f"{title}\n{where}", fontsize=9, parse_math=False)
            axes.set_xlabel(names[0], parse_math=False)
            axes.set_ylabel(names[1], parse_math=False)
    figure.supxlabel(
        "Colour: the optimal value. Arrow: the best move. Dot: a move that stays in the cell, or leaves this plane. "
        "Cross: it ends the episode.\nOrange: the path from the furthest start, up to a star where it ends or repeats.",
        fontsize=8,
    )
    figure.savefig(path, dpi=100)


def _plane(axes: Axes, optimum: Optimum, solution: Solution, points: np.ndarray, shown: np.ndarray) -> None:
    (xs, column), (ys, row) = (np.unique(along, return_inverse=True) for along in points[shown].T)
    values = np.full((len(ys), len(xs)), np.nan)
    values[row, column] = solution.values[shown]
    cells = axes.pcolormesh(xs, ys if len(ys) > 1 else [ys[0] - 1, ys[0] + 1], values.repeat(1 + (len(ys) == 1), 0))
    axes.figure.colorbar(cells, ax=axes, location="bottom")
    axes.set_facecolor("0.85")

    shown = shown[:: 1 + len(shown) // MAX_ARROWS]
    step = points[optimum.successors[shown, solution.moves[shown]]] - points[shown]
    ends, stays = optimum.ends[shown, solution.moves[shown]], ~step.any(axis=1)
    arrows = *points[shown][~stays].T, *(0.7 * step[~stays].T)
    axes.quiver(*arrows, angles="xy", scale_units="xy", scale=1, pivot="middle", color="white", width=0.007)
    axes.plot(*points[shown][stays & ~ends].T, ".", color="white", markersize=3)
    axes.plot(*points[shown][ends].T, "x", color="white", markersize=4)


def _route(axes: Axes, optimum: Optimum, solution: Solution, points: np.ndarray, start: int) -> None:
    states = optimum.path(start, solution.moves)
    x, y = points[[*states, optimum.successors[states[-1], solution.moves[states[-1]]]], :2].T
    axes.plot(x, y, color=_PATH, linewidth=2)
    axes.plot(x[-1], y[-1], "*", color=_PATH, markersize=14, clip_on=False)
