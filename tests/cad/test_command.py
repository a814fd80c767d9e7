"""``assembly-lab parts`` as a user runs it."""

import hashlib
import json
import shlex
import subprocess
import sys
from pathlib import Path

import drawn
import numpy as np
import pytest
from PIL import Image

from assembly_lab.cad import folder as writing
from assembly_lab.cad.gear_set import measure_set
from assembly_lab.cli import main
from assembly_lab.errors import InputError
from assembly_lab.parts.source import read_source


def parts(*words, cwd):
    command = [sys.executable, "-m", "assembly_lab.cli", "parts", *map(str, words)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_a_lone_gear_as_json_with_a_name_that_stays_text(tmp_path):
    path = drawn.save(tmp_path / "[red]$x^{$ gear.STL", drawn.gear(hub=0), "in")
    done = parts(path.name, "--json", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    answer = json.loads(done.stdout)
    ((gear,), (file,)) = answer["gears"], answer["files"]
    assert (gear["file"], gear["teeth"], gear["hub_diameter_m"], answer["shafts"]) == (path.name, 20, None, [])
    assert (gear["module_m"], gear["bore_m"], gear["face_width_m"]) == pytest.approx((0.001, 0.01, 0.01), rel=0.002)
    assert (file["units"], file["sha256"]) == ("in", hashlib.sha256(path.read_bytes()).hexdigest())
    # The corners of an octagon round the bore.
    assert gear["collider_deviation"]["bore"]["max_m"] == pytest.approx(0.005 / np.cos(np.pi / 8) - 0.005, abs=3e-5)
    assert [task["usable"] for task in answer["tasks"].values()] == [False, False]
    assert np.ptp(np.asarray(Image.open(tmp_path / answer["picture"]).convert("L"))) > 200
    with pytest.raises(InputError, match="it has no base"):
        read_source(tmp_path / answer["folder"])


@pytest.mark.slow
def test_the_table_ends_with_commands_that_name_the_folder(cad_files, tmp_path):
    done = parts(*cad_files, "--output", "my parts", cwd=tmp_path)
    assert done.returncode == 0
    assert ["Teeth", "36", "27", "18"] in [line.split() for line in done.stdout.splitlines()]
    assert [shlex.split(line)[-1] for line in done.stdout.splitlines()[-2:]] == ["env.parts.source=my parts"] * 2


def test_a_refusal_writes_nothing(tmp_path):
    done = parts(drawn.save(tmp_path / "ring.obj", drawn.rod(30, 0, 3) - drawn.rod(9, 0, 3)), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "ring.obj is not a spur gear" in done.stderr
    assert "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["ring.obj"]


def test_a_folder_is_never_written_over(cad_files, parts_folder, capsys):
    before = (parts_folder / "parts.json").read_bytes()
    assert main(["parts", str(cad_files[0]), "--output", str(parts_folder)]) == 2
    assert "already exists" in capsys.readouterr().err
    assert (parts_folder / "parts.json").read_bytes() == before


def test_the_record_of_a_set(parts_folder):
    record = json.loads((parts_folder / "parts.json").read_text())
    assert [shaft["diameter_m"] for shaft in record["shafts"]] == pytest.approx([0.0094] * 3, rel=0.001)
    assert [gear["clearance_m"] for gear in record["gears"]] == pytest.approx([0.0006] * 3, abs=3e-6)
    assert [pair["backlash_m"] for pair in record["pairs"]] == pytest.approx([0.00045] * 2, abs=3e-5)
    assert all(gear["collider_deviation"]["teeth"]["mean_m"] < 2e-5 for gear in record["gears"])


def test_a_flat_on_a_shaft_is_named(close_fit_folder, parts_folder):
    assert "flats, grooves or holes in its shafts" in (close_fit_folder / "parts.json").read_text()
    assert "flats, grooves or holes in its shafts" not in (parts_folder / "parts.json").read_text()


def test_a_mesh_that_is_too_fine_to_draw_is_thinned_with_a_note(cad_files, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MAX_DRAWN_TRIANGLES", 1000)
    record = writing.write_folder(measure_set(cad_files[2:3]), tmp_path)
    assert "without details under" in record["notes"][0]
    assert 300 < (Path(tmp_path, "gear_0.stl").stat().st_size - 84) / 50 <= 1000
