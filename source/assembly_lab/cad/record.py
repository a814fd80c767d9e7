"""The measurements of a set, as ``assembly-lab parts --json`` prints them."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from assembly_lab.cad.deviation import Deviation, deviations, outer_surface
from assembly_lab.cad.gear import MeasuredGear
from assembly_lab.cad.gear_set import GearSet
from assembly_lab.cad.layout import backlash, contact_ratio, distance
from assembly_lab.cad.reading import Triangles
from assembly_lab.parts.shafts import least_clearance
from assembly_lab.parts.source import with_clearance
from assembly_lab.parts.train import TOOTH_LIFT_M, base_solids, gear_solids


class FileRecord(TypedDict):
    file: str
    sha256: str
    triangles: int
    units: str | None
    """``None`` for a STEP file, which is read in whichever it states."""
    units_reason: str


class GearRecord(TypedDict):
    name: str
    file: str
    teeth: int
    module_m: float
    bore_m: float
    face_width_m: float
    pressure_angle_rad: float | None
    tip_diameter_m: float
    root_diameter_m: float
    hub_diameter_m: float | None
    height_m: float
    chamfer_m: float
    mass_kg: float
    shaft: int | None
    """An index into ``shafts``."""
    clearance_m: float | None
    collider_deviation: dict[str, Deviation]


class ShaftRecord(TypedDict):
    diameter_m: float
    height_m: float
    chamfer_m: float
    x_m: float
    y_m: float


class BaseRecord(TypedDict):
    name: str
    file: str
    collider_deviation: dict[str, Deviation]


class PairRecord(TypedDict):
    gears: list[str]
    centre_distance_m: float
    backlash_m: float
    contact_ratio: float


class Record(TypedDict):
    files: list[FileRecord]
    gears: list[GearRecord]
    shafts: list[ShaftRecord]
    base: BaseRecord | None
    pairs: list[PairRecord]
    notes: list[str]


@dataclass(frozen=True)
class Colliders:
    """The outer surface of each part's colliders."""

    gears: dict[str, Triangles]
    base: Triangles | None


def build_colliders(found: GearSet) -> Colliders:
    """As the tasks build them. A fit that is too close to model is shown with the least clearance that is not."""
    gears = {name: outer_surface(gear_solids(gear.model)) for name, gear in found.gears.items()}
    if (train := found.train) is None:
        return Colliders(gears, None)
    least = max(least_clearance(gear.bore_m) for gear in train.gears)
    if min(place.clearance_m for place in found.places) < least:
        train = with_clearance(train, least)
    return Colliders(gears, outer_surface(base_solids(train)))


def describe(found: GearSet, colliders: Colliders) -> Record:
    """Gears are in the order of their files, and shafts in the order of the train, with any spare ones last."""
    base, notes = _base(found, colliders), list(found.notes)
    if base and base["collider_deviation"]["shafts"]["max_m"] > 0.15 * min(place.pin.radius for place in found.places):
        notes.append(f"{found.base_name} has flats, grooves or holes in its shafts. Their colliders are plain.")
    return {
        "files": [
            {
                "file": str(file.path),
                "sha256": file.sha256,
                "triangles": sum(map(len, file.bodies)),
                "units": None if file.is_step else unit.name,
                "units_reason": unit.reason,
            }
            for file, unit in found.files
        ],
        "gears": [_gear(found, name, gear, colliders.gears[name]) for name, gear in found.gears.items()],
        "shafts": [
            {
                "diameter_m": 2 * pin.radius,
                "height_m": pin.top - pin.seat,
                "chamfer_m": pin.chamfer,
                "x_m": float(pin.centre[0]),
                "y_m": float(pin.centre[1]),
            }
            for pin in (found.base.pins if found.base else ())
        ],
        "base": base,
        "pairs": [
            {
                "gears": [first.name, second.name],
                "centre_distance_m": distance(first, second),
                "backlash_m": backlash(first.gear, second.gear, distance(first, second)),
                "contact_ratio": contact_ratio(first.gear, second.gear, distance(first, second)),
            }
            for first, second in itertools.pairwise(found.places)
        ],
        "notes": notes,
    }


def _gear(found: GearSet, name: str, gear: MeasuredGear, collider: Triangles) -> GearRecord:
    model, (low, high) = gear.model, gear.face
    shaft = next((index for index, place in enumerate(found.places) if place.name == name), None)
    wall = model.bore_m / 2 / math.cos(math.pi / 8) + 0.0001

    def radius(points: np.ndarray) -> np.ndarray:
        return np.hypot(points[:, 0], points[:, 1])

    regions = {
        "teeth": lambda p: (radius(p) > gear.teeth.root + model.module_m / 4) & (p[:, 2] > low + TOOTH_LIFT_M),
        "bore": lambda p: radius(p) < wall,
        "hub": lambda p: (radius(p) > wall) & (p[:, 2] > high + 0.0001),
    }
    return {
        "name": name,
        "file": str(found.file_of[name].path),
        "teeth": model.teeth,
        "module_m": model.module_m,
        "bore_m": model.bore_m,
        "face_width_m": high - low,
        "pressure_angle_rad": gear.form.pressure_angle_rad if gear.form.is_standard else None,
        "tip_diameter_m": 2 * gear.teeth.tip,
        "root_diameter_m": 2 * gear.teeth.root,
        "hub_diameter_m": model.hub_diameter_m if gear.has_hub else None,
        "height_m": model.height_m,
        "chamfer_m": model.chamfer_m,
        "mass_kg": model.mass_kg,
        "shaft": shaft,
        "clearance_m": None if shaft is None else found.places[shaft].clearance_m,
        "collider_deviation": deviations(gear.triangles, collider, regions),
    }


def _base(found: GearSet, colliders: Colliders) -> BaseRecord | None:
    if found.base is None or colliders.base is None:
        return None

    def on_shafts(points: np.ndarray) -> np.ndarray:
        near = [np.linalg.norm(points[:, :2] - p.pin.centre, axis=1) < 1.1 * p.pin.radius for p in found.places]
        return np.any(near, axis=0) & (points[:, 2] > 0.0001)

    return {
        "name": found.base_name,
        "file": str(found.file_of[found.base_name].path),
        "collider_deviation": deviations(found.base.triangles, colliders.base, {"shafts": on_shafts}),
    }
