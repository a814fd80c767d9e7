"""Measuring a set of files: every gear, the base, and the train that they make."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import shapely

from assembly_lab.cad.base import Base, Pin
from assembly_lab.cad.gear import MeasuredGear, measure_gear
from assembly_lab.cad.layout import Place, arrange, mm, require_one_pitch
from assembly_lab.cad.reading import CadFile, check_file, read_file
from assembly_lab.cad.recognising import blaming, recognise
from assembly_lab.cad.sections import cut
from assembly_lab.cad.units import METRES_IN, Unit, choose_units
from assembly_lab.errors import InputError
from assembly_lab.parts.solids import rotated
from assembly_lab.parts.train import Shaft, Train

MAX_GEARS = 6
_LEVEL_M = 0.0002
"""Seats that differ in height by less are taken to be level."""


@dataclass
class GearSet:
    """What was found in the files, in metres. With a base, it is in the frame of :class:`Train`."""

    files: list[tuple[CadFile, Unit]]
    gears: dict[str, MeasuredGear] = field(default_factory=dict)
    """By name, in the order of the files."""
    file_of: dict[str, CadFile] = field(default_factory=dict)
    """By the name of a gear or the base."""
    base: Base | None = None
    base_name: str = ""
    places: list[Place] = field(default_factory=list)
    """In the order of the train."""
    train: Train | None = None
    notes: list[str] = field(default_factory=list)
    """Each way in which the simulated parts differ from the drawn ones, beyond their facets."""
    unusable: list[str] = field(default_factory=list)
    """Why no task can use the set."""


def measure_set(paths: Sequence[Path], units: str | None = None) -> GearSet:
    """Read and measure the files.

    Args:
        paths: Spur gears, and at most one base. A file that is given twice is two parts.
        units: Of the STL and OBJ files. By default, each one's is told from its size.

    Raises:
        InputError: A file or a part cannot be used, or the gears cannot mesh.
    """
    if len(paths) > MAX_GEARS + 1:
        raise InputError(f"There are {len(paths)} files, and the limit is {MAX_GEARS} gears and a base.")
    for path in paths:
        check_file(path)
    contents = [recognise(read_file(path)) for path in paths]
    bases = [str(each.file.path) for each in contents if each.base]
    if not (count := sum(len(each.gears) for each in contents)):
        raise InputError(
            f"There is no spur gear in {', '.join(bases)}: nothing has teeth all round its widest section."
        )
    if count > MAX_GEARS:
        raise InputError(f"The files hold {count} gears, and the limit is {MAX_GEARS}.")
    if len(bases) > 1:
        raise InputError(
            f"{' and '.join(bases)} are not spur gears, as they have no teeth, and only one can be the base. "
            "Leave out the others, or export the plate and its shafts as one file."
        )

    chosen = choose_units(contents, units)
    found = GearSet([(each.file, unit) for each, unit in zip(contents, chosen, strict=True)])
    for each, unit in zip(contents, chosen, strict=True):
        path, scale = each.file.path, METRES_IN[unit.name]
        for part in each.gears:
            alone = len(each.gears) == 1 and not each.base
            name = _new_name(found, str(path) if alone else f"{path} ({part.teeth} teeth)", each.file)
            with blaming(name):
                found.gears[name] = gear = measure_gear(part.scaled(scale))
            found.notes += [f"{name} {note}." for note in gear.notes]
            if gear.face[0] > 0.25 * (gear.face[1] - gear.face[0]):
                found.unusable.append(f"{name} has a hub on both sides, and the tasks seat a gear on its face")
        if each.base:
            found.base = each.base.scaled(scale)
            found.base_name = _new_name(found, f"{path} (base)" if each.gears else str(path), each.file)
    require_one_pitch(found.gears)
    if found.base:
        _assemble(found, found.base)
    else:
        found.unusable.append("it has no base: measure the gears again, with the file of their plate and shafts")
    return found


def _new_name(found: GearSet, name: str, file: CadFile) -> str:
    names = (name if copy == 1 else f"{name} (copy {copy})" for copy in range(1, MAX_GEARS + 2))
    name = next(name for name in names if name not in found.file_of)
    found.file_of[name] = file
    return name


def _assemble(found: GearSet, base: Base) -> None:
    """Put the gears on the base, and the base in a frame with the middle seat at the origin and x along the plate."""
    places = arrange(found.gears, base, found.base_name)
    middle = places[len(places) // 2].pin
    plate = base.triangles[base.triangles[..., 2] < 0.0001]
    angle = _heading(plate, places[-1].pin.centre - places[0].pin.centre)

    def moved(points: np.ndarray) -> np.ndarray:
        return rotated(points - [*middle.centre, middle.seat], -angle)

    def moved_pin(pin: Pin) -> Pin:
        x, y, seat = moved(np.array([*pin.centre, pin.seat]))
        return replace(pin, centre=np.array([x, y]), seat=float(seat), top=pin.top - middle.seat)

    spare = [pin for pin in base.pins if all(pin is not place.pin for place in places)]
    found.places = [replace(place, pin=moved_pin(place.pin)) for place in places]
    pins = [place.pin for place in found.places]
    found.base = Base(moved(base.triangles), [*pins, *map(moved_pin, spare)])
    shafts = tuple(map(_shaft, found.places))
    (left, front, bottom), (right, back, _) = moved(plate).min(axis=0).tolist(), moved(plate).max(axis=0).tolist()
    models = tuple(place.gear.model for place in places)
    found.train = Train(models, shafts, (left, front, min(bottom, -0.001)), (right, back, 0.0))

    if np.ptp([pin.seat for pin in pins]) > _LEVEL_M:
        found.unusable.append(f"the seats of {found.base_name} are at different heights, and the tasks need them level")
    elif middle.seat > _LEVEL_M:
        found.notes.append(
            f"{found.base_name} seats its gears on shoulders {mm(middle.seat)} high. "
            "The collider of the whole plate is raised to that height."
        )
    outline = cut(found.base.triangles, bottom + 0.4871 * (-middle.seat - bottom))
    if not shapely.dwithin(
        shapely.box(left, front, right, back).boundary, shapely.points(outline.mean(axis=1)), _LEVEL_M
    ).all():
        found.notes.append(f"{found.base_name} has a plate that is not a solid box. Its collider is one.")
    raised = found.base.triangles[found.base.triangles[..., 2] > _LEVEL_M][:, :2]
    on_shafts = [np.linalg.norm(raised - pin.centre, axis=1) < 1.35 * pin.radius for pin in pins]
    if not np.any(on_shafts, axis=0).all():
        found.notes.append(
            f"{found.base_name} has spare shafts, pins, walls or bosses above its plate. "
            "They are drawn, but have no colliders, so gears and fingers pass through them."
        )


def _shaft(place: Place) -> Shaft:
    pin, (x, y) = place.pin, place.pin.centre.tolist()
    return Shaft(x, y, place.gear.model.bore_m - place.clearance_m, pin.top, pin.chamfer, pin.chamfer_length)


def _heading(plate: np.ndarray, along: np.ndarray) -> float:
    """The direction of a rectangular plate's edge that is nearest to ``along``; on any other plate, that itself."""
    outline = shapely.convex_hull(shapely.linestrings(plate[:, :2]))
    rectangle, heading = shapely.minimum_rotated_rectangle(outline), math.atan2(along[1], along[0])
    if outline.area < 0.9 * rectangle.area:
        return heading
    x, y = np.diff(shapely.get_coordinates(rectangle)[:2], axis=0)[0]
    return heading + math.remainder(math.atan2(y, x) - heading, math.pi / 2)
