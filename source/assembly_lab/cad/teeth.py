"""The teeth in one section of a gear: how many, their shape and their module."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from assembly_lab.cad.sections import Segments, Unrecognised, cast

MAX_TEETH = 200
MAX_OPEN_SHARE = 0.25
"""Of a section's outline. A mesh that lacks more is damaged."""
STANDARD_ANGLES_DEG = (14.5, 20.0, 25.0)

_RAYS_PER_TOOTH = 512
_METRIC_MM = (
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
    0.6,
    0.7,
    0.75,
    0.8,
    0.9,
    1,
    1.25,
    1.5,
    1.75,
    2,
    2.25,
    2.5,
    3,
    3.5,
    4,
    5,
    6,
    8,
    10,
)
_DIAMETRAL_PITCHES = (3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 24, 32, 40, 48, 64, 72, 80, 96, 120)


def is_standard_module(module_m: float) -> bool:
    """Whether it is a catalogue module or diametral pitch, to within 0.5%."""
    sizes = (*_METRIC_MM, *(25.4 / pitch for pitch in _DIAMETRAL_PITCHES))
    return any(math.isclose(1000 * module_m, size, rel_tol=0.005) for size in sizes)


def count_teeth(radii: np.ndarray) -> int:
    """The teeth of an outline, given its radius at evenly spaced angles. It is 0 for a circle or a polygon."""
    known = np.flatnonzero(np.isfinite(radii))
    if len(known) < len(radii) / 2:
        return 0
    radii = np.interp(np.arange(len(radii)), known, radii[known], period=len(radii))
    # A ray through a gap in the mesh ends far inside, and would swamp the teeth.
    low, high = np.percentile(radii, [20, 99])
    count = 1 + int(np.abs(np.fft.rfft(radii.clip(low, high))[1:]).argmax())
    return count if count >= 6 and high - low > 0.7 * high / (count / 2 + 1) else 0


@dataclass(frozen=True)
class Teeth:
    """The median tooth of a section. Lengths are in metres."""

    count: int
    phase: float
    """The angle of one tooth's centre line."""
    radii: np.ndarray
    """From root to tip."""
    half_angles: np.ndarray
    """Half of the angle that the tooth spans at each of those radii."""

    @property
    def root(self) -> float:
        return float(self.radii[0])

    @property
    def tip(self) -> float:
        return float(self.radii[-1])

    def half_angle(self, radius: float | np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(radius, self.radii, self.half_angles))


def measure_teeth(section: Segments, count: int) -> Teeth:
    """Lay the teeth over one another, so that gaps in the mesh drop out, and check that they are alike."""
    rays = cast(section, count * _RAYS_PER_TOOTH)
    outer = np.where(rays.whole, rays.outer, np.nan)
    outer[outer < np.nanmax(outer, initial=0) * (1 - 5 / (count / 2 + 1))] = np.nan
    if (lacking := np.isnan(outer).mean()) > MAX_OPEN_SHARE:
        raise Unrecognised(f"is damaged: {lacking:.0%} of the surface round its teeth or its bore is missing")
    each = np.ma.masked_invalid(outer.reshape(count, -1))
    tooth = np.ma.median(each, axis=0).filled(np.nan)
    root, tip, angles = tooth.min(), tooth.max(), rays.angles[:_RAYS_PER_TOOTH]
    unlike = np.ma.abs(each - tooth).mean(axis=1) / (tip - root)
    if not (np.isfinite(tooth).all() and unlike.max() < 0.15 and np.ma.median(unlike) < 0.04):
        raise Unrecognised("is not a whole spur gear: some of its teeth are missing, or they are not all alike")
    phase = float(np.angle((tooth - tooth.mean()) @ np.exp(1j * count * angles))) / count
    if np.abs(np.interp(2 * phase - angles, angles, tooth, period=math.tau / count) - tooth).mean() > 0.05 * (
        tip - root
    ):
        raise Unrecognised("is not a spur gear: its teeth lean to one side, as a ratchet's do")

    radii = np.linspace(root, tip, 49)
    low, high = np.sort([tooth, np.roll(tooth, 1)], axis=0)
    # The last is half a step under the tip, since the tip's land may be a chord of its circle.
    probes = np.minimum(radii, radii[-2:].mean())[:, None]
    inside = ((high - probes) / np.maximum(high - low, 1e-9 * tip)).clip(0, 1)
    half_angles = inside.mean(axis=1) * math.pi / count
    half_angles[-1] = max(0.0, 2 * half_angles[-1] - half_angles[-2])
    return Teeth(count, phase, radii, half_angles)


@dataclass(frozen=True)
class ToothForm:
    """The standard dimensions of measured teeth."""

    module_m: float
    pressure_angle_rad: float
    base_radius_m: float
    is_standard: bool
    """Whether the flanks are involutes at a usual pressure angle. If not, that angle is only the nearest fit."""
    notes: list[str]


def tooth_form(teeth: Teeth) -> ToothForm:
    """Take the module from the tip circle, unless the flanks show that the tip is not one module out."""
    module = teeth.tip / (teeth.count / 2 + 1)
    depth = (teeth.tip - teeth.root) / module
    base, misfit = _involute_fit(teeth, module)
    angle = math.degrees(math.acos(base / (module * teeth.count / 2)))
    is_involute = misfit < 0.025 * module
    is_usual = any(abs(angle - usual) < 1.0 for usual in STANDARD_ANGLES_DEG)
    at_20_degrees = 2 * base / teeth.count / math.cos(math.radians(20))
    notes = []
    tip_agrees = is_standard_module(module) and (is_usual or math.isclose(module, at_20_degrees, rel_tol=0.01))
    if is_involute and is_standard_module(at_20_degrees) and not tip_agrees:
        module, angle, is_usual = at_20_degrees, 20.0, True
        notes.append(
            f"has an addendum of {teeth.tip / module - teeth.count / 2:.2f} modules, as after a profile shift. "
            "Its module is taken from its base pitch, at a pressure angle of 20°"
        )
    elif not (is_involute and is_usual):
        notes.append(
            "has flanks that are not involutes at a standard pressure angle. "
            "Its module is taken from its tip diameter, and its colliders follow the flanks as drawn"
        )
    thickness = float(teeth.half_angle(module * teeth.count / 2)) * teeth.count / math.pi
    if not (1.6 <= depth <= 3.0 and 0.36 <= thickness <= 0.68 and 10 <= angle <= 35):
        raise Unrecognised(
            f"is not a spur gear, but may be a sprocket, a pulley or a spline: its {teeth.count} teeth are {depth:.1f} "
            f"modules deep, fill {thickness:.0%} of the pitch and slope at {angle:.0f}°, where a gear has about 2.25, "
            "50% and 20°"
        )
    return ToothForm(module, math.radians(angle), base, is_involute and is_usual, notes)


def _involute_fit(teeth: Teeth, module: float) -> tuple[float, float]:
    """The base radius of the involute that is nearest to the working flank, and its greatest distance from it."""
    pitch = module * teeth.count / 2
    radii = np.linspace(max(teeth.tip - 1.6 * module, 0.97 * pitch), teeth.tip - 0.25 * module, 24)
    bases = pitch * np.cos(np.radians(np.arange(2, 45, 0.02)))
    roll = np.arccos(np.minimum(1, bases[:, None] / radii))
    starts = teeth.half_angle(radii) + np.tan(roll) - roll
    best = starts.std(axis=1).argmin()
    return float(bases[best]), float(np.ptp(starts[best]) / 2 * pitch)
