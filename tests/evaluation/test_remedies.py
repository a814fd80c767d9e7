"""A refusal's advice works when it is followed to the letter, from a folder with a space in its name."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from assembly_lab.errors import PROGRAM
from assembly_lab.evaluation import Observer, evaluate
from assembly_lab.results import load_result

FEW = ["--episodes", 2, "--device", "cpu"]


@pytest.fixture
def run(trained_run, tmp_path):
    return shutil.copytree(trained_run, tmp_path / "my run")


def follow(cli, refused):
    """Run each command that a refusal offers, and return the result folders that they write."""
    assert refused.status == 2
    commands = [shlex.split(line)[1:] for line in refused.err.splitlines() if line.startswith(f"  {PROGRAM} ")]
    outputs = [cli(*words, "--json") for words in commands]
    assert [done.status for done in outputs] == [0] * len(commands), [done.err for done in outputs]
    return [json.loads(done.out)["folder"] for done in outputs]


def edit(path, change):
    change(data := json.loads(Path(path).read_text()))
    Path(path).write_text(json.dumps(data))


@pytest.mark.parametrize(("dt", "decimation"), [(0.007, 3), pytest.param(0.005, 2, marks=pytest.mark.slow)])
def test_a_run_on_another_time_step_becomes_comparable(cli, run, reference, dt, decimation):
    settings = run / "params/env.yaml"
    settings.write_text(settings.read_text().replace("  dt: 0.01\n", f"  dt: {dt}\n"))
    shutil.copytree(reference.folder, "base line")
    assert cli("evaluate", "--checkpoint", run, *FEW, "--output", "other step").status == 0
    refused = cli("compare", "base line", "other step")
    assert f"env.sim.dt: 0.01 -> {dt}" in refused.err
    (matched,) = follow(cli, refused)

    assert json.loads(cli("compare", "base line", matched, "--json").out)["paired"]
    assert load_result(matched).manifest["env"]["decimation"] == decimation


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest["task_code"].update({"env.terminations.success.func": "earlier"}),
        pytest.param(lambda m: m["env"]["terminations"]["fled"]["params"].update(distance_m=9), marks=pytest.mark.slow),
    ],
    ids=["code", "setting"],
)
def test_results_from_before_and_after_an_edit_to_the_task_are_both_evaluated_again(cli, change):
    assert cli("evaluate", "--task", "Puck", "--policy", "zero", *FEW, "--output", "after").status == 0
    edit(Path(shutil.copytree("after", "be fore"), "manifest.json"), change)

    assert cli("compare", *follow(cli, cli("compare", "be fore", "after"))).status == 0


def test_a_checkpoint_that_changed_before_a_resume_takes_the_test_afresh(cli, run):
    class Interrupts(Observer):
        def stepped(self, step, rows):
            if rows:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(
            checkpoint=run, episodes=3, num_envs=1, seed=5, device="cpu", output="half done", observers=[Interrupts()]
        )
    shutil.copy(run / "model_0.pt", run / "model_1.pt")
    refused = cli("evaluate", "--resume", "half done")

    assert cli("evaluate", "--resume", "half done", "--checkpoint", run).err == refused.err
    manifest = load_result(*follow(cli, refused)).manifest
    assert (manifest["episodes"], manifest["seed"], manifest["policy"]["name"]) == (3, 5, "my run/model_1.pt")
