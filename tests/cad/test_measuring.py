"""Gears and bases as CAD programs save them, against the dimensions that they were drawn with."""

import codecs
import gzip
import math
import re
from pathlib import Path

import drawn
import numpy as np
import pytest
from drawn import block, gear, rod, save, spoiled, triangles
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from assembly_lab.cad.deviation import deviations, outer_surface
from assembly_lab.cad.gear_set import measure_set
from assembly_lab.cad.layout import backlash, contact_ratio
from assembly_lab.parts.solids import box

STEP = gzip.decompress(Path(__file__).with_name("assembly.step.gz").read_bytes())


def measured(path, units=None):
    (found,) = measure_set([path], units).gears.values()
    return found


def sizes(found):
    """Teeth, and in millimetres: module, bore, face, hub and height."""
    model = found.model
    lengths = (model.module_m, model.bore_m, found.face[1] - found.face[0], model.hub_diameter_m, model.height_m)
    return (model.teeth, *(1000 * length for length in lengths))


STOCK = pytest.approx((20, 1, 10, 10, 16, 20), rel=0.003)


@settings(max_examples=12, deadline=None, derandomize=True, database=None, phases=[Phase.explicit, Phase.generate])
@example(teeth=39, module=2.0, face_modules=9.047035001626025, sides=16, unit="in", file_type="stl_ascii", seed=387)
@given(
    teeth=st.integers(14, 90),
    module=st.sampled_from([0.5, 0.8, 1.0, 25.4 / 24, 1.37, 2.0, 3.0]),
    face_modules=st.floats(4, 14),
    sides=st.sampled_from([16, 31, 96]),
    unit=st.sampled_from(["mm", "m", "in"]),
    file_type=st.sampled_from(["stl", "stl_ascii", "obj"]),
    seed=st.integers(0, 10_000),
)
def test_a_gear_in_any_unit_and_pose_with_gaps(
    tmp_path_factory, teeth, module, face_modules, sides, unit, file_type, seed
):
    root, face = module * (teeth - 2.5), module * face_modules
    bore, hub, height = 0.4 * root, 0.8 * root, 1.7 * face
    solid = gear(teeth, module, bore, face, hub, height, chamfer=0.2 * module, sides=sides)
    path = tmp_path_factory.mktemp("gear") / f"gear.{file_type[:3]}"
    found = measured(save(path, spoiled(triangles(solid), seed), unit, file_type), unit)
    assert sizes(found) == pytest.approx((teeth, module, bore, face, hub, height), rel=0.005)
    assert found.model.mass_kg == pytest.approx(7.85e-6 * solid.volume(), rel=0.02)
    assert math.degrees(found.form.pressure_angle_rad) == pytest.approx(20, abs=0.7)
    assert all("gaps" in note or "hole or a slot" in note for note in found.notes)  # Two gaps in line are a slot.


@pytest.mark.parametrize("unit", ["mm", "m", "in"])
def test_the_unit_is_told_from_the_size(tmp_path, unit):
    found = measure_set([save(tmp_path / "gear.stl", gear(), unit)])
    assert found.files[0][1].name == unit
    assert sizes(*found.gears.values()) == STOCK


def test_files_may_have_different_units(tmp_path):
    gears, plate, _ = drawn.gear_set()
    units = ["mm", "m", "in", "m"]
    paths = [save(tmp_path / f"{i}.stl", part, units[i]) for i, part in enumerate([*gears, plate])]
    assert [unit.name for _, unit in measure_set(paths).files] == units


def test_an_obj_comment_settles_the_unit_and_the_flag_overrules_it(tmp_path):
    path = save(tmp_path / "gear.obj", gear(), "cm")
    path.write_text("# This file uses centimeters as units for non-parametric coordinates.\n" + path.read_text())
    assert sizes(measured(path)) == STOCK
    assert measured(path, "in").model.module_m == pytest.approx(0.00254, rel=0.003)


