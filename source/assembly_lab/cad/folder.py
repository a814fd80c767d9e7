"""Writing the folder that ``env.parts.source`` names. :mod:`assembly_lab.parts.source` reads it."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
import trimesh

from assembly_lab.cad.gear_set import GearSet
from assembly_lab.cad.layout import mm
from assembly_lab.cad.picture import draw
from assembly_lab.cad.reading import Triangles, welded
from assembly_lab.cad.record import Record, build_colliders, describe
from assembly_lab.errors import InputError
from assembly_lab.parts.source import BASE_MESH, FORMAT_VERSION, PARTS, gear_mesh

PICTURE = "parts.png"
MAX_DRAWN_TRIANGLES = 80_000
"""Of a part in the viewer. Three gears, a base and an arm then fit in a result's scene."""


def write_folder(found: GearSet, folder: Path) -> Record:
    """Write the measurements, the picture and each part's mesh, in metres in its own frame."""
    colliders = build_colliders(found)
    record = describe(found, colliders)
    names = [place.name for place in found.places] or list(found.gears)
    parts = {gear_mesh(index): (name, found.gears[name].triangles) for index, name in enumerate(names)}
    if found.base:
        parts[BASE_MESH] = (found.base_name, found.base.triangles)
    meshes = {file: _stl(triangles, name, record["notes"]) for file, (name, triangles) in parts.items()}
    model = {
        "train": found.train and dataclasses.asdict(found.train),
        "backlash_m": [max(0.0, pair["backlash_m"]) for pair in record["pairs"]],
        "meshes": {file: hashlib.sha256(content).hexdigest() for file, content in meshes.items()},
        "unusable": found.unusable,
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draw(found, colliders, Path(scratch, PICTURE))
            for file, content in meshes.items():
                Path(scratch, file).write_bytes(content)
            stored = {"format_version": FORMAT_VERSION, **record, "model": model}
            Path(scratch, PARTS).write_text(json.dumps(stored, indent=2, allow_nan=False) + "\n")
            for file in (PICTURE, *meshes, PARTS):
                Path(scratch, file).rename(folder / file)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Give --output another folder.") from error
    return record


def _stl(triangles: Triangles, name: str, notes: list[str]) -> bytes:
    vertices, faces = welded(triangles)
    whole, steps = len(faces), 4096
    while len(faces) > MAX_DRAWN_TRIANGLES:
        vertices, faces = welded(vertices[faces], steps := int(steps / 1.5))
    if len(faces) < whole:
        cell = mm(np.ptp(triangles, axis=(0, 1)).max() / steps)
        notes.append(f"{name} is drawn in the viewer without details under {cell}. It was measured with all of them.")
    return trimesh.exchange.stl.export_stl(trimesh.Trimesh(vertices, faces, process=False))
