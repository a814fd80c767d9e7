"""Real studies of the puck task: the stock trainer and the evaluator, through Hydra's launchers."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from assembly_lab.results import load_result

SITE = Path(__file__).parents[1] / "evaluation" / "site"
STUDY = {"task": "Puck", "seeds": [7], "num_envs": 4, "max_iterations": 3, "protocol": "quick", "episodes": 4}
LOOSE = [
    "env.actions.slide.scale=2.0",
    "env.terminations.success.params.tolerance_m=0.5",
    "env.scene.puck.spawn.mass_props.mass=3.0",
]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SITE)
    monkeypatch.setenv("PYTHONPATH", str(SITE), prepend=os.pathsep)

    def write(name, **keys):
        (path := tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(STUDY | keys, sort_keys=False))
        return path

    return write


def runs(root, name):
    data = json.loads((root / f"{name}.json").read_text())
    return {entry["name"]: entry["runs"][0] for entry in data["variants"] + data["baselines"]}


def test_a_study_survives_a_crash_and_another_goes_on_from_its_runs(write, study, tmp_path):
    root = tmp_path / "out"
    variants = {"crash": ["agent.actor.activation=nonsense"], "typo": ["env.actions.slide.scal=2"], "a b/${c}": LOOSE}
    status, text = study(write("first", variants=variants), "--device", "cpu")
    crash, typo, good = runs(root, "first").values()
    manifest = load_result(root / good["result"]).manifest

    assert (status, crash["status"], typo["status"], good["status"]) == (2, "crashed", "refused", "done"), text
    assert "nonsense" in crash["reason"]
    assert "Did you mean scale?" in typo["reason"]
    assert (manifest["policy"]["name"].endswith("model_2.pt"), manifest["policy"]["agent"]["seed"]) == (True, 7)
    assert manifest["env"]["actions"]["slide"]["scale"] == 2.0
    assert manifest["env"]["scene"]["puck"]["spawn"]["mass_props"]["mass"] == 1.0
    assert manifest["success_criterion"]["params"]["tolerance_m"] == 0.0
    assert (good["curve"]["env_steps"], good["curve"]["steps"]) == (192, [128, 192])
    assert len(list(root.glob("runs/*/attempt_*"))) == 2

    # The same training under another name and a longer test, so only the evaluations are left to do.
    second = write("second", variants={"loose": LOOSE}, baselines=["expert"], episodes=6)
    status, text = study(second, "--device", "cpu", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    loose, expert = runs(root, "second").values()

    assert (status, loose["episodes"], expert["episodes"]) == (0, 6, 6), text
    assert load_result(root / loose["result"]).manifest["policy"]["sha256"] == manifest["policy"]["sha256"]
    assert any("JoblibLauncher" in path.read_text() for path in root.glob("launcher/*/multirun.yaml"))

    files = {path: path.stat().st_mtime_ns for path in root.glob("runs/**/*")}
    (root / "second.html").unlink()
    assert study(second)[0] == 0
    assert (root / "second.html").is_file()
    assert {path: path.stat().st_mtime_ns for path in root.glob("runs/**/*")} == files


@pytest.mark.slow
def test_an_edit_to_the_task_s_code_trains_again(write, tmp_path, monkeypatch):
    site = shutil.copytree(SITE, tmp_path / "site", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    root, path = tmp_path / "out", write("mine", variants={"a": []}, max_iterations=1, episodes=1)
    command = [sys.executable, "-m", "assembly_lab.cli", "study", path, "--output", root, "--device", "cpu"]
    subprocess.run(command, check=True)
    before = runs(root, "mine")["a"]["result"]
    with (site / "puck_tasks/terms.py").open("a") as terms:
        terms.write("\n\ndef per_second(env):\n    return 2 * torch.ones(env.num_envs)\n")
    done = subprocess.run(command, check=True, capture_output=True, text=True)

    assert "the task has changed" in done.stderr
    assert runs(root, "mine")["a"]["result"] != before
    assert len(list(root.glob("runs/*/training.json"))) == 2


@pytest.mark.slow
def test_ctrl_c_in_training_and_in_evaluation_loses_nothing_finished(write, study, tmp_path):
    root, path = tmp_path / "out", write("long", variants={"a": []}, max_iterations=30, episodes=100)

    def interrupt_at(pattern):
        command = [sys.executable, "-m", "assembly_lab.cli", "study", path, "--output", root, "--device", "cpu"]
        process = subprocess.Popen(command, start_new_session=True)
        while process.poll() is None and not any(root.glob(pattern)):
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        return process.wait()

    assert interrupt_at("runs/**/model_0.pt") == 130
    assert (study("long", "--table_only")[0], runs(root, "long")["a"]["status"]) == (2, "unfinished")
    assert interrupt_at("runs/*/test_*/partial/episodes-*") == 130
    assert study(path, "--device", "cpu")[0] == 0
    checkpoint = load_result(root / runs(root, "long")["a"]["result"]).manifest["policy"]["checkpoint"]
    assert "attempt_2" in checkpoint
    assert (len(list(root.glob("runs/*/attempt_*"))), list(root.glob("runs/*/*.old*"))) == (2, [])

    further = write("further", variants={"a": {"checkpoint": checkpoint}})
    assert study(further, "--device", "cpu")[0] == 0
    assert runs(root, "further")["a"]["curve"]["env_steps"] == 192


@pytest.mark.slow
@pytest.mark.parametrize(("launcher", "plugin"), [("ray", "ray"), ("submitit_local", "submitit")])
def test_a_study_runs_through_a_clusters_launcher(write, study, tmp_path, launcher, plugin):
    pytest.importorskip(f"hydra_plugins.hydra_{plugin}_launcher", reason=f"It needs hydra-{plugin}-launcher.")
    status, text = study(write("far", variants={"loose": LOOSE}, launcher=launcher))
    assert (status, runs(tmp_path / "out", "far")["loose"]["status"]) == (0, "done"), text
