"""Reading the folder that ``assembly-lab parts`` wrote. It holds only numbers and meshes, and never code."""

from __future__ import annotations

import functools
import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pydantic

from assembly_lab.errors import InputError
from assembly_lab.parts.train import Train

PARTS, BASE_MESH = "parts.json", "base.stl"
FORMAT_VERSION = 1
_MAX_BYTES = 64_000_000
_REMEDY = "Run `assembly-lab parts` on the CAD files again, and give env.parts.source the new folder."


def gear_mesh(index: int) -> str:
    """The file of a gear's mesh, by its place in the train."""
    return f"gear_{index}.stl"


class _File(pydantic.BaseModel):
    sha256: str = pydantic.Field(pattern=r"^[0-9a-f]{64}$")


class _Model(pydantic.BaseModel, allow_inf_nan=False):
    train: Train | None
    backlash_m: tuple[float, ...]
    meshes: dict[str, str]
    unusable: list[str]


class _Stored(pydantic.BaseModel):
    format_version: Literal[1]
    files: list[_File]
    model: _Model


@dataclass(frozen=True)
class Source:
    """A measured set of gears on their base."""

    folder: Path
    train: Train
    backlash_m: tuple[float, ...]
    """Between each gear and the next, on their shafts."""
    files_sha256: tuple[str, ...]
    """Of the CAD files."""
    sha256: str
    """Of what is simulated and drawn. It differs, for one thing, if the same files were read in other units."""


def read_source(folder: Path) -> Source:
    """Read and check a folder."""
    if not (folder / PARTS).is_file():
        what = "is a file" if folder.is_file() else f"has no {PARTS}" if folder.is_dir() else "does not exist"
        raise InputError(
            f"The parts' folder {folder} {what}. Set env.parts.source=DIR to a folder that `assembly-lab parts` wrote."
        )
    try:
        stored = _Stored.model_validate(json.loads(_read(folder / PARTS)))
    except (ValueError, RecursionError) as error:
        detail = error.errors()[0] if isinstance(error, pydantic.ValidationError) else None
        cause = f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}" if detail else error
        raise InputError(f"Cannot read {folder / PARTS}: {cause}. {_REMEDY}") from error
    model = stored.model
    if model.unusable or model.train is None:
        raise InputError(f"No task can use the parts in {folder}, because {'; and '.join(model.unusable)}.")
    count = len(model.train.gears)
    if not count == len(model.train.shafts) == len(model.backlash_m) + 1 or not all(
        2 <= len(gear.tooth) <= 7 and 6 <= gear.teeth <= 200 for gear in model.train.gears
    ):
        raise InputError(f"{folder / PARTS} is damaged: it does not describe a train of gears. {_REMEDY}")
    for name in (BASE_MESH, *map(gear_mesh, range(count))):
        if not (folder / name).is_file() or hashlib.sha256(_read(folder / name)).hexdigest() != model.meshes.get(name):
            raise InputError(f"{folder / name} is missing, or is not the mesh that was measured. {_REMEDY}")
    digest = hashlib.sha256(model.model_dump_json().encode()).hexdigest()
    return Source(folder, model.train, model.backlash_m, tuple(file.sha256 for file in stored.files), digest)


@functools.cache
def known_source(folder: str, sha256: str) -> Source:
    """A folder that a config has read already."""
    if (source := read_source(Path(folder))).sha256 != sha256:
        raise InputError(f"The parts in {folder} changed while they were in use. Repeat the command.")
    return source


def with_clearance(train: Train, clearance_m: float) -> Train:
    """The same parts, with every shaft made as thick as leaves that clearance."""
    pairs = zip(train.gears, train.shafts, strict=True)
    return replace(train, shafts=tuple(replace(shaft, diameter_m=gear.bore_m - clearance_m) for gear, shaft in pairs))


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
