"""Recognising a spur gear in a mesh, and measuring it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from assembly_lab.cad.reading import Triangles
from assembly_lab.cad.sections import Rays, Unrecognised, cast, cut, enclosing_circle, flipped, heights_at, levels
from assembly_lab.cad.teeth import MAX_OPEN_SHARE, MAX_TEETH, Teeth, ToothForm, count_teeth, measure_teeth, tooth_form
from assembly_lab.parts.solids import STEEL_KG_M3, rotated
from assembly_lab.parts.train import Gear

_RAYS = 8191
_FACE_SECTIONS = (0.4871, 0.213, 0.337, 0.619, 0.791)
"""Uneven, so that no helix brings the teeth back into line at all of them."""
_LEAST_BOSS_M = 0.00005
_FLANK_POINTS = 5


class NoTeeth(Unrecognised):
    """The part may still be a base."""


@dataclass(frozen=True)
class ToothedPart:
    """Something with teeth round the z axis, in its file's unit."""

    triangles: Triangles
    teeth: int
    tip_radius: float
    z: float
    """The height of the section in which the teeth were counted."""

    @property
    def module(self) -> float:
        """Near enough to tell the file's unit."""
        return self.tip_radius / (self.teeth / 2 + 1)

    def scaled(self, factor: float) -> ToothedPart:
        return replace(self, triangles=self.triangles * factor, tip_radius=self.tip_radius * factor, z=self.z * factor)


@dataclass(frozen=True)
class MeasuredGear:
    """A gear in metres, in the frame of :mod:`assembly_lab.parts.train`."""

    triangles: Triangles
    teeth: Teeth
    form: ToothForm
    face: tuple[float, float]
    """The heights between which it has teeth."""
    has_hub: bool
    model: Gear
    """What its colliders are built from."""
    notes: list[str]
    """Each completes "The gear ..."."""


