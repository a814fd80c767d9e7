"""``env.parts.source`` in configs, runs, manifests and studies, and in the simulator."""

import hashlib
import json
import shutil
from pathlib import Path

import drawn
import numpy as np
import pytest
import trimesh
from isaaclab.utils.io import dump_yaml

from assembly_lab.cad.folder import write_folder
from assembly_lab.cad.gear_set import measure_set
from assembly_lab.config.overrides import find_task
from assembly_lab.config.resolving import resolve
from assembly_lab.errors import InputError
from assembly_lab.evaluation import evaluate
from assembly_lab.evaluation.manifest import describe
from assembly_lab.parts.gears import GearSetCfg
from assembly_lab.parts.train_cfg import GearTrainCfg
from assembly_lab.results.conditions import manifest_differences
from assembly_lab.results.folder import write_json
from assembly_lab.results.scene import SCENE, load_scene
from assembly_lab.runtime.request import Request, repeating
from assembly_lab.runtime.setup import prepare
from assembly_lab.study.file import Study
from assembly_lab.study.plan import plan

GEAR, TRAIN = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Assemble-Gears-Franka"


def source(folder):
    return f"env.parts.source={folder}"


def prepared(*overrides, **request):
    return prepare(Request(GEAR, **(request or {"policy": "expert"}), overrides=list(overrides)))


def save_run(folder, *overrides):
    """With the settings that ``isaaclab train`` would save."""
    env_cfg, agent_cfg, _ = resolve(find_task(GEAR), overrides, agent_entry="rsl_rl_cfg_entry_point")
    env_cfg.validate()
    dump_yaml(str(folder / "params/env.yaml"), env_cfg)
    dump_yaml(str(folder / "params/agent.yaml"), agent_cfg)
    shutil.copy(Path(__file__).parents[1] / "released/files/run/model_0.pt", folder)
    return folder


def test_the_single_gear_task_holds_the_smaller_gear_of_the_widest_pair(parts_folder):
    cfg = prepared(source(parts_folder)).env_cfg
    parts = cfg.parts
    assert (parts.teeth, parts.installed_teeth) == (27, 36)
    lengths = (parts.module_m, parts.centre_distance_m, parts.hub_height_m, parts.clearance_m, parts.chamfer_m)
    assert lengths == pytest.approx((0.0015, 0.04725, 0.02, 0.0006, 0.0008), rel=0.004)
    steel_kg = 7.85e-6 * drawn.gear(27, 1.5, hub=26, backlash=0.3).volume()
    low, high = cfg.events.start.params["randomisation"]["mass_kg"]
    assert low < parts.mass_kg == pytest.approx(steel_kg, rel=0.01)
    assert parts.mass_kg < high < 1.2 * steel_kg


def test_the_train_has_the_measured_parts_and_takes_another_clearance(parts_folder):
    parts = GearTrainCfg(source=str(parts_folder), clearance_m=0.0001)
    parts.validate()
    train = parts.train()
    assert parts.teeth == tuple(gear.teeth for gear in train.gears) == (36, 27, 18)
    assert [train.clearance_m(index) for index in range(3)] == pytest.approx([0.0001] * 3)
    assert [shaft.x_m for shaft in train.shafts] == pytest.approx([-0.04725, 0, 0.03375], abs=1e-6)


def test_a_typed_clearance_holds_even_if_it_is_the_default_and_other_dimensions_are_refused(parts_folder):
    parts = prepared("env.parts.clearance_m=0.0005", source(parts_folder)).env_cfg.parts
    assert parts.pair().train.clearance_m(1) == pytest.approx(0.0005)
    with pytest.raises(InputError, match=r"env.parts.teeth is 20, but the parts in .* measure 27"):
        prepared("env.parts.teeth=20", source(parts_folder))


def test_a_fit_with_no_clearance_needs_one_typed(close_fit_folder):
    with pytest.raises(InputError, match=r"set env\.parts\.clearance_m"):
        prepared(source(close_fit_folder))
    assert prepared(source(close_fit_folder), "env.parts.clearance_m=0.0002").env_cfg.parts.teeth == 24
    with pytest.raises(InputError, match="must have 3 gears, and has 2"):
        GearTrainCfg(source=str(close_fit_folder)).validate()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda: drawn.gear(hub=0), "hub that stands at least 0.007 m above the teeth"),
        (lambda: drawn.gear() + drawn.rod(16, -4, 1) - drawn.rod(10, -5, 5), "hub on both sides"),
    ],
)
def test_a_gear_that_is_measured_but_cannot_be_handled(tmp_path, change, reason):
    parts = [change(), drawn.gear(40, hub=30), drawn.base([(0, 0), (30, 0)])]
    write_folder(measure_set([drawn.save(tmp_path / f"{i}.stl", p) for i, p in enumerate(parts)]), tmp_path / "parts")
    with pytest.raises(InputError, match=reason):
        GearSetCfg(source=str(tmp_path / "parts")).validate()


