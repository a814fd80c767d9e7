"""What cannot be used is refused with its reason, and the file's name."""

import gzip
import math
import re
from pathlib import Path

import drawn
import numpy as np
import pytest
from drawn import base, block, gear, outline, repeated, rod, save, spoiled, triangles
from manifold3d import Manifold

from assembly_lab.cad import reading
from assembly_lab.cad.gear_set import measure_set
from assembly_lab.errors import InputError

BORE = rod(10, -1, 30)


def wheel(corners, count):
    """From one tooth's corners, as radius and share of the pitch."""
    return repeated([r * np.exp(1j * share * math.tau / count) for r, share in corners], count).extrude(10) - BORE


def herringbone():
    half = outline(30, 1).extrude(5, 4, 6)
    return half + half.mirror((0, 0, 1)) - rod(10, -6, 6)


NOT_SPUR_GEARS = {
    "helical": (lambda: outline(30, 1).extrude(10, 8, 10) - BORE, "helical"),
    "slightly helical": (lambda: outline(30, 1).extrude(10, 2, 1.5) - BORE, "helical"),
    "herringbone": (herringbone, "helical"),
    "bevel": (lambda: outline(30, 1).extrude(6, 0, 0, (0.7, 0.7)) - BORE, "bevel"),
    "internal": (lambda: rod(60, 0, 10) - outline(40, 1).extrude(10), "internal teeth"),
    "compound": (lambda: gear(50, hub=0) + outline(20, 1).extrude(20) - BORE, "compound"),
    "flanged": (lambda: gear() + rod(21, 9, 20) - BORE, "wider than its root circle"),
    "lost tooth": (lambda: gear(60) - block((28.8, 32), (-1.4, 1.4), (-1, 11)), "teeth are missing"),
    "ratchet": (lambda: wheel([(13.75, 0), (16, 0.02), (15.8, 0.2)], 30), "ratchet"),
    "spline": (lambda: wheel([(13.75, 0), (16, 0), (16, 0.5), (13.75, 0.5)], 30), "spline"),
    "knurl": (lambda: wheel([(14.7, 0), (16, 0.5)], 30), "spline"),
    "no bore": (lambda: outline(20, 1).extrude(10), "no bore"),
    "blind bore": (lambda: gear() + rod(12, 19.9, 20), "no bore"),
    "D bore": (lambda: gear() + block((4, 6), (-4, 4), (0, 20)), "flat"),
    "hexagonal bore": (lambda: gear(sides=6), "not round"),
    "eccentric bore": (lambda: outline(20, 1).extrude(10) - BORE.translate((0.5, 0, 0)), "concentric"),
    "too many teeth": (lambda: gear(210, points=3), "limit is 200"),
    "cube": (lambda: Manifold.cube((20, 20, 20)), "not a spur gear"),
    "ball": (lambda: Manifold.sphere(10, 32), "not a spur gear"),
    "washer": (lambda: rod(30, 0, 3) - BORE, "not a spur gear"),
    "nut": (lambda: rod(20, 0, 8, sides=6) - BORE, "not a spur gear"),
    "blank": (lambda: rod(40, 0, 10) + rod(20, 0, 25) - BORE, "no spur gear"),
    "one triangle": (lambda: np.eye(3)[None], "not a spur gear"),
    "noise": (lambda: np.random.default_rng(0).random((3000, 3, 3)), "tangle"),
    "full of gaps": (lambda: spoiled(triangles(gear()), 0, missing=0.25), "damaged|not a spur gear"),
}


@pytest.mark.parametrize("kind", NOT_SPUR_GEARS)
def test_a_part_that_is_not_a_spur_gear(tmp_path, kind):
    make, reason = NOT_SPUR_GEARS[kind]
    with pytest.raises(InputError) as refusal:
        measure_set([save(tmp_path / "part.stl", make())])
    assert str(tmp_path / "part.stl") in str(refusal.value)
    assert re.search(reason, str(refusal.value).replace(str(tmp_path), ""))


def pair_on(distance, shaft=9.5, **form):
    return [gear(20, **form), gear(40, hub=30, **form), base([(0, 0), (distance, 0)], shaft)]


def in_a_ring():
    return [*[gear(20)] * 3, base([(0, 0), (20, 0), (10, 10 * math.sqrt(3))])]


