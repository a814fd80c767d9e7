"""Writes assembly.step.gz, an assembly in inches with true curved faces. It needs build123d, which the tests do not."""

import gzip
import math
import tempfile
from pathlib import Path

import build123d as cad
from OCP.Interface import Interface_Static
from OCP.STEPControl import STEPControl_Controller

MODULE, TEETH, FACE, HUB, HEIGHT, BORE, SHAFT = 1.5, 18, 8.0, 20.0, 18.0, 8.0, 7.6
STANDING = (cad.Align.CENTER, cad.Align.CENTER, cad.Align.MIN)


def flank(side):
    pitch, pressure = MODULE * TEETH / 2, math.radians(20)
    base, tip = pitch * math.cos(pressure), pitch + MODULE
    start = (math.pi / 2 - 0.1) * MODULE / 2 / pitch + math.tan(pressure) - pressure
    turns = [math.sqrt((tip / base) ** 2 - 1) * k / 5 for k in range(6)]
    polar = [(pitch - 1.5 * MODULE, start)] + [(base * math.hypot(1, t), start - t + math.atan(t)) for t in turns]
    return [(r * math.cos(a), side * r * math.sin(a)) for r, a in polar]


left, right = flank(-1), flank(1)
edges = [cad.Spline(left[1:]), cad.Line(left[-1], right[-1]), cad.Spline(right[1:])]
tooth = cad.make_face([*edges, cad.Polyline(right[1], right[0], left[0], left[1])])
section = cad.Circle(MODULE * (TEETH / 2 - 1.25)) + [cad.Rot(Z=360 * k / TEETH) * tooth for k in range(TEETH)]
gear = cad.extrude(section, FACE, dir=(0, 0, 1)) + cad.Cylinder(HUB / 2, HEIGHT, align=STANDING)
gear = (gear - cad.Cylinder(BORE / 2, HEIGHT, align=STANDING)).solid()
places = [cad.Pos(0, 0, 0), cad.Pos(MODULE * TEETH, 0, 0)]
pin = cad.Cylinder(SHAFT / 2, 26, align=STANDING)
pin = cad.fillet(pin.edges().sort_by(cad.Axis.Z)[-1], 0.8).solid()
plate = cad.Pos(13, 0, -3) * cad.Box(80, 50, 6) - [place * cad.Pos(Z=-6) * pin for place in places]
gears = [places[0] * gear, places[1] * cad.Rot(Z=180 / TEETH) * gear]
parts = [plate, *(place * cad.Pos(Z=-6) * pin for place in places), *gears]
assembly = cad.Compound(children=[(cad.Pos(200, -50, 30) * cad.Rot(X=-90) * part) for part in parts])
STEPControl_Controller.Init_s()
Interface_Static.SetCVal_s("write.step.unit", "INCH")
with tempfile.TemporaryDirectory() as scratch:
    path = Path(scratch, "assembly.step")
    cad.export_step(assembly, path, write_pcurves=False)
    Path(__file__).with_name("assembly.step.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
