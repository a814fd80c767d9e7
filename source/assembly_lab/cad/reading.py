"""STL, OBJ and STEP files as triangles."""

from __future__ import annotations

import codecs
import hashlib
import io
import re
from dataclasses import dataclass
from pathlib import Path

import cascadio
import numpy as np
import tinyobjloader
import trimesh
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from assembly_lab.errors import InputError

type Triangles = np.ndarray
"""Shape (n, 3 corners, 3 coordinates)."""

MAX_TRIANGLES = 1_000_000
MAX_MEGABYTES = {".stl": 100, ".obj": 100, ".step": 20, ".stp": 20}
"""A STEP file's surfaces have still to be turned into triangles, which takes far longer than reading them."""

_STEP_DEFLECTION_MM, _STEP_ANGLE_RAD = 0.005, 0.2
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_BAD_VERTEX = re.compile(rf"^[ \t]*v[ \t](?![ \t]*{_NUMBER}[ \t]+{_NUMBER}[ \t]+{_NUMBER}(?:[\s#]|\Z)).*", re.MULTILINE)
# As Onshape, Fusion and Rhino write it at the head of an OBJ file.
_UNIT_COMMENT = re.compile(r"^#.*?\b(?:units?\W+|uses )(millimet|centimet|met|inch)", re.IGNORECASE | re.MULTILINE)
_UNIT_WORDS = {"millimet": "mm", "centimet": "cm", "met": "m", "inch": "in"}


@dataclass(frozen=True)
class CadFile:
    """What one file holds, in its own coordinates."""

    path: Path
    sha256: str
    bodies: list[Triangles]
    """Each connected surface, the one with the most triangles first."""
    is_step: bool
    """A STEP file states its unit, and has been converted to metres."""
    unit_comment: str | None


def check_file(path: Path) -> None:
    """Refuse what can be refused without reading the file."""
    if not path.is_file():
        raise InputError(f"{path} is a folder. Give the files in it." if path.is_dir() else f"There is no file {path}.")
    if (limit := MAX_MEGABYTES.get(path.suffix.lower())) is None:
        raise InputError(f"{path} is not an STL, OBJ or STEP file. Export it as .stl, .obj, .step or .stp.")
    if (size := path.stat().st_size / 1e6) > limit:
        raise InputError(
            f"{path} has {size:.1f} MB, and the limit for such a file is {limit} MB. "
            "Export only the gears and their base, as binary STL if need be."
        )


