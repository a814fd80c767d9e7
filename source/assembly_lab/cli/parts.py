"""Measure spur gears and their base from CAD files, and write a folder for env.parts.source."""

from __future__ import annotations

import argparse
import itertools
import json
import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from assembly_lab.errors import PROGRAM, InputError, quoted, require_new_folder

if TYPE_CHECKING:
    from rich.console import Console

    from assembly_lab.cad.deviation import Deviation
    from assembly_lab.cad.record import Record

_TRAIN_TASK, _GEAR_TASK = "AssemblyLab-Assemble-Gears-Franka", "AssemblyLab-Seat-Gear-Franka"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files", nargs="+", metavar="FILE", help="STL, OBJ or STEP files of the gears, and of the plate with its shafts"
    )
    add("--units", choices=("mm", "cm", "m", "in"), help="of the STL and OBJ files; default: told from the parts' size")
    add("--output", metavar="DIR", help="a new or empty folder; default: a new one under results/parts/")
    add("--json", action="store_true", help="print the measurements as JSON, and nothing else, on standard output")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cad.folder import PICTURE, write_folder
    from assembly_lab.cad.gear_set import measure_set
    from assembly_lab.cli.display import console
    from assembly_lab.cli.output import own_streams

    folder = Path(args.output).expanduser() if args.output else _new_folder()
    require_new_folder(folder)
    with own_streams() as (stdout, _):
        found = measure_set([Path(file).expanduser() for file in args.files], args.units)
        record = write_folder(found, folder)
        reason = f"No task can use these parts, because {'; and '.join(found.unusable)}."
        refusals = dict.fromkeys((_TRAIN_TASK, _GEAR_TASK), reason) if found.unusable else _refusals(folder)
        if args.json:
            tasks = {task: {"usable": refusal is None, "reason": refusal} for task, refusal in refusals.items()}
            answer = {**record, "tasks": tasks, "folder": str(folder), "picture": str(folder / PICTURE)}
            print(json.dumps(answer, indent=2, allow_nan=False), file=stdout)
            return 0
        out = console(stdout)
        _show(out, record)
        out.print(f"\nPicture: {folder / PICTURE}")
        for task, refusal in refusals.items() if not found.unusable else ():
            command = f"{PROGRAM} evaluate --task {task} --policy expert env.parts.source={quoted(folder)}"
            out.print(f"{task} cannot use them as they are: {refusal}" if refusal else f"Try: {command}")
        if found.unusable:
            out.print(reason)
    return 0


def _new_folder() -> Path:
    name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    candidates = (Path("results", "parts", f"{name}_{n}" if n > 1 else name) for n in itertools.count(1))
    return next(path for path in candidates if not path.exists())


def _refusals(folder: Path) -> dict[str, str | None]:
    """What each kind of task would say against the parts, if anything."""
    from assembly_lab.parts.gears import GearSetCfg
    from assembly_lab.parts.train_cfg import GearTrainCfg

    def refusal(parts: GearTrainCfg | GearSetCfg) -> str | None:
        parts.source = str(folder)
        try:
            parts.validate_config()
        except InputError as error:
            return str(error).removeprefix("env.parts: ")
        return None

    return {_TRAIN_TASK: refusal(GearTrainCfg()), _GEAR_TASK: refusal(GearSetCfg())}


def _show(out: Console, record: Record) -> None:
    for file in record["files"]:
        unit = f"in {file['units']} ({file['units_reason']})" if file["units"] else "in the unit that it states"
        out.print(f"Read {file['file']}: {file['triangles']:,} triangles, {unit}.")
    gears, shafts = record["gears"], record["shafts"]
    own = [None if gear["shaft"] is None else shafts[gear["shaft"]] for gear in gears]
    rows: dict[str, Iterable[str]] = {
        "Teeth": (str(gear["teeth"]) for gear in gears),
        "Module": (_mm(gear["module_m"]) for gear in gears),
        "Pressure angle": (_degrees(gear["pressure_angle_rad"]) for gear in gears),
        "Tip diameter": (_mm(gear["tip_diameter_m"]) for gear in gears),
        "Face width": (_mm(gear["face_width_m"]) for gear in gears),
        "Hub diameter": (_mm(gear["hub_diameter_m"]) for gear in gears),
        "Height": (_mm(gear["height_m"]) for gear in gears),
        "Bore": (_mm(gear["bore_m"]) for gear in gears),
        "Bore's chamfer": (_mm(gear["chamfer_m"]) for gear in gears),
        "Mass in steel": (f"{1000 * gear['mass_kg']:.1f} g" for gear in gears),
    }
    if shafts:
        rows["Shaft's diameter"] = (_mm(shaft["diameter_m"] if shaft else None) for shaft in own)
        rows["Shaft's height"] = (_mm(shaft["height_m"] if shaft else None) for shaft in own)
        rows["Clearance"] = (_mm(gear["clearance_m"]) for gear in gears)
    _table(out, ["Lengths in mm", *(Path(gear["name"]).name for gear in gears)], [[k, *v] for k, v in rows.items()])
    for pair in record["pairs"]:
        out.print(
            f"{' meshes with '.join(Path(name).name for name in pair['gears'])}: {_mm(pair['centre_distance_m'])} mm "
            f"between centres, backlash {_mm(pair['backlash_m'])} mm, contact ratio {pair['contact_ratio']:.2f}."
        )
    out.print("\nDistance between the colliders and the mesh, in mm, as mean / greatest:")
    parts = [(gear["name"], gear["collider_deviation"]) for gear in gears]
    parts += [(base["name"], base["collider_deviation"])] if (base := record["base"]) else []
    regions = [name for name in ("teeth", "bore", "hub", "shafts", "whole") if any(name in each for _, each in parts)]
    cells = [[Path(name).name, *(_deviation(each.get(region)) for region in regions)] for name, each in parts]
    _table(out, ["", *map(str.capitalize, regions)], cells)
    for note in record["notes"]:
        out.print(f"Note: {note}")


def _table(out: Console, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    out.print(table)


def _mm(length_m: float | None) -> str:
    return "-" if length_m is None else f"{1000 * length_m:.3f}"


def _degrees(angle_rad: float | None) -> str:
    return "-" if angle_rad is None else f"{math.degrees(angle_rad):.1f} deg"


def _deviation(deviation: Deviation | None) -> str:
    return f"{1000 * deviation['mean_m']:.2f}/{1000 * deviation['max_m']:.2f}" if deviation else "-"
