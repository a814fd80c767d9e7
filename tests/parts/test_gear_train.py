"""The generated gear train: NIST's dimensions, colliders that follow them, and sizes that are refused."""

import math

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from assembly_lab.errors import InputError
from assembly_lab.parts import train as solids
from assembly_lab.parts.solids import MAX_POINTS, polar
from assembly_lab.parts.train_cfg import GearTrainCfg

OTHER = {"module_m": 0.002, "teeth": (45, 17, 30), "hub_diameters_m": (0.06, 0.028, 0.02), "bore_m": 0.012}


def inside(parts, points):
    planes = [ConvexHull(solid).equations for solid in parts]
    return np.any([(points @ each[:, :3].T + each[:, 3] < 1e-9).all(axis=1) for each in planes], axis=0)


def ring(radius, z, count=1440):
    return np.array([polar(radius, math.tau * (k + 0.5) / count, z) for k in range(count)])


def test_the_default_train_has_nists_dimensions():
    train = GearTrainCfg().train()
    assert [gear.teeth for gear in train.gears] == [60, 40, 20]
    assert [2 * gear.tip_radius_m for gear in train.gears] == pytest.approx([0.062, 0.042, 0.022])
    assert {(g.module_m, g.face_width_m, g.bore_m, g.height_m) for g in train.gears} == {(0.001, 0.01, 0.01, 0.02)}
    assert [train.centre_distance_m(index) for index in range(2)] == pytest.approx([0.05, 0.03])
    assert [train.clearance_m(index) for index in range(3)] == pytest.approx([0.0005] * 3)


@pytest.mark.parametrize("changes", [{}, OTHER])
def test_a_gears_solids_leave_the_bore_free_fill_the_body_and_have_its_teeth(changes):
    cfg = GearTrainCfg(**changes)
    for gear in cfg.train().gears:
        parts, middle = solids.gear_solids(gear), gear.face_width_m / 2
        assert max(map(len, parts)) <= MAX_POINTS
        assert not inside(parts, ring(0.999 * gear.bore_m / 2, middle)).any()
        for radius in np.linspace(0.55 * gear.bore_m, 0.99 * gear.root_radius_m, 12):
            assert inside(parts, ring(radius, middle)).all()
        over_teeth = (gear.face_width_m + gear.height_m) / 2
        assert inside(parts, ring(0.99 * gear.hub_diameter_m / 2, over_teeth)).all()
        assert not inside(parts, ring(1.001 * gear.hub_diameter_m / 2, over_teeth)).any()
        teeth = inside(parts, ring(gear.pitch_radius_m, middle, 2880))
        assert (teeth & ~np.roll(teeth, 1)).sum() == gear.teeth
        assert teeth.mean() == pytest.approx(0.5 - cfg.backlash_m / 2 / (math.pi * gear.module_m), abs=0.025)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"teeth": (20, 40)}, "three whole numbers"),
        ({"teeth": (60, 40, 12)}, "undercut"),
        ({"hub_diameters_m": (0.035, -0.03, 0.016)}, "hub_diameters_m must be a positive"),
        ({"hub_diameters_m": (0.035, 0.03, 0.02)}, "20 teeth must have a hub that is inside its root circle"),
        ({"height_m": 0.012}, "above every gear's teeth"),
        ({"clearance_m": 0.00002}, "clearance of at least"),
        ({"teeth": (140, 40, 20)}, "140 teeth must be at most 0.13 m across"),
        ({"module_m": 0.002, "face_width_m": 0.02, "height_m": 0.03, "shaft_height_m": 0.03}, "weigh at most"),
        ({"module_m": 0.003}, "the plate must reach at most"),
        ({"module_m": float("nan")}, "module_m must be a positive"),
    ],
)
def test_a_train_that_the_arm_could_not_assemble_is_refused_with_the_reason(changes, reason):
    with pytest.raises(InputError, match=reason):
        GearTrainCfg(**changes).train()
