"""Which gear goes on which shaft, and whether the gears mesh there. Lengths are in metres."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import shapely

from assembly_lab.cad.base import Base, Pin
from assembly_lab.cad.gear import MeasuredGear
from assembly_lab.cad.sections import cut, levels
from assembly_lab.errors import InputError

_SAME_M = 0.00001
"""A bore and a shaft that were drawn alike may measure this far apart."""


@dataclass(frozen=True)
class Place:
    """A gear on a shaft."""

    name: str
    gear: MeasuredGear
    pin: Pin

    @property
    def clearance_m(self) -> float:
        clearance = self.gear.model.bore_m - 2 * self.pin.radius
        return clearance if abs(clearance) > _SAME_M else 0.0


def mm(length_m: float) -> str:
    """A length as messages give it."""
    return f"{round(1000 * length_m, 3):.4g} mm"


def distance(first: Place, second: Place) -> float:
    """Between two shafts."""
    return math.dist(first.pin.centre, second.pin.centre)


def backlash(first: MeasuredGear, second: MeasuredGear, centres: float) -> float:
    """The least play along the pitch circle as the measured teeth roll through their mesh. It is negative in a jam."""

    def play(driver: MeasuredGear, driven: MeasuredGear) -> float:
        ours, theirs = driver.teeth, driven.teeth
        turn = np.linspace(-2.5, 2.5, 401)[:, None] * math.tau / ours.count
        corners = ours.radii * np.exp(1j * (turn + ours.half_angles))
        # In the driven gear's frame, where the gap that this tooth enters is at an angle of 0.
        corners = (centres - corners) * np.exp(1j * turn * ours.count / theirs.count)
        radii, pitch = np.abs(corners), math.tau / theirs.count
        from_tooth = np.abs(np.angle(corners) % pitch - pitch / 2)
        gaps = (from_tooth - theirs.half_angle(radii))[radii < theirs.tip]
        return 2 * driven.model.pitch_radius_m * float(gaps.min(initial=pitch / 2))

    return min(play(first, second), play(second, first))


def contact_ratio(first: MeasuredGear, second: MeasuredGear, centres: float) -> float:
    """How many pairs of teeth touch, on average. Under 1, the drive stops between one pair and the next."""
    path = sum(math.sqrt(gear.teeth.tip**2 - gear.form.base_radius_m**2) for gear in (first, second))
    path -= math.sqrt(max(0.0, centres**2 - (first.form.base_radius_m + second.form.base_radius_m) ** 2))
    return max(0.0, path / (math.tau * first.form.base_radius_m / first.teeth.count))


def require_one_pitch(gears: Mapping[str, MeasuredGear]) -> None:
    """Refuse gears that would mesh on no shafts."""
    for (name, gear), (other_name, other) in itertools.combinations(gears.items(), 2):
        ours, theirs = gear.form, other.form
        if not math.isclose(ours.module_m, theirs.module_m, rel_tol=0.02):
            cause = f"their modules are {mm(ours.module_m)} and {mm(theirs.module_m)}"
        elif (
            ours.is_standard and theirs.is_standard and abs(ours.pressure_angle_rad - theirs.pressure_angle_rad) > 0.06
        ):
            cause = "their pressure angles are " + " and ".join(
                f"{math.degrees(form.pressure_angle_rad):.1f}°" for form in (ours, theirs)
            )
        else:
            continue
        raise InputError(f"{name} and {other_name} cannot mesh: {cause}.")


def arrange(gears: Mapping[str, MeasuredGear], base: Base, base_name: str) -> list[Place]:
    """Put the gears on shafts so that each meshes with the next, beginning at the end with the larger gear."""
    if len(base.pins) < len(gears):
        count = f"{len(base.pins)} round shaft{'s' * (len(base.pins) > 1)}"
        raise InputError(f"{base_name} is taken for the base, and has {count} for {len(gears)} gears.")
    chains = [
        chain for chain in _chains([], gears, base.pins) if chain[0].gear.teeth.count >= chain[-1].gear.teeth.count
    ]
    if not chains:
        needed = (
            f"\n  {name} with {other_name}: {mm(_standard_distance(gear, other))}"
            for (name, gear), (other_name, other) in itertools.combinations(gears.items(), 2)
        )
        apart = sorted(math.dist(a.centre, b.centre) for a, b in itertools.combinations(base.pins, 2))
        raise InputError(
            f"The gears cannot mesh in one train on the shafts of {base_name}, which are "
            f"{', '.join(dict.fromkeys(map(mm, apart)))} apart. They need these centre distances:{''.join(needed)}"
        )
    chains = sorted(chains, key=_misfit)[:8]
    for chain in chains:
        if not any(_problems(chain, base)):
            return chain
    raise InputError(f"The gears cannot be assembled on {base_name}: {next(_problems(chains[0], base))}.")


def _standard_distance(first: MeasuredGear, second: MeasuredGear) -> float:
    """From the tip circles, so that it allows for a profile shift."""
    return first.teeth.tip + second.teeth.tip - 2 * first.form.module_m


def _chains(chain: list[Place], gears: Mapping[str, MeasuredGear], pins: list[Pin]) -> Iterator[list[Place]]:
    """Every way to go on with the gears and shafts that are left, in which neighbours' teeth overlap."""
    if not gears:
        yield chain
    for (name, gear), pin in itertools.product(gears.items(), pins):
        place = Place(name, gear, pin)
        if (
            chain
            and abs(distance(chain[-1], place) - _standard_distance(chain[-1].gear, gear)) > 2 * gear.form.module_m
        ):
            continue
        others = {key: other for key, other in gears.items() if key != name}
        yield from _chains([*chain, place], others, [other for other in pins if other is not pin])