SAVED_AS = {
    "Windows.STL": ("stl_ascii", lambda b: codecs.BOM_UTF8 + b.replace(b"\n", b"\r\n")),
    "capitals.Stl": ("stl_ascii", bytes.upper),
    "named.stl": ("stl_ascii", lambda b: b.replace(b"solid", "solid Zahnrad ä vertex".encode("latin-1"))),
    "solidworks.STL": ("stl", lambda b: b"solid gear".ljust(80) + b[80:]),
    "tabs.OBJ": ("obj", lambda b: b"mtllib lost.mtl\nusemtl st\xe5l\n" + b.replace(b" ", b"\t")),
    "notepad.obj": ("obj", lambda b: b.decode().replace("\n", "\r\n").encode("utf-16")),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_files_as_programs_save_them(tmp_path, name):
    file_type, change = SAVED_AS[name]
    path = save(tmp_path / name, gear(), file_type=file_type)
    path.write_bytes(change(path.read_bytes()))
    assert sizes(measured(path)) == STOCK


def test_an_obj_with_concave_faces_and_relative_indices(tmp_path):
    outer = np.array(drawn.outline(20, 1.0).to_polygons()[0]) @ [1, 1j]
    inner = 5 * np.exp(1j * (np.angle(outer[0]) + np.arange(32) * math.tau / 32))
    faces = []
    for ring in (outer, inner):
        faces += [[(a, 0), (b, 0), (b, 10), (a, 10)] for a, b in zip(ring, np.roll(ring, -1), strict=True)]
    for half in (0, 1):
        arcs = [np.roll(ring, -half * len(ring) // 2)[: len(ring) // 2 + 1] for ring in (outer, inner)]
        faces += [[(point, z) for point in (*arcs[0], *arcs[1][::-1])] for z in (0, 10)]
    lines = []
    for face in faces:
        lines += [f"v {point.real:.6f} {point.imag:.6f} {z}" for point, z in face]
        lines.append("f " + " ".join(str(index) for index in range(-len(face), 0)))
    (tmp_path / "gear.obj").write_text("\n".join(lines))
    found = measured(tmp_path / "gear.obj")
    assert sizes(found)[:4] == pytest.approx((20, 1, 10, 10), rel=0.003)
    assert not found.has_hub


def lightened():
    holes = [rod(11, -1, 11).translate((20, 0, 0)).rotate((0, 0, 72 * k)) for k in range(5)]
    return gear(60, hub=22) - sum(holes[1:], holes[0])


FEATURES = {
    "keyway": (lambda: gear() - block((0, 6.2), (-1.5, 1.5), (-1, 21)), "keyway"),
    "set screw": (lambda: gear() - rod(3, 0, 9).rotate((0, 90, 0)).translate((0, 0, 15)), "set screw"),
    "counterbore": (lambda: gear() - rod(13, 13, 21), "stepped"),
    "hub with a flat": (lambda: gear() - block((6.5, 9), (-9, 9), (10, 21)), "not a plain cylinder"),
    "hub of its own": (lambda: triangles(gear(hub=0), rod(16, 4, 20) - rod(10, 0, 21)), "joints"),
    "gaps": (lambda: spoiled(triangles(gear()), 1), "gaps in its surface"),
    "no underside": (lambda: (t := triangles(gear()))[t[..., 2].max(axis=1) > 0], "gaps in its surface"),
    "upside down": (lambda: gear().rotate((180, 0, 0)), None),
    "rounded teeth": (lambda: gear() ^ rod(22.01, 0, 10, chamfer=0.6) + rod(16.1, 0, 20), None),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_leaves_the_dimensions_right_and_is_named_if_left_out(tmp_path, feature):
    make, note = FEATURES[feature]
    found = measured(save(tmp_path / "gear.stl", make()))
    assert sizes(found) == STOCK
    assert [note in each for each in found.notes] == [True] * bool(note)


def test_lightening_holes_count_in_the_mass(tmp_path):
    found = measured(save(tmp_path / "gear.stl", solid := lightened()))
    assert sizes(found) == pytest.approx((60, 1, 10, 10, 22, 20), rel=0.003)
    assert found.model.mass_kg == pytest.approx(7.85e-6 * solid.volume(), rel=0.01)
    assert "holes" in found.notes[0]


@pytest.mark.parametrize(("teeth", "shift", "angle"), [(12, 0.4, 20), (45, -0.4, 20), (32, 0, 14.5), (20, 0, 25)])
def test_the_module_of_shifted_teeth_and_of_other_pressure_angles(tmp_path, teeth, shift, angle):
    found = measured(save(tmp_path / "gear.stl", gear(teeth, 2.0, shift=shift, angle_deg=angle)))
    assert found.model.module_m == pytest.approx(0.002, rel=0.004)
    assert math.degrees(found.form.pressure_angle_rad) == pytest.approx(angle, abs=0.5)
    assert [float(re.search(r"addendum of ([\d.]+)", note)[1]) for note in found.notes] == pytest.approx(
        [1 + shift] * bool(shift), abs=0.03
    )


def test_backlash_and_contact_ratio_agree_with_the_handbook(tmp_path):
    small, large = (measured(save(tmp_path / f"{n}.stl", gear(n, backlash=0.2, points=20))) for n in (20, 40))
    assert backlash(small, large, 0.030) == pytest.approx(0.0002, abs=0.00002)
    assert backlash(small, large, 0.0303) == pytest.approx(0.0002 + 0.0006 * math.tan(math.radians(20.7)), abs=0.00002)
    assert contact_ratio(small, large, 0.030) == pytest.approx(1.635, abs=0.02)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_set_is_put_in_order_on_shafts_that_are_not_in_line(tmp_path, seed):
    places = [(-50, 0), (0, 0), (30 * math.cos(0.6), 30 * math.sin(0.6))]
    plate = drawn.base(places, shaft=(11.7, 9.5, 7.8), height=24)
    parts = [gear(20, bore=8), plate, gear(60, bore=12, hub=35), gear(40, hub=30)]
    paths = [save(tmp_path / f"{i}.stl", spoiled(triangles(p), 4 * seed + i), "in") for i, p in enumerate(parts)]
    train = measure_set(paths).train
    assert [gear.teeth for gear in train.gears] == [60, 40, 20]
    shafts = [(s.x_m, s.y_m, s.diameter_m, s.height_m, s.chamfer_m, s.chamfer_length_m) for s in train.shafts]
    drawn_as = [(*place, diameter, 24, 0.8, 0.8) for place, diameter in zip(places, (11.7, 9.5, 7.8), strict=True)]
    assert 1000 * np.array(shafts) == pytest.approx(np.array(drawn_as), abs=0.02)
    assert 1000 * np.array(train.plate_low) == pytest.approx((-85, -35, -6), abs=0.02)


def test_a_whole_assembly_in_one_file_with_shoulders_feet_and_a_dowel(tmp_path):
    gears, plate, places = drawn.gear_set()
    for place in places:
        plate += rod(14, -1, 1.5).translate((*place, 0)) + rod(12, -10, -1).translate((place[0], 20, 0))
    plate += rod(4, -1, 8).translate((55, 25, 0))
    seated = [each.translate((*place, 1.5)) for each, place in zip(gears, places, strict=True)]
    seated[1] = seated[1].rotate((0, 0, 4.5))
    found = measure_set([save(tmp_path / "assembly.stl", spoiled(triangles(plate, *seated), 3, missing=0))])
    assert [gear.teeth for gear in found.train.gears] == [60, 40, 20]
    assert [shaft.height_m for shaft in found.train.shafts] == pytest.approx([0.0185] * 3, abs=1e-5)
    assert [2000 * pin.radius for pin in found.base.pins] == pytest.approx([9.5, 9.5, 9.5, 4], abs=0.01)
    assert "shoulders 1.5 mm high" in found.notes[0]
    assert "have no colliders" in found.notes[-1]


def test_a_step_assembly_is_read_in_the_unit_that_it_states(tmp_path):
    assert b"INCH" in STEP
    (tmp_path / "assembly.STP").write_bytes(STEP)
    found = measure_set([tmp_path / "assembly.STP"], "mm")
    assert [sizes(gear) for gear in found.gears.values()] == [pytest.approx((18, 1.5, 8, 8, 20, 18), rel=0.002)] * 2
    assert (found.train.centre_distance_m(0), found.train.clearance_m(0)) == pytest.approx((0.027, 0.0004), abs=5e-6)


def test_the_deviation_is_that_of_the_outer_surface_and_goes_both_ways():
    halves = outer_surface([box((0, 0, 0), (0.01, 0.02, 0.02)), box((0.01, 0, 0), (0.02, 0.02, 0.02))])
    cube = block((0, 20), (0, 20), (0, 20))

    def greatest_mm(solid):
        return 1000 * deviations(triangles(solid) / 1000, halves, {})["whole"]["max_m"]

    assert greatest_mm(cube) < 0.03
    assert greatest_mm(cube + block((5, 15), (5, 15), (19, 23))) == pytest.approx(3, abs=0.01)
    assert greatest_mm(cube - block((9, 11), (9, 11), (15, 21))) == pytest.approx(5, abs=0.01)
