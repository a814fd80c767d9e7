"""Interruptions, broken physics, and several processes."""

import contextlib
import ctypes
import json
import shlex
import signal
import subprocess
import sys
import time

import pytest
import torch
from full_disk import no_file_larger_than

from assembly_lab.errors import InputError
from assembly_lab.evaluation import Observer
from assembly_lab.results import load_result
from assembly_lab.results.journal import Journal
from assembly_lab.results.traces import load_traces
from assembly_lab.runtime.simulator_log import BufferOverflow, SimulatorLog

EXPERT = ["evaluate", "--task", "Puck", "--policy", "expert", "--device", "cpu"]


def outcomes(rows):
    return [(row["episode"], row["start_id"], row["outcome"], row["steps"]) for row in rows]


def assert_traces_fit_their_rows(result):
    steps = {index: len(trace.time_s) for index, trace in load_traces(result).items()}
    assert steps == {row["episode"]: row["steps"] for row in result.episodes}


class AtStep(Observer):
    def __init__(self, number, act):
        self.left, self.act = number, act

    def started(self, rollout):
        self.env = rollout.env

    def stepped(self, step, rows):
        self.left -= 1
        if self.left == 0:
            self.act(self.env)


@pytest.mark.parametrize("stop", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow), signal.SIGKILL])
def test_an_interrupted_run_keeps_its_episodes_and_resumes(cli, tmp_path, reference, stop):
    journal = Journal(tmp_path / "result")
    words = [*EXPERT, "--episodes", "200", "--num_envs", "1", "--output", "result"]
    with subprocess.Popen(
        [sys.executable, "-m", "assembly_lab.cli", *words],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background of a shell inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        while len(journal.rows()) < 3:
            assert child.poll() is None, child.stderr.read()
            time.sleep(0.02)
        child.send_signal(stop)
        message = child.stderr.read()
    kept = journal.rows()

    if stop != signal.SIGKILL:
        assert child.returncode == 128 + stop
        assert "--resume result" in message
        assert "Traceback" not in message
    assert [path.name for path in journal.folder.iterdir()] == ["partial"]
    assert "is unfinished" in cli("compare", "result", reference.folder).err
    assert "Add --resume" in cli(*words).err
    assert "seed: 0 -> 1" in cli(*words, "--resume", "--seed", 1).err

    resumed = cli("evaluate", "--resume", "result", "--num_envs", 32, "--device", "cpu")
    rows = load_result(journal.folder).episodes
    assert f"{200 - len(kept)} episodes in 32 envs" in resumed.err
    assert len(rows) == 200
    assert [rows[index] for index in kept] == list(kept.values())
    assert outcomes(rows[:23]) == outcomes(reference.episodes)
    assert not journal.partial.exists()
    assert_traces_fit_their_rows(load_result(journal.folder))


def test_ctrl_c_that_lands_in_a_callback_from_c_still_stops_the_run(evaluate_puck, tmp_path):
    """Python drops a KeyboardInterrupt there, and Warp frees arrays through such callbacks in every step."""
    ctrl_c = AtStep(30, lambda env: ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))())
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            evaluate_puck(episodes=23, num_envs=1, output=tmp_path / "result", observers=[ctrl_c])
    finally:
        signal.signal(signal.SIGINT, before)

    assert ctrl_c.left == 0
    assert Journal(tmp_path / "result").rows()


def test_a_full_disk_keeps_the_finished_episodes_and_the_remedy_finishes_them(cli, evaluate_puck, tmp_path, reference):
    journal = Journal(tmp_path / "my $result")
    with pytest.raises(InputError, match="Free some space") as refusal, contextlib.ExitStack() as disk:
        fill = AtStep(30, lambda env: disk.enter_context(no_file_larger_than(300)))
        evaluate_puck(episodes=23, num_envs=2, output=journal.folder, observers=[fill])
    kept = journal.rows()

    assert 0 < len(kept) < 23
    assert not list(journal.partial.glob(".*"))
    assert cli(*shlex.split(str(refusal.value).rpartition("assembly-lab")[2])).status == 0
    result = load_result(journal.folder)
    assert [result.episodes[index] for index in kept] == list(kept.values())
    assert outcomes(result.episodes) == outcomes(reference.episodes)
    assert_traces_fit_their_rows(result)


def test_an_existing_result_is_never_overwritten(cli, reference):
    before = {path: path.read_bytes() for path in reference.folder.iterdir()}

    for extra, message in (([], "never overwritten"), (["--resume"], "already complete")):
        done = cli(*EXPERT, "--output", reference.folder, *extra)
        assert done.status == 2
        assert message in done.err
    assert {path: path.read_bytes() for path in reference.folder.iterdir()} == before


def break_the_physics(env):
    broken = torch.full((1, 1), torch.nan)
    env.scene["lever"].write_joint_state_to_sim_index(position=broken, velocity=broken, env_ids=torch.tensor([0]))