def find_teeth(triangles: Triangles) -> ToothedPart:
    """Centre an upright part on its widest section, and count the teeth there."""
    heights = levels(triangles[..., 2].min(), triangles[..., 2].max(), 24)
    sections = {z: section for z in heights if len(section := cut(triangles, z))}
    if not sections:
        raise NoTeeth("is flat")
    widths = np.array([np.ptp(section, axis=(0, 1)).sum() for section in sections.values()])
    widest = np.array(list(sections))[widths > 0.99 * widths.max()]
    z = widest[len(widest) // 2]
    centre, tip = enclosing_circle(sections[z])
    triangles = triangles - [*centre, 0]
    rays = cast(sections[z] - centre, _RAYS)
    if _radii(triangles).max() < 1.15 * tip:
        if teeth := count_teeth(rays.outer):
            return ToothedPart(triangles, teeth, tip, float(z))
        if count_teeth(rays.inner) >= 12:
            raise Unrecognised("has internal teeth. Only external spur gears can be used")
    raise NoTeeth("has no teeth all round its widest section")


def measure_gear(part: ToothedPart) -> MeasuredGear:
    """Measure a toothed part that is in metres."""
    if part.teeth > MAX_TEETH:
        raise Unrecognised(f"has {part.teeth} teeth, and the limit is {MAX_TEETH}")
    if len(heights_at(part.triangles, np.zeros(2))):
        raise Unrecognised("has no bore right through it, to put it on a shaft by")
    triangles, (low, high) = _hub_up(part.triangles, measure_teeth(cut(part.triangles, part.z), part.teeth))
    teeth = _straight_teeth(triangles, low, high, part.teeth)
    form = tooth_form(teeth)
    triangles, teeth = rotated(triangles, -teeth.phase), replace(teeth, phase=0.0)
    top = float(triangles[..., 2].max())
    zones = [zone for zone in ((low, high), (high, top), (0.0, low)) if zone[1] - zone[0] > _LEAST_BOSS_M]
    scans = {zone: [cast(cut(triangles, z), 1021) for z in levels(*zone, 12)] for zone in zones}
    notes = list(form.notes)
    axial = [cast(cut(rotated(triangles, k)[..., [0, 2, 1]], 1e-7) - [0, top / 2], 1021) for k in range(12)]
    if (gaps := np.mean([~rays.whole for scan in (*scans.values(), axial) for rays in scan])) > 0.001:
        notes.append(f"has gaps in its surface, which {gaps:.1%} of the measuring rays met. Those rays are left out")
    bore = _bore_radius([rays for scan in scans.values() for rays in scan], notes)
    hub = _hub_radius(scans[high, top], teeth.root, notes) if (high, top) in scans else None
    if low > _LEAST_BOSS_M:
        notes.append(f"has a boss {1000 * low:.3g} mm high under its teeth. Their colliders go on down beside it")
    if np.median([np.median(rays.hits) for rays in scans[low, high]]) > 2 or _is_lightened(scans[low, high]):
        notes.append("has holes, pockets or joints between its bore and its teeth. Its colliders are solid there")
    volume = sum((b - a) * np.mean([_area(rays) for rays in scan]) for (a, b), scan in scans.items())
    chamfer, chamfer_length = _mouth(triangles, bore)
    model = Gear(
        teeth=teeth.count,
        module_m=form.module_m,
        face_width_m=high,
        bore_m=2 * bore,
        hub_diameter_m=2 * (hub or teeth.root),
        height_m=top,
        chamfer_m=chamfer,
        chamfer_length_m=chamfer_length,
        mass_kg=float(STEEL_KG_M3 * volume),
        tooth=_flank(teeth, form),
    )
    return MeasuredGear(triangles, teeth, form, (low, high), hub is not None, model, notes)


def _radii(triangles: Triangles) -> np.ndarray:
    return np.hypot(triangles[..., 0], triangles[..., 1])


def _hub_up(triangles: Triangles, teeth: Teeth) -> tuple[Triangles, tuple[float, float]]:
    """Stand the gear on z = 0 with its longer hub on top. Also return the heights between which it has teeth."""
    z = triangles[..., 2]
    face = z[_radii(triangles) > teeth.root + 0.25 * (teeth.tip - teeth.root)]
    under, over, width = face.min() - z.min(), z.max() - face.max(), np.ptp(face)
    triangles = flipped(triangles) if under > over else triangles
    low = float(min(under, over))
    return triangles - [0, 0, triangles[..., 2].min()], (low, low + float(width))


def _straight_teeth(triangles: Triangles, low: float, high: float, count: int) -> Teeth:
    """The teeth at the middle of the face, which must be the same all across it."""
    sections = [cut(triangles, low + share * (high - low)) for share in _FACE_SECTIONS]
    if any(count_teeth(cast(section, _RAYS).outer) != count for section in sections):
        raise Unrecognised(
            "is not a plain spur gear: its teeth do not run right across its widest part. "
            "It may be a bevel or a compound gear, or have a hub or flange that is wider than its root circle"
        )
    middle, *others = (measure_teeth(section, count) for section in sections)
    pitch, depth = math.tau / count, middle.tip - middle.root
    if max(abs(other.tip - middle.tip) + abs(other.root - middle.root) for other in others) > 0.1 * depth:
        raise Unrecognised("is not a spur gear: its diameter changes across its face, as a bevel gear's does")
    if max(abs(math.remainder(other.phase - middle.phase, pitch)) for other in others) > 0.01 * pitch:
        raise Unrecognised("is not a spur gear: its teeth twist across its face, as a helical gear's do")
    return middle


def _bore_radius(scans: list[Rays], notes: list[str]) -> float:
    """Of the bore's narrowest part. A mesh's corners lie on the true circle, and its facets inside it."""
    walls = [rays.inner[rays.whole & (rays.hits > 0)] for rays in scans]
    if not (walls := [wall for wall in walls if len(wall) > (1 - 2 * MAX_OPEN_SHARE) * len(scans[0].hits)]):
        raise Unrecognised("is damaged: most of its bore's surface is missing")
    radii = np.array([_corner_radius(wall) for wall in walls])
    narrow = radii < 1.01 * radii.min()
    bore = float(np.median(radii[narrow]))
    inside = max((wall < 0.96 * bore).mean() for wall in walls)
    outside = np.median([(wall > 1.02 * bore).mean() for wall, kept in zip(walls, narrow, strict=True) if kept])
    if inside > 0.02 or outside > 0.35:
        raise Unrecognised(
            "has a bore that is not round and concentric with its teeth: it has a flat, a key, a spline or fewer than "
            "12 facets. The tasks put round bores on round shafts"
        )
    if outside > 0.03:
        notes.append("has a keyway or a slot in its bore, which its colliders leave out")
    if narrow.mean() < 0.75:
        notes.append("has a stepped or tapered bore. Its colliders have the least diameter all the way")
    return bore


def _corner_radius(wall: np.ndarray) -> float:
    """Of a faceted circle that may have notches."""
    middle = np.percentile(wall, 50, method="lower")
    return float(np.percentile(wall[np.abs(wall / middle - 1) < 0.06], 98))


def _hub_radius(scans: list[Rays], root: float, notes: list[str]) -> float | None:
    outlines = [rays.outer for rays in scans if np.isfinite(rays.outer).mean() > 0.5]
    if any(count_teeth(outline) > 8 for outline in outlines):
        raise Unrecognised(
            "is not a plain spur gear: it has more teeth at another diameter, as a compound or a bevel gear has"
        )
    if not outlines:
        return None
    walls = [outline[np.isfinite(outline)] for outline in outlines]
    radii = np.array([_corner_radius(wall) for wall in walls])
    hub = float(np.median(radii))
    if np.median([(np.abs(wall / hub - 1) > 0.04).mean() for wall in walls]) > 0.15 or (
        (np.abs(radii / hub - 1) > 0.04).mean() > 0.25
    ):
        notes.append(f"has a hub that is not a plain cylinder. Its collider is one, {2000 * hub:.3g} mm across")
    if any((rays.hits == 0).mean() > max(0.01, (~rays.whole).mean()) for rays in scans):
        notes.append("has a hole or a slot in its hub, as for a set screw, which its colliders leave out")
    return min(hub, root)


def _area(rays: Rays) -> float:
    return float(rays.area[rays.whole].mean()) if rays.whole.any() else 0.0


def _is_lightened(scans: list[Rays]) -> bool:
    solid = [
        np.nan_to_num(math.pi * (rays.outer**2 - rays.inner**2)[rays.whole]).mean()
        for rays in scans
        if rays.whole.any()
    ]
    return bool(np.mean([_area(rays) for rays in scans]) < 0.97 * np.mean(solid))


def _mouth(triangles: Triangles, bore: float) -> tuple[float, float]:
    """The radial and axial size of the chamfer or fillet at the bore's lower end. A counterbore is neither."""
    radii, z = _radii(triangles), triangles[..., 2]
    width, length = radii[z < 0.002 * bore].min() - bore, z[radii < 1.003 * bore].min()
    if not (0.01 * bore < width < 0.4 * bore and length < 0.8 * bore):
        return 0.0, 0.0
    half_way = np.nanmedian(cast(cut(triangles, 0.4871 * length), 127).inner)
    return (float(width), float(length)) if half_way < bore + 0.8 * width else (0.0, 0.0)


def _flank(teeth: Teeth, form: ToothForm) -> tuple[tuple[float, float], ...]:
    """Points from above the root's fillet to the tip. Under the first of them, the flank is radial."""
    start = max(form.base_radius_m, teeth.tip - 1.9 * form.module_m, teeth.root + 0.1 * form.module_m)
    flank = [(float(r), float(teeth.half_angle(r))) for r in np.linspace(start, teeth.tip, _FLANK_POINTS)]
    return ((teeth.root, flank[0][1]), *flank)
