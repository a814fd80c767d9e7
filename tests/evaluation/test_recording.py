"""Datasets of the puck, whose every step is known, and of the vial with its camera."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pandas
import pytest
import torch
from isaaclab.utils.datasets import HDF5DatasetFileHandler
from PIL import Image

from assembly_lab.errors import InputError
from assembly_lab.evaluation import Protocol, evaluate
from assembly_lab.record import record, saving
from assembly_lab.record.statistics import SAMPLE, Statistics

VIAL = "AssemblyLab-Place-Vial-SO101-Camera"


def rows_of(folder):
    with (folder / "episodes.csv").open() as file:
        return list(csv.DictReader(file))


def frames_of(folder):
    return pandas.read_parquet(folder / "data")


def meta(folder, name):
    return json.loads((folder / "meta" / f"{name}.json").read_text())


def demos_of(folder):
    file = HDF5DatasetFileHandler()
    file.open(str(folder / "dataset.hdf5"))
    return [file.load_episode(f"demo_{index}", "cpu") for index in range(file.get_num_episodes())]


@pytest.fixture(autouse=True)
def small_files(monkeypatch):
    monkeypatch.setattr(saving, "MOST_FRAMES", 40)


def test_each_observation_is_the_one_that_its_action_was_chosen_from(tmp_path, reference):
    """The action tells the distance, and the delay keeps it from being the one that the env received."""

    def policy(observations):
        return 1 + observations["policy"]

    options = {"episodes": 14, "num_envs": 3, "protocol": Protocol(action_delay_steps=(1, 1)), "device": "cpu"}
    made = record("Puck", policy, output=tmp_path, **options)
    frames, rows = frames_of(tmp_path), rows_of(tmp_path)
    assert made.tried > made.episodes == len(rows) == meta(tmp_path, "info")["total_episodes"] == 14
    assert frames["index"].tolist() == list(range(meta(tmp_path, "info")["total_frames"]))
    assert np.allclose(frames["action"], 1 + frames["observation.state"])
    listing = pandas.read_parquet(tmp_path / "meta/episodes")
    for row, place in zip(rows, listing.itertuples(), strict=True):
        episode = frames[place.dataset_from_index : place.dataset_to_index]
        steps, last = np.arange(int(row["steps"])), [False] * (int(row["steps"]) - 1) + [True]
        assert set(episode["episode_index"]) == {int(row["episode"])}
        assert np.allclose(episode["observation.state"], 10 * (float(row["distance_m"]) - 0.04 * steps), atol=0.01)
        assert all(episode[f"next.{flag}"].tolist() == last for flag in ("success", "terminated", "done"))
        assert np.allclose(episode["next.reward_terms.arrival"], 5 * np.array(last))
        assert episode["next.reward"].sum() == pytest.approx(float(row["return"]), abs=1e-4)

    assert len({row["start_id"] for row in rows}) == 14
    assert not {float(row["distance_m"]) for row in rows} & {row["distance_m"] for row in reference.episodes}
    stats = meta(tmp_path, "stats")["action"]
    assert [stats["mean"][0], stats["std"][0]] == pytest.approx([frames["action"].mean(), frames["action"].std(ddof=0)])


def test_isaac_lab_reads_the_hdf5_with_its_failures_and_starts(cli, tmp_path):
    words = "--task", "Puck", "--policy", "expert", "--episodes", 12, "--num_envs", 5, "--output", "out"
    assert cli("record", *words, "--format", "hdf5", "--keep_failures").status == 0
    demos, rows = demos_of(tmp_path / "out"), rows_of(tmp_path / "out")
    assert (len(demos), {bool(demo.success) for demo in demos}) == (12, {True, False})
    for demo, row in zip(demos, rows, strict=True):
        assert (demo.env_id, demo.success) == ("Puck", int(row["success"]))
        assert len(demo.data["actions"]) == int(row["steps"])
        assert demo.data["truncated"].sum() == demo.data["truncated"][-1] == (not demo.success)
        pose = demo.get_initial_state()["rigid_object"]["puck"]["root_pose"]
        assert pose[0, 0].item() == pytest.approx(-float(row["distance_m"]), abs=1e-5)

    again = cli("record", *words)
    assert (again.status, "already exists" in again.err, len(demos_of(tmp_path / "out"))) == (2, True, 12)


@pytest.mark.parametrize("format", ["lerobot", "hdf5"])
def test_an_interrupted_recording_is_a_whole_dataset(tmp_path, format):
    def interrupt(kept, tried):
        if kept >= 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        record("Puck", "expert", episodes=50, num_envs=1, output=tmp_path, format=format, progress=interrupt)
    count = len(demos_of(tmp_path)) if format == "hdf5" else meta(tmp_path, "info")["total_episodes"]
    assert count == len(rows_of(tmp_path)) == 7


def test_a_policy_that_never_succeeds_stops_the_recording_and_leaves_the_folder_free(tmp_path):
    with pytest.raises(InputError, match=r"Only 0 of \d+ episodes"):
        record("Puck", "zero", episodes=1000, num_envs=16, output=tmp_path)
    assert not list(tmp_path.iterdir())


def test_statistics_in_pieces_are_those_of_the_whole():
    rows, statistics = np.random.default_rng(0).normal(3, 2, (20 * SAMPLE, 2)).astype(np.float32), Statistics(2)
    rows[: 10 * SAMPLE] += 5
    for piece in np.array_split(rows, 37):
        statistics.add(piece)
    found = statistics.values()
    assert np.allclose([found["mean"], found["std"]], [rows.mean(axis=0), rows.std(axis=0)], rtol=1e-3)
    assert np.allclose([found["q10"], found["q90"]], np.percentile(rows, [10, 90], axis=0), atol=0.25)


@pytest.fixture(scope="module")
def vials(tmp_path_factory):
    return record(VIAL, "expert", episodes=2, output=tmp_path_factory.mktemp("vials"), device="cpu").folder


def test_the_recorded_actions_rack_the_vial_again_and_the_camera_sees_the_same(vials, tmp_path):
    row, frames = rows_of(vials)[0], frames_of(vials).query("episode_index == 0")
    protocol = json.loads((vials / "recording.json").read_text())["protocol"]
    start = {kind: {name: float(row[name]) for name in protocol[kind]} for kind in ("starts", "randomisation")}
    actions, seen = iter(np.stack(frames["action"])), []

    def playback(observations):
        seen.append(observations["image"][0])
        return torch.tensor(next(actions, frames["action"].iloc[-1]))[None]

    result = evaluate(VIAL, playback, protocol=Protocol(episodes=1, **start), output=tmp_path, device="cpu")
    assert result.summary["successes"] == 1
    pictures = [np.array(Image.open(io.BytesIO(each["bytes"]))) for each in frames["observation.images.wrist_camera"]]
    assert pictures[0].shape == (48, 64, 3)
    gaps = [np.abs(picture / 255 - 0.5 - seen[25].permute(1, 2, 0).numpy()).mean() for picture in pictures]
    assert abs(np.argmin(gaps) - 25) <= 2  # The colours and the mounting differ.
    assert "privileged.policy" in frames
    assert "observation.environment_state" not in frames


@pytest.mark.slow
def test_lerobot_trains_on_a_recording(vials, tmp_path):
    lerobot = "lerobot[dataset,training]"
    for words in (["venv", "--python", sys.executable], ["pip", "install", "--python", ".venv", lerobot]):
        subprocess.run(["uv", *words], cwd=tmp_path, check=True)
    options = {
        "dataset.repo_id": "local/vials",
        "dataset.root": vials,
        "policy.type": "act",
        "policy.device": "cpu",
        "policy.push_to_hub": "false",
        "policy.pretrained_backbone_weights": "null",
        "policy.chunk_size": 8,
        "policy.n_action_steps": 8,
        "steps": 2,
        "batch_size": 4,
        "num_workers": 0,
        "output_dir": tmp_path / "trained",
    }
    words = [f"--{name}={value}" for name, value in options.items()]
    offline = {"HOME": tmp_path, "HF_HUB_OFFLINE": "1"}
    subprocess.run([tmp_path / ".venv/bin/lerobot-train", *words], check=True, env=offline)
    assert list(tmp_path.glob("trained/checkpoints/000002/pretrained_model/model.safetensors"))
