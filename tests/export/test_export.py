"""Each shipped policy's export, held to its checkpoint over whole episodes."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import onnxruntime
import pytest
import torch

import assembly_lab.tasks
from assembly_lab.compat.launcher import Command
from assembly_lab.config.runs import open_run
from assembly_lab.contract import task_offer
from assembly_lab.errors import InputError
from assembly_lab.export import export
from assembly_lab.rl.launch import TaskLaunch
from assembly_lab.tasks.gear.force import senses

GEAR, FORCE = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Seat-Gear-Franka-Force"
VIAL = "AssemblyLab-Place-Vial-SO101"
SHIPPED = [task for task in gym.registry if task.startswith("AssemblyLab-") and task_offer(task).pretrained]
SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    return lambda task: root / task if (root / task).exists() else export(task, output=root / task)


def contract_of(folder):
    return json.loads((folder / "contract.json").read_text())


def python(*words, program=sys.executable):
    return subprocess.run([program, *map(str, words)], capture_output=True, text=True)


@pytest.mark.parametrize("task", SHIPPED)
def test_the_folder_alone_gives_the_checkpoints_commands(exported, task):
    folder = exported(task)
    contract, session = contract_of(folder), onnxruntime.InferenceSession(folder / "policy.onnx")
    assert python("-I", folder / "example.py").returncode == 0
    assert contract["check"]["episodes"] == 2
    assert max(contract["check"]["largest_difference"].values()) < 1e-4

    for described, ports in ((contract["inputs"], session.get_inputs()), (contract["outputs"], session.get_outputs())):
        assert [(port["name"], port["shape"]) for port in described] == [(port.name, port.shape) for port in ports]
        assert all(port["unit"] and port["frame"] in contract["frames"] for port in described)
    checkpoint = open_run(task_offer(task).pretrained).checkpoint
    assert contract["checkpoint"]["sha256"] == hashlib.sha256(checkpoint.read_bytes()).hexdigest()
    assert contract["needs_simulator"] == (task in (GEAR, VIAL)) != all(p["measurable"] for p in contract["inputs"])
    assert not any(str(Path(assembly_lab.__file__).parent).encode() in file.read_bytes() for file in folder.iterdir())


def test_the_so101s_targets_have_lerobots_names(exported):
    joints = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
    assert contract_of(exported(VIAL))["outputs"][0]["elements"] == [f"{joint}.pos" for joint in joints]


def test_the_example_notices_a_sensor_that_is_wired_backwards(exported, tmp_path):
    for file in exported(FORCE).iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    episode = dict(np.load(tmp_path / "episode.npz"))
    np.savez(tmp_path / "episode.npz", **episode | {"wrist_wrench": -episode["wrist_wrench"]})
    done = python("-I", tmp_path / "example.py")
    assert (done.returncode, "the commands differ" in done.stdout) == (1, True)


def test_a_term_with_an_input_that_the_trace_cannot_see_is_refused_and_nothing_is_written(monkeypatch, tmp_path):
    calls = iter(range(1000))
    unseen = SimpleNamespace(read=lambda source: torch.tensor([[0.4 + next(calls) / 100, 0.0, 0.012]]))
    monkeypatch.setattr(senses, "SEAT_ESTIMATE", unseen)
    with pytest.raises(InputError, match="differs from the checkpoint in tcp_target"):
        export(FORCE, output=tmp_path / "out", overrides=["env.episode_length_s=0.5"])
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "policy.onnx").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        export(FORCE, output=tmp_path)
    assert (tmp_path / "policy.onnx").read_text() == "mine"


@pytest.mark.slow
def test_plain_mujoco_seats_gears_with_the_force_policy(exported, tmp_path):
    for words in (
        ["venv", "--python", sys.executable],
        ["pip", "install", "--python", ".venv", "mujoco", "onnxruntime"],
    ):
        subprocess.run(["uv", *words], cwd=tmp_path, check=True)
    assert python(SCRIPTS / "save_mjcf.py", FORCE, tmp_path / "scene.xml").returncode == 0
    words = "-I", SCRIPTS / "run_in_mujoco.py", exported(FORCE), tmp_path / "scene.xml"
    said = python(*words, program=tmp_path / ".venv/bin/python").stdout.split()
    assert (int(said[1]) >= 90, said[3]) == (True, "100")


def test_isaac_labs_leapp_export_is_pointed_to_ours():
    command = Command(
        False, "rsl_rl", FORCE, "rsl_rl_cfg_entry_point", (), False, "pretrained", None, "cpu", Path, True
    )
    with pytest.raises(InputError, match=f"LEAPP cannot trace.* export --task {FORCE}"):
        TaskLaunch(command)