DAMAGE = {
    "does not exist": shutil.rmtree,
    "has no parts.json": lambda folder: (folder / "parts.json").unlink(),
    "Cannot read .*parts.json": lambda folder: (folder / "parts.json").write_text('{"format_version": 1'),
    "format_version": lambda folder: (folder / "parts.json").write_text('{"format_version": 2}'),
    "gear_1.stl is missing, or is not the mesh": lambda folder: shutil.copy(folder / "base.stl", folder / "gear_1.stl"),
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_a_damaged_folder(parts_folder, tmp_path, reason):
    DAMAGE[reason](shutil.copytree(parts_folder, tmp_path / "copy"))
    with pytest.raises(InputError, match=reason):
        GearSetCfg(source=str(tmp_path / "copy")).validate()


def test_a_run_records_the_digests_and_restores_its_parts_from_any_folder(
    cad_files, parts_folder, tmp_path, monkeypatch
):
    monkeypatch.chdir(parts_folder.parent)
    run = save_run(tmp_path / "run", source(parts_folder.name), "env.parts.clearance_m=0.0003")
    saved = (run / "params/env.yaml").read_text()
    assert all(hashlib.sha256(path.read_bytes()).hexdigest() in saved for path in cad_files)
    monkeypatch.chdir(tmp_path)
    parts = prepared(checkpoint=run).env_cfg.parts
    assert (parts.teeth, parts.clearance_m, parts.source) == (27, 0.0003, str(parts_folder))
    assert prepared("env.parts.source=null", checkpoint=run).env_cfg.parts.teeth == 20


def test_a_run_whose_parts_have_moved_or_changed(parts_folder, close_fit_folder, tmp_path):
    run = save_run(tmp_path / "run", source(shutil.copytree(parts_folder, tmp_path / "parts")))
    shutil.rmtree(tmp_path / "parts")
    with pytest.raises(InputError, match=r"does not exist. Set env.parts.source=DIR"):
        prepared(checkpoint=run)
    assert not [note for note in prepared(source(parts_folder), checkpoint=run).notes if "sha256" in note]

    shutil.copytree(close_fit_folder, tmp_path / "parts")
    setup = prepared("env.parts.clearance_m=0.0002", checkpoint=run)
    assert setup.env_cfg.parts.teeth == 24
    assert any(note.startswith("Using env.parts.source_sha256") for note in setup.notes)


def test_manifests_repeat_and_compare_by_digest_and_not_by_folder(parts_folder, close_fit_folder, tmp_path):
    def manifest(folder):
        return describe(prepared(source(folder), "env.parts.clearance_m=0.0003"), tmp_path, 1)

    first, moved = manifest(parts_folder), manifest(shutil.copytree(parts_folder, tmp_path / "moved"))
    assert manifest_differences(first, moved)[0] == []
    assert "env.parts.source_sha256" in [d.field for d in manifest_differences(first, manifest(close_fit_folder))[0]]
    write_json(tmp_path / "manifest.json", first)
    again = describe(prepare(repeating(Request(), tmp_path / "manifest.json", tmp_path)), tmp_path, 1)
    assert json.dumps(again["env"]["parts"]) == json.dumps(first["env"]["parts"])


def test_a_study_finds_its_parts_beside_its_file(parts_folder):
    study = {
        "num_envs": 4,
        "max_iterations": 2,
        "task": GEAR,
        "seeds": [1],
        "overrides": [source("my parts")],
        "variants": {"plain": []},
    }
    (job,) = plan(Study.model_validate(study), parts_folder.parent)
    assert job.overrides == [source(parts_folder)]


@pytest.mark.slow
def test_the_expert_seats_a_generated_gear_that_is_20_mm_tall(tmp_path):
    overrides = ["env.parts.hub_height_m=0.02"]
    assert (
        evaluate(GEAR, "expert", episodes=8, output=tmp_path / "r", device="cpu", overrides=overrides).summary[
            "successes"
        ]
        == 8
    )


def drawn_triangles(result):
    """The count of each shape in the scene that replay draws, and the vertices of each by that count."""
    return {len(shape.faces): shape.vertices for shape in load_scene(result.folder / SCENE)}


def test_the_expert_seats_the_users_gear_and_replay_has_the_users_meshes(parts_folder, tmp_path):
    result = evaluate(GEAR, "expert", episodes=4, output=tmp_path / "r", device="cpu", overrides=[source(parts_folder)])
    assert result.summary["successes"] == 4
    assert len(result.manifest["env"]["parts"]["source_files_sha256"]) == 4
    shapes = drawn_triangles(result)
    for name in ("gear_0.stl", "gear_1.stl"):
        mesh = trimesh.load_mesh(parts_folder / name, process=False)
        assert shapes[len(mesh.faces)] == pytest.approx(mesh.vertices, abs=1e-6)
    # The base stands on a box, and is turned so that the installed gear's shaft is on +x.
    base = shapes[len(trimesh.load_mesh(parts_folder / "base.stl").faces) + 12]
    tips = base[base[:, 2] > 0.0199]
    assert (tips[:, 0].min(), tips[:, 0].max()) == pytest.approx((-0.03375 - 0.0039, 0.04725 + 0.0039), abs=1e-5)
    assert np.abs(tips[:, 1]).max() < 0.004


@pytest.mark.slow
def test_the_expert_assembles_the_users_train_and_replay_has_the_users_meshes(parts_folder, tmp_path):
    result = evaluate(
        TRAIN, "expert", episodes=2, output=tmp_path / "r", device="cpu", overrides=[source(parts_folder)]
    )
    assert result.summary["successes"] == 2
    shapes = drawn_triangles(result)
    for path in parts_folder.glob("*.stl"):
        mesh = trimesh.load_mesh(path, process=False)
        assert shapes[len(mesh.faces)] == pytest.approx(mesh.vertices, abs=1e-6)
