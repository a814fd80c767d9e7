"""Which unit each file is in. STL and OBJ files do not say, so it is told from the size of their parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from assembly_lab.cad.recognising import Contents
from assembly_lab.cad.teeth import is_standard_module
from assembly_lab.errors import InputError

METRES_IN = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254}
MODULE_M, TIP_DIAMETER_M, SHAFT_DIAMETER_M = (0.0002, 0.01), (0.005, 0.4), (0.0015, 0.08)
"""The sizes that parts may have."""
_LIMITS = (
    f"A gear must have a module of {1000 * MODULE_M[0]:g} to {1000 * MODULE_M[1]:g} mm and be "
    f"{1000 * TIP_DIAMETER_M[0]:g} to {1000 * TIP_DIAMETER_M[1]:g} mm across, and a shaft must be "
    f"{1000 * SHAFT_DIAMETER_M[0]:g} to {1000 * SHAFT_DIAMETER_M[1]:g} mm across."
)


class Unit(NamedTuple):
    name: str
    reason: str


def choose_units(contents: Sequence[Contents], given: str | None) -> list[Unit]:
    """For each file. Those that state no unit are taken to share one, if any fits them all."""
    stated = [_stated(each, given) for each in contents]
    unknown = [each for each, unit in zip(contents, stated, strict=True) if unit is None]
    shared = [name for name in METRES_IN if all(name in _candidates(each) for each in unknown)]
    return [unit or _inferred(each, shared) for each, unit in zip(contents, stated, strict=True)]


def _stated(contents: Contents, given: str | None) -> Unit | None:
    file = contents.file
    if file.is_step or given:
        unit = Unit("m", "a STEP file states its unit") if file.is_step else Unit(str(given), "given with --units")
        if not _fits(contents, unit.name):
            others = "" if file.is_step else " or ".join(f"--units {name}" for name in _candidates(contents))
            remedy = f" It would fit with {others}." if others else ""
            raise InputError(f"In {file.path}, {_size(contents, unit.name)}. {_LIMITS}{remedy}")
        return unit
    # A program that rescales a file may leave its comments as they were.
    if file.unit_comment and _fits(contents, file.unit_comment):
        return Unit(file.unit_comment, "stated in the file")
    return None


def _inferred(contents: Contents, shared: list[str]) -> Unit:
    names = shared or _candidates(contents)
    if len(names) == 1 and names != ["cm"]:
        return Unit(names[0], "no other unit gives such parts a usable size")
    readings = "".join(f"\n  with --units {name}, {_size(contents, name)}" for name in names or METRES_IN)
    if names:
        raise InputError(f"The units of {contents.file.path} are ambiguous. Give them with --units:{readings}")
    raise InputError(f"{contents.file.path} is too large or too small, whatever its units. {_LIMITS}{readings}")


def _candidates(contents: Contents) -> list[str]:
    """Centimetres are rare, and nearly any gear fits in them. They count only where they could pass for inches."""
    names = [name for name in ("mm", "m", "in") if _fits(contents, name)]
    standard = all(is_standard_module(gear.module * METRES_IN["cm"]) for gear in contents.gears)
    return names + ["cm"] * (names in (["in"], ["mm", "in"], []) and standard and _fits(contents, "cm"))


def _fits(contents: Contents, name: str) -> bool:
    sizes = [(gear.module, MODULE_M) for gear in contents.gears]
    sizes += [(2 * gear.tip_radius, TIP_DIAMETER_M) for gear in contents.gears]
    if contents.base:
        sizes.append((2 * max(pin.radius for pin in contents.base.pins), SHAFT_DIAMETER_M))
    return all(0.995 * low <= size * METRES_IN[name] <= 1.005 * high for size, (low, high) in sizes)


def _size(contents: Contents, name: str) -> str:
    mm = 1000 * METRES_IN[name]
    sizes = [
        f"a gear is {2 * mm * g.tip_radius:.4g} mm across, with module {mm * g.module:.3g}" for g in contents.gears
    ]
    if contents.base:
        sizes.append(f"a shaft is {2 * mm * max(pin.radius for pin in contents.base.pins):.4g} mm across")
    return " and ".join(sizes)
