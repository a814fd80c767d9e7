"""The Force task trains, warm-starts, is scored and exports with either kind of memory."""

import re
import subprocess
import sys
from pathlib import Path

import onnxruntime
import pytest
import torch
from tensordict import TensorDict

from assembly_lab.evaluation import evaluate
from assembly_lab.export import export
from assembly_lab.rl.checkpoint import Checkpoint

FORCE = "AssemblyLab-Seat-Gear-Franka-Force"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("presets", "model", "history"), [([], "MLPModel", 8), (["presets=recurrent"], "RNNModel", 0)], ids=["mlp", "gru"]
)
def test_it_imitates_then_goes_on_with_ppo_and_is_scored_and_exported(isaaclab, tmp_path, presets, model, history):
    overrides = ["agent.algorithm.imitation_iterations=2", "agent.algorithm.imitation_updates=10"]
    done = isaaclab("train", FORCE, "--num_envs", 4, "--max_iterations", 3, *overrides, *presets)
    assert re.findall(r"Mean (behaviour|surrogate) loss", done.out) == ["behaviour", "behaviour", "surrogate"]
    assert done.run.agent["actor"]["class_name"] == model
    assert done.run.agent["obs_groups"]["actor"] == ["policy"]

    short = ["env.episode_length_s=0.5"]
    result = evaluate(checkpoint=done.folder, episodes=2, device="cpu", output=tmp_path / "result", overrides=short)
    assert result.manifest["env"]["observations"]["policy"]["wrist_wrench"]["history_length"] == history
    assert result.summary["outcomes"] == {"time_out": 2}

    folder = export(checkpoint=done.folder, output=tmp_path / "export", overrides=["env.episode_length_s=2"])
    assert subprocess.run([sys.executable, folder / "example.py"]).returncode == 0

    session = onnxruntime.InferenceSession(played(done.folder))
    observations, *memory = (put.name for put in session.get_inputs())
    feed = {put.name: torch.zeros(put.shape).numpy() for put in session.get_inputs()}
    inputs = torch.randn(5, *feed[observations].shape)
    actor = Checkpoint(done.run, done.run.agent).actor(TensorDict(policy=inputs[0], batch_size=[1]), 5, "cpu")
    assert bool(memory) == (model == "RNNModel")
    for seen in inputs:
        actions, *states = session.run(None, feed | {observations: seen.numpy()})
        feed |= dict(zip(memory, states, strict=True))
        torch.testing.assert_close(torch.tensor(actions), actor({"policy": seen}), atol=1e-4, rtol=0)


def played(run):
    """The ONNX file that the real ``isaaclab play`` writes before it starts."""
    words = ["play", "--task", FORCE, "--device", "cpu", "--checkpoint", run]
    command = [sys.executable, "-u", Path(sys.executable).with_name("isaaclab"), *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=run) as process:
        started = any("playback is running" in line for line in process.stdout)
        process.kill()
    assert started
    return run / "exported" / "policy.onnx"