def read_file(path: Path) -> CadFile:
    """Read a file that :func:`check_file` has passed."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    reader = {".stl": _stl, ".obj": _obj}.get(path.suffix.lower(), _step)
    try:
        meshes = [mesh for mesh in reader(content) if len(mesh)]
        if not all((np.abs(mesh) < 1e15).all() for mesh in meshes):
            raise ValueError("some of its coordinates are not finite numbers")
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}. Export it again.") from error
    if (count := sum(map(len, meshes))) > MAX_TRIANGLES:
        raise InputError(
            f"{path} has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}. Export it at a coarser resolution."
        )
    if not (bodies := sorted((body for mesh in meshes for body in _bodies(mesh)), key=len, reverse=True)):
        raise InputError(f"{path} is damaged or empty: it holds no surface. Export it again, as a solid.")
    comment = _UNIT_COMMENT.search(_text(content[:1000])) if reader is _obj else None
    unit = _UNIT_WORDS[comment[1].lower()] if comment else None
    return CadFile(path, hashlib.sha256(content).hexdigest(), bodies, reader is _step, unit)


def _text(content: bytes) -> str:
    """Only names and comments can be other than ASCII, and they are not used."""
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if wide else "utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def _stl(content: bytes) -> list[Triangles]:
    """The length tells a binary file, whose header may begin with "solid" as an ASCII file does."""
    stated = int.from_bytes(content[80:84], "little")
    if len(content) != 84 + 50 * stated:
        text = _text(content).lower()
        if not text.lstrip().startswith("solid") or "\0" in text.rstrip("\0"):
            raise ValueError("it is not ASCII STL, and is not as long as a binary STL's header says")
        if not re.search(r"endsolid[^\n]*[\s\0\x1a]*\Z", text[-1000:]):
            raise ValueError("it stops before its endsolid line")
        # Without the solids' names, in which the reader would find its keywords.
        facets = re.sub(r"(?m)^[ \t]*(end)?solid.*", "", text)
        if facets.count("vertex") != 3 * facets.count("endfacet"):
            raise ValueError("some of its facets do not have three vertices")
        content = f"solid\n{facets}\nendsolid".encode("ascii", "replace")
    try:
        loaded = trimesh.exchange.stl.load_stl(io.BytesIO(content))
    except ValueError as error:
        raise ValueError("some of its vertices are not three numbers") from error
    return [np.asarray(loaded.get("vertices", ()), float).reshape(-1, 3, 3)]


def _obj(content: bytes) -> list[Triangles]:
    """Read by tinyobjloader, which splits concave faces correctly and follows relative indices."""
    text = _text(content).replace("\\\n", " ")
    if bad := _BAD_VERTEX.search(text):  # The reader would take it for zeros.
        raise ValueError(f"line {text.count('\n', 0, bad.start()) + 1} is not a vertex of three numbers")
    reader = tinyobjloader.ObjReader()
    read = reader.ParseFromString(text, "", tinyobjloader.ObjReaderConfig())
    if not read or re.search("Vertex indices out of bounds|invalid vertex|Degenerated face", reader.Warning()):
        raise ValueError("some of its faces are cut short, or name vertices that it does not have")
    vertices = np.reshape(reader.GetAttrib().vertices, (-1, 3))
    corners = [index.vertex_index for shape in reader.GetShapes() for index in shape.mesh.indices]
    # Vertices come before their faces, so a file that was cut short leaves some unused. So do points and curves.
    unused = len(vertices) - (max(corners, default=len(vertices)) + 1 if text.endswith("\n") else len(set(corners)))
    if corners and unused > 0.01 * len(vertices) and not re.search(r"(?m)^(l|p|curv)\s", text):
        raise ValueError(f"it seems to be cut short, as {unused:,} of its vertices belong to no face")
    return [vertices[corners].reshape(-1, 3, 3)]


def _step(content: bytes) -> list[Triangles]:
    content = content.removeprefix(codecs.BOM_UTF8).strip()
    if not content.startswith(b"ISO-10303-21") or b"END-ISO-10303-21" not in content:
        raise ValueError("it does not begin with ISO-10303-21 and end with END-ISO-10303-21, as a STEP file does")
    # OpenCASCADE leaves out, without a word, every face that such an entity belongs to.
    entities = re.sub(rb"(?s)'[^']*'|/\*.*?\*/", b"", content)
    if lost := set(re.findall(rb"#(\d+)", entities)) - set(re.findall(rb"#(\d+)\s*=", entities)):
        raise ValueError(f"it refers to entity #{min(map(int, lost))}, which it does not have")
    converted = cascadio.load(content, tol_linear=_STEP_DEFLECTION_MM, tol_angular=_STEP_ANGLE_RAD)
    if not converted:
        raise ValueError("OpenCASCADE finds no solid in it")
    meshes = trimesh.load_scene(io.BytesIO(converted), file_type="glb").dump()
    return [np.array(mesh.triangles) for mesh in meshes if isinstance(mesh, trimesh.Trimesh)]


def welded(triangles: Triangles, steps: int = 2**20) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces, without repeated or collapsed faces.

    Corners are merged where they share a cell of a grid that has ``steps`` along the part's longest side.
    """
    corners = triangles.reshape(-1, 3)
    low, size = corners.min(axis=0), np.ptp(corners, axis=0).max() or 1.0
    cells = np.rint((corners - low) / size * steps).astype(np.int64) @ [2**42, 2**21, 1]
    _, first, inverse = np.unique(cells, return_index=True, return_inverse=True)
    faces = inverse.reshape(-1, 3)
    ordered = np.sort(faces, axis=1)
    kept = np.sort(trimesh.grouping.unique_rows(ordered)[0])
    return corners[first], faces[kept[np.diff(ordered[kept]).all(axis=1)]]


def _bodies(triangles: Triangles) -> list[Triangles]:
    vertices, faces = welded(triangles)
    if not len(faces):
        return []
    edges = (faces[:, :2].ravel(), faces[:, 1:].ravel())
    _, labels = connected_components(coo_array((np.ones(len(edges[0])), edges), shape=(len(vertices),) * 2))
    order = np.argsort(body := labels[faces[:, 0]], kind="stable")
    return np.split(vertices[faces[order]], np.flatnonzero(np.diff(body[order])) + 1)
