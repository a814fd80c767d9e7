"""``scene.npz``: the look of one env, so that recorded poses can be drawn without the task or a simulator."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assembly_lab.errors import InputError
from assembly_lab.results.traces import ARCHIVE_ERRORS, write_archive

SCENE = "scene.npz"
MAX_TRIANGLES = 500_000
FIXED = -1
"""The body of a shape that no body carries."""


@dataclass(frozen=True)
class Shape:
    """A triangle mesh of one colour."""

    body: int
    """Index into a trace's bodies, or :data:`FIXED`."""
    vertices: np.ndarray
    """In the body's frame (m), shape (n, 3)."""
    faces: np.ndarray
    colour: np.ndarray
    """Red, green and blue, from 0 to 1."""


def write_scene(path: Path, shapes: list[Shape]) -> None:
    """Store the shapes."""
    write_archive(path, {f"{i}.{name}": value for i, shape in enumerate(shapes) for name, value in vars(shape).items()})


def load_scene(path: Path) -> list[Shape]:
    """Read what :func:`write_scene` stored."""
    try:
        with np.load(path) as stored:
            return [
                Shape(int(stored[f"{i}.body"]), stored[f"{i}.vertices"], stored[f"{i}.faces"], stored[f"{i}.colour"])
                for i in range(len(stored.files) // 4)
            ]
    except ARCHIVE_ERRORS as error:
        raise InputError(
            f"Cannot read {path}: {error}. Restore it, or delete it to have the episode run again."
        ) from error
