"""What an evaluation records of the puck, whose motion is known, and what ``replay`` makes of it."""

import os
import re
import shutil

import imageio_ffmpeg
import numpy as np
import pytest
import torch
from full_disk import no_file_larger_than
from PIL import Image
from tensordict import TensorDict
from viser_pages import served, shows

from assembly_lab import machine
from assembly_lab.config.runs import open_run
from assembly_lab.replay import video
from assembly_lab.results import traces
from assembly_lab.results.scene import SCENE, load_scene
from assembly_lab.results.traces import load_traces
from assembly_lab.rl.checkpoint import Checkpoint


@pytest.fixture
def copied(reference, tmp_path):
    return shutil.copytree(reference.folder, tmp_path / "copy")


@pytest.fixture
def small_pictures(monkeypatch):
    monkeypatch.setattr(video, "WIDTH", 96)
    monkeypatch.setattr(video, "HEIGHT", 64)


def short_success(result):
    return next(row for row in result.episodes if row["success"] and 5 <= row["steps"] <= 10)


def test_a_trace_holds_its_own_episode_up_to_the_last_step(reference):
    puck = reference.manifest["traces"]["bodies"].index(reference.manifest["traces"]["sensed_bodies"][0])

    for row in reference.episodes:
        trace = load_traces(reference)[row["episode"]]
        assert trace.time_s[-1] == pytest.approx(row["duration_s"])
        assert trace.poses[:, puck, 0] == pytest.approx(trace.time_s - row["distance_m"], abs=1e-3)
        assert trace.force_n[-1] == pytest.approx(row["peak_force_n"])
        assert trace.rewards["arrival"].sum() == pytest.approx(5 * row["success"])
        assert reference.manifest["stages"][trace.stage.max()] == row["stage"]
    (shape,) = (shape for shape in load_scene(reference.folder / SCENE) if shape.body == puck)
    assert np.ptp(shape.vertices, axis=0) == pytest.approx([0.1, 0.1, 0.1])


