"""Which bodies of a file make up a gear, and which the base."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assembly_lab.cad.base import Base, find_shafts
from assembly_lab.cad.gear import NoTeeth, ToothedPart, find_teeth
from assembly_lab.cad.reading import CadFile, Triangles
from assembly_lab.cad.sections import Unrecognised, heights_at, upright
from assembly_lab.errors import InputError

MAX_BODIES = 40
"""In a file that holds several parts."""
_LEAST_GEAR_TRIANGLES = 60


@dataclass(frozen=True)
class Contents:
    """The parts in one file, in its unit."""

    file: CadFile
    gears: list[ToothedPart]
    base: Base | None


@contextlib.contextmanager
def blaming(name: object) -> Iterator[None]:
    """Turn what is wrong with a part into the error that the user reads."""
    try:
        yield
    except Unrecognised as error:
        raise InputError(f"{name} {error}.") from error


def recognise(file: CadFile) -> Contents:
    """Find one part, which may be in several bodies, or else several gears and perhaps a base."""
    with blaming(file.path):
        try:
            return Contents(file, [find_teeth(upright(np.concatenate(file.bodies)))], None)
        except NoTeeth as error:
            not_a_gear = str(error)
        gears, rest = _gears_among(file.bodies) if len(file.bodies) > 1 else ([], file.bodies)
        try:
            return Contents(file, gears, find_shafts(upright(np.concatenate(rest))) if rest else None)
        except Unrecognised as error:
            if gears:
                raise Unrecognised(f"holds gears and something else, which {error}. Export it without that") from error
            raise Unrecognised(f"is not a spur gear, as it {not_a_gear}. Nor is it a base, as it {error}") from error


def _gears_among(bodies: list[Triangles]) -> tuple[list[ToothedPart], list[Triangles]]:
    """The toothed bodies, each with any hub that is a body of its own, and the bodies that are left."""
    toothed = [index for index, body in enumerate(bodies[:MAX_BODIES]) if _has_teeth(body)]
    if toothed and len(bodies) > MAX_BODIES:
        raise Unrecognised(f"holds {len(bodies)} bodies, and the limit is {MAX_BODIES}. Export each part by itself")
    gears, rest = [], [body for index, body in enumerate(bodies) if index not in toothed]
    for gear in (bodies[index] for index in toothed):
        belongs = [_is_hub_of(gear, other) for other in rest]
        hubs = [other for other, is_hub in zip(rest, belongs, strict=True) if is_hub]
        rest = [other for other, is_hub in zip(rest, belongs, strict=True) if not is_hub]
        gears.append(find_teeth(upright(np.concatenate([gear, *hubs]))))
    return gears, rest


def _has_teeth(body: Triangles) -> bool:
    with contextlib.suppress(NoTeeth):
        return len(body) >= _LEAST_GEAR_TRIANGLES and bool(find_teeth(upright(body)))
    return False


def _is_hub_of(gear: Triangles, other: Triangles) -> bool:
    """Whether a body is a ring that touches the gear, on the same axis. A shaft is no ring."""
    if np.ptp(np.concatenate([gear, other]), axis=(0, 1)).max() > 3 * np.ptp(gear, axis=(0, 1)).max():
        return False
    try:
        both = find_teeth(upright(np.concatenate([gear, other])))
    except Unrecognised:
        return False
    z, other = both.triangles[: len(gear), :, 2], both.triangles[len(gear) :]
    gap = max(other[..., 2].min() - z.max(), z.min() - other[..., 2].max())
    return gap < 0.01 * both.module and not len(heights_at(other, np.zeros(2)))