@pytest.mark.parametrize("where", ["state", "action"])
def test_a_nan_is_one_failed_episode_and_its_env_recovers(evaluate_puck, reference, where):
    actions = iter([torch.tensor([[1.0], [1.0]]), torch.tensor([[torch.nan if where == "action" else 1.0], [1.0]])])
    observers = [AtStep(1, break_the_physics)] if where == "state" else []
    result = evaluate_puck(lambda _: next(actions, torch.ones(2, 1)), episodes=8, num_envs=2, observers=observers)

    assert reference.episodes[0]["success"]
    assert [result.episodes[0][key] for key in ("outcome", "success", "terminated")] == ["invalid_state", 0, 1]
    assert outcomes(result.episodes[1:]) == outcomes(reference.episodes[1:8])
    assert "nan" not in (result.folder / "episodes.csv").read_text().lower()


def test_a_policy_with_the_wrong_shape_is_refused_and_leaves_no_folder(evaluate_puck, tmp_path):
    with pytest.raises(InputError, match=r"shape \(2,\).*\(2, 1\)"):
        evaluate_puck(lambda _: torch.ones(2), episodes=2, output=tmp_path / "result")

    assert not (tmp_path / "result").exists()


def print_from_c(line):
    ctypes.CDLL(None).puts(line.encode())


def test_a_reported_overflow_invalidates_the_run(cli, evaluate_puck, tmp_path):
    """PhysX's buffers are fixed only on a GPU, so here its message arrives without its cause."""
    report = AtStep(5, lambda env: print_from_c("Patch buffer overflow detected, please increase its size"))
    with pytest.raises(InputError, match="Patch buffer overflow"):
        evaluate_puck(episodes=8, num_envs=2, output=tmp_path / "result", observers=[report])

    assert not (tmp_path / "result/summary.json").exists()
    assert "cannot be resumed" in cli("evaluate", "--resume", "result").err


@pytest.mark.parametrize(
    "line",
    [
        "nefc overflow - please increase njmax to 16",
        "Dropping contacts in solver because we exceeded limit of 32 friction patches.",
        "Dropping contacts in sphere vs mesh: exceeded limit of 256",
        "ran out of buffer space for narrow phase. Either accept dropped contacts or increase buffer size",
        "more than 16K of friction data for a single contact pair in constraint prep. Either accept dropped contacts",
        "Warning: Contact buffer overflowed 12 > 8.",
        "Number of Newton contacts (9) exceeded MJWarp limit (8). Increase nconmax.",
        "increase PxGpuDynamicsMemoryConfig::foundLostPairsCapacity, otherwise, the simulation will miss interactions",
    ],
)
def test_each_engine_s_overflow_is_recognised(tmp_path, line):
    log = SimulatorLog(tmp_path / "log")
    with log.capture():
        print_from_c("RuntimeWarning: overflow encountered in exp")
        log.check()
        print_from_c(line)
        with pytest.raises(BufferOverflow):
            log.check()


@pytest.mark.newton
def test_a_real_overflow_in_newton_invalidates_the_run(tmp_path):
    words = [*EXPERT, "--episodes", "2", "--output", tmp_path, "physics=newton_mjwarp"]
    command = [sys.executable, "-m", "assembly_lab.cli", *words, "env.sim.physics.solver_cfg.njmax=4"]
    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 2
    assert "increase njmax" in done.stderr
    assert not (tmp_path / "summary.json").exists()


def test_two_processes_share_the_episodes_and_write_one_result(tmp_path, reference):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    words = [*EXPERT, "--episodes", "23", "--num_envs", "4", "--json"]
    command = [*torchrun, "--nproc_per_node=2", "-m", "assembly_lab.cli", *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    (folder,) = tmp_path.glob("results/Puck/*")
    result = load_result(folder)
    assert json.loads(done.stdout)["successes"] == reference.summary["successes"]
    assert "12 episodes in 4 envs" in done.stderr
    assert result.manifest["processes"] == 2
    assert outcomes(result.episodes) == outcomes(reference.episodes)
    assert_traces_fit_their_rows(result)
    assert (folder / "report.html").is_file()


def test_the_gate_judges_the_interval_s_lower_bound(cli, tmp_path):
    (tmp_path / "near.yaml").write_text("episodes: 8\nstarts: {distance_m: [0.05, 0.1]}")

    # Eight of eight has a lower bound of 63%.
    assert cli(*EXPERT, "--protocol", "near.yaml", "--min_success", "60%").status == 0
    failed = cli(*EXPERT, "--protocol", "near.yaml", "--min_success", "0.9")
    assert failed.status == 1
    assert "8/8 = 100.0%" in failed.out
    assert "No policy could pass with 8 episodes" in failed.out