def test_long_and_many_episodes_stay_within_the_limit_and_lose_no_pay_or_peak(evaluate_puck, monkeypatch):
    monkeypatch.setattr(traces, "MAX_BYTES", 30_000)
    monkeypatch.setattr(traces, "MAX_FRAMES", 7)
    result = evaluate_puck(episodes=300, num_envs=32)
    kept = load_traces(result)

    with np.load(result.folder / traces.TRACES) as stored:
        assert sum(stored[name].nbytes for name in stored.files) <= 30_000
    assert 10 < result.manifest["traces"]["sample"] < len(kept) < 60
    assert kept.keys() >= set(range(result.manifest["traces"]["sample"]))
    assert max(result.episodes, key=lambda row: row["peak_force_n"])["episode"] in kept
    for index, trace in kept.items():
        row = result.episodes[index]
        assert len(trace.time_s) == -(-row["steps"] // 3)
        assert sum(paid.sum() for paid in trace.rewards.values()) == pytest.approx(row["return"], abs=1e-5)
        assert trace.force_n.max() == pytest.approx(row["peak_force_n"])


def test_the_critic_is_asked_about_the_state_before_each_step(evaluate_puck, trained_run):
    result = evaluate_puck(None, checkpoint=trained_run, episodes=3)
    first = TensorDict({"policy": torch.tensor([[3 * row["distance_m"]] for row in result.episodes])}, batch_size=[3])
    critic = Checkpoint(open_run(trained_run), result.manifest["policy"]["agent"]).critic(first, "cpu")

    recorded = [load_traces(result)[index].value[0] for index in range(3)]
    assert recorded == pytest.approx(critic(first)[:, 0].tolist(), abs=1e-4)
    assert "minus return (gamma 0.9)" in (result.folder / "report.html").read_text()


def test_a_video_shows_the_puck_crossing_the_picture(cli, reference, small_pictures):
    row = short_success(reference)
    assert cli("replay", reference.folder, "--episode", row["episode"], "--video", "a.gif", "--scene_only").status == 0

    with Image.open("a.gif") as gif:
        first = np.array(gif.convert("L"), dtype=int)
        gif.seek(row["steps"] - 1)
        change = np.abs(np.array(gif.convert("L"), dtype=int) - first) > 20
    columns = np.flatnonzero(change.any(axis=0))
    assert change.shape == (64, 96)
    assert 0.01 < change.mean() < 0.5
    assert columns.min() < 44 < 52 < columns.max()


def test_a_video_is_the_same_with_any_number_of_cores(cli, reference, tmp_path, small_pictures, monkeypatch):
    words = ["replay", reference.folder, "--episode", short_success(reference)["episode"], "--video"]
    for cores in (1, 4):
        monkeypatch.setattr(machine, "cores", lambda cores=cores: cores)
        assert cli(*words, f"{cores}.gif").status == 0

    assert (tmp_path / "1.gif").read_bytes() == (tmp_path / "4.gif").read_bytes()


def test_evaluate_puts_the_videos_in_the_report(cli, tmp_path, small_pictures):
    words = ["--task", "Puck", "--policy", "expert", "--device", "cpu", "--episodes", 1, "--output", "result"]
    assert cli("evaluate", *words, "--video").status == 0

    steps = int(re.search(r"^0,(?:[^,]*,){7}(\d+)", (tmp_path / "result/episodes.csv").read_text(), re.M)[1])
    assert imageio_ffmpeg.count_frames_and_secs("result/videos/episode-0.mp4")[0] == steps + 25
    assert (tmp_path / "result/report.html").read_text().count('src="data:video/mp4;base64,') == 1


def test_an_episode_that_was_not_kept_is_run_again_and_a_divergence_is_told(cli, reference, copied, small_pictures):
    (copied / traces.TRACES).unlink()
    words = ["replay", copied, "--episode", short_success(reference)["episode"], "--video"]

    again = cli(*words, "again.gif")
    assert again.status == 0
    assert "were not kept" in again.err
    assert "ended as the evaluated episode did" in again.err

    manifest = copied / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"kind": "expert"', '"kind": "zero"'))
    assert "DIVERGED" in cli(*words, "other.gif").err

    manifest.write_text(manifest.read_text().replace('"kind": "zero"', '"kind": "callable"'))
    refused = cli(*words, "never.gif")
    assert refused.status == 2
    assert "a Python object" in refused.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--episode", 23], "Choose from 0 to 22"),
        (["--episode", -1], "Choose from 0 to 22"),
        (["--video", "a.avi"], "must end in .mp4 or .gif"),
        (["--video", "mine.mp4"], "never overwritten"),
        (["--video", "mine.mp4/a.mp4"], "Cannot write to mine.mp4"),
        (["--port", 70000], "from 0 to 65535"),
        (["--turn", "nan"], "number of degrees"),
    ],
)
def test_replay_refuses_bad_input(cli, reference, tmp_path, words, message):
    (tmp_path / "mine.mp4").write_text("mine")
    done = cli("replay", reference.folder, *words)

    assert done.status == 2
    assert message in done.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_video_that_is_cut_short_is_not_kept(cli, reference, tmp_path, small_pictures, monkeypatch):
    monkeypatch.setattr(video, "_frames", lambda _, size: (os.urandom(3 * size[0] * size[1]) for _ in range(20)))
    with no_file_larger_than(10_000):
        done = cli("replay", reference.folder, "--video", "a.mp4")

    assert done.status == 2
    assert "could not write a.mp4" in done.err
    assert list(tmp_path.iterdir()) == []


def test_damaged_traces_are_named(cli, copied):
    (copied / traces.TRACES).write_bytes((copied / traces.TRACES).read_bytes()[:500])

    for command in ("replay", "report"):
        done = cli(command, copied)
        assert done.status == 2
        assert "traces.npz" in done.err


def test_the_viewer_plays_the_episode_beside_its_readings(browser, reference, tmp_path):
    """Here the folder is laid out as ``audit --search`` leaves it."""
    row = short_success(reference)
    shutil.copytree(reference.folder, tmp_path / "result")
    (tmp_path / "find.json").touch()
    with served(browser, "replay", tmp_path, "--episode", row["episode"]) as page:
        shows(page, rf"time{row['duration_s']:.2f} s.*stagenear.*arrival\+5.0000\+5.000")