def _misfit(chain: list[Place]) -> float:
    centres = sum(abs(distance(a, b) - _standard_distance(a.gear, b.gear)) for a, b in itertools.pairwise(chain))
    return round(centres + sum(abs(place.clearance_m) + (place.clearance_m < 0) for place in chain), 5)


def _problems(chain: list[Place], base: Base) -> Iterator[str]:
    for place in chain:
        sizes = f"{place.name} has a bore of {mm(place.gear.model.bore_m)}, and its shaft is {mm(2 * place.pin.radius)}"
        if place.clearance_m < 0:
            yield f"{sizes}, which is too thick to go in"
        if place.clearance_m > place.gear.model.bore_m / 3:
            yield f"{sizes}, which is too thin to locate it"
    for (index, first), (later, second) in itertools.combinations(enumerate(chain), 2):
        centres, module = distance(first, second), first.gear.form.module_m
        pair = f"{first.name} and {second.name} are {mm(centres)} apart"
        needed = f"They need about {mm(_standard_distance(first.gear, second.gear))}"
        eased = centres + min(first.clearance_m, second.clearance_m) / 2
        if later > index + 1:
            if centres < first.gear.teeth.tip + second.gear.teeth.tip:
                yield f"{pair}, so they touch as well as their neighbours, and the gears are not one open train"
        elif backlash(first.gear, second.gear, eased) < -0.02 * module or _bottoms(first.gear, second.gear, eased):
            yield f"{pair}, and their teeth jam, even when pushed apart on their shafts. {needed}, and some backlash"
        elif (ratio := contact_ratio(first.gear, second.gear, centres)) < 1:
            yield f"{pair}, which is too far to mesh: the contact ratio is {ratio:.2f}, and must be 1 or more. {needed}"
        elif min(p.pin.seat + p.gear.face[1] for p in (first, second)) <= max(
            p.pin.seat + p.gear.face[0] for p in (first, second)
        ):
            yield f"the teeth of {first.name} and {second.name} are at different heights, and do not meet"
    yield from (
        f"a key, pin, wall or boss is in the way of {place.name}" for place in chain if _is_obstructed(place, base)
    )


def _bottoms(first: MeasuredGear, second: MeasuredGear, centres: float) -> bool:
    return centres < max(first.teeth.tip + second.teeth.root, first.teeth.root + second.teeth.tip)


def _is_obstructed(place: Place, base: Base) -> bool:
    """Whether anything but the gear's own shaft stands where it has to come down."""
    pin, top = place.pin, base.triangles[..., 2].max()
    for z in (pin.seat + 0.0002, *levels(pin.seat + 0.0002, top, 16)):
        section = cut(base.triangles, z) - pin.centre
        own = (1.3 if z < pin.seat + 0.3 * pin.radius else 1.05) * pin.radius  # A shaft may have a fillet at its foot.
        others = shapely.linestrings(section[np.linalg.norm(section, axis=2).max(axis=1) > own])
        if shapely.dwithin(others, shapely.Point(0, 0), place.gear.teeth.tip).any():
            return True
    return False