CANNOT_MESH = {
    "other module": (lambda: [gear(20), gear(20, 1.25)], "modules are 1 mm and 1.25 mm"),
    "other angle": (lambda: [gear(30), gear(40, angle_deg=14.5)], "pressure angles are 20"),
    "far apart": (lambda: pair_on(40), r"(?s)40 mm apart. They need .*: 30 mm"),
    "tips only": (lambda: pair_on(31.2), "too far to mesh: the contact ratio is 0.5"),
    "too close": (lambda: pair_on(29.3), "teeth jam"),
    "thick teeth": (lambda: pair_on(30, 9.9, backlash=-0.3), "teeth jam"),
    "thick shaft": (lambda: pair_on(30, 10.2), "too thick"),
    "thin shaft": (lambda: pair_on(30, 5), "too thin"),
    "one shaft": (lambda: [gear(20), gear(40), base([(0, 0)])], "1 round shaft for 2 gears"),
    "two bases": (lambda: [*pair_on(30), base([(0, 0)])], "only one can be the base"),
    "locked ring": (in_a_ring, "not one open train"),
    "wall": (lambda: [*pair_on(30)[:2], pair_on(30)[2] + block((-9, 39), (19, 22), (-1, 4))], "in the way of .*1.stl"),
    "too many": (lambda: [gear()] * 8, "limit is 6 gears"),
}


@pytest.mark.parametrize("fault", CANNOT_MESH)
def test_gears_that_cannot_be_assembled(tmp_path, fault):
    make, reason = CANNOT_MESH[fault]
    with pytest.raises(InputError, match=reason):
        measure_set([save(tmp_path / f"{index}.stl", part) for index, part in enumerate(make())])


@pytest.mark.parametrize(
    ("part", "unit", "given", "reason"),
    [
        ({"module": 2.54}, "in", None, r"(?s)ambiguous.*--units cm, .*module 1\n.*--units in, .*module 2.54"),
        ({"module": 6.35}, "in", None, r"(?s)ambiguous.*--units mm, .*module 0.25.*--units in, .*module 6.35"),
        ({}, "mm", "m", "is 2.2e\\+04 mm across.*It would fit with --units mm"),
        ({"module": 30}, "mm", None, "too large or too small, whatever its units"),
    ],
)
def test_units_that_are_ambiguous_or_wrong(tmp_path, part, unit, given, reason):
    with pytest.raises(InputError, match=reason):
        measure_set([save(tmp_path / "gear.stl", gear(**part), unit)], given)


STEP = gzip.decompress(Path(__file__).with_name("assembly.step.gz").read_bytes())
DAMAGE = {
    "cut.stl": ("stl", lambda b: b[:-30], "header"),
    "empty.stl": ("stl", lambda b: b"", "damaged"),
    "nan.stl": ("stl", lambda b: b[:96] + np.float32("nan").tobytes() + b[100:], "not finite"),
    "cut_ascii.stl": ("stl_ascii", lambda b: b[: len(b) // 2], "endsolid"),
    "word.stl": ("stl_ascii", lambda b: b.replace(b"vertex ", b"vertex x", 1), "not three numbers"),
    "lost_line.stl": ("stl_ascii", lambda b: re.sub(rb"vertex.*", b"", b, count=3), "three vertices"),
    "cut.obj": ("obj", lambda b: b[: b.rindex(b"\nf", 0, len(b) * 9 // 10) + 1], "cut short"),
    "no_faces.obj": ("obj", lambda b: b[: b.index(b"\nf")], "no surface"),
    "index.obj": ("obj", lambda b: b + b"\nf 1 2 999999\n", "vertices that it does not have"),
    "commas.obj": ("obj", lambda b: b.replace(b".", b","), "line 2 is not a vertex"),
    "page.obj": ("obj", lambda b: b"<!DOCTYPE html><html></html>", "no surface"),
    "cut.step": ("stl", lambda b: STEP[:50_000], "END-ISO-10303-21"),
    "lost.step": ("stl", lambda b: re.sub(rb"#\d+ = CIRCLE.*", b"", STEP, count=1), "refers to entity"),
    "no_solid.step": ("stl", lambda b: b"ISO-10303-21;\nEND-ISO-10303-21;", "damaged"),
    "gear.sldprt": ("stl", lambda b: b, "not an STL, OBJ or STEP file"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file(tmp_path, name):
    file_type, damage, reason = DAMAGE[name]
    path = save(tmp_path / name, gear(), file_type=file_type)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"{name} .*({reason})"):
        measure_set([path])


def test_a_file_past_the_limits_is_refused_before_any_is_read(tmp_path):
    (tmp_path / "damaged.stl").touch()
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(101_000_000)
    with pytest.raises(InputError, match=r"huge.stl has 101.0 MB, and the limit for such a file is 100 MB"):
        measure_set([tmp_path / "damaged.stl", tmp_path / "huge.stl"])
    with pytest.raises(InputError, match="There is no file"):
        measure_set([tmp_path / "missing.stl"])
    with pytest.raises(InputError, match="is a folder"):
        measure_set([tmp_path])


def test_too_many_triangles(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TRIANGLES", 1000)
    with pytest.raises(InputError, match="triangles, and the limit is 1,000"):
        measure_set([save(tmp_path / "gear.stl", drawn.gear())])
