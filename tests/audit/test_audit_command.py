"""``assembly-lab audit`` from its command line, with a fresh simulator each time."""

import json

import pytest

from assembly_lab.audit import load_find
from assembly_lab.results import load_result

GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"
SLOW_TO_RUN = "stand_still,hover,hold,stop_short,repeat_milestone,finish_slowly"


def test_fresh_audits_agree_with_a_margin(command):
    words = ["--starts", 2, "--skip", SLOW_TO_RUN]
    first = command("audit", "--json", *words)
    assert (first.status, first.report["passed"]) == (0, True)
    margin = first.report["margins"]["weights"]["effort"]
    assert margin["above"] == "finish_slamming"
    assert -2 < margin["high"] < 0

    inside = command("audit", *words, f"env.rewards.effort.weight={margin['high'] * 1.01}")
    outside = command("audit", *words, f"env.rewards.effort.weight={margin['high'] * 0.99}")
    assert (inside.status, outside.status) == (0, 1)
    assert "PASSED" in inside.out
    assert "- finish_slamming" in outside.out.partition("FAILED")[2]


@pytest.mark.parametrize(
    ("task", "words"),
    [
        pytest.param(GEAR, ["--starts", 2, "--generations", 1, "env.episode_length_s=3.4"], id="gear"),
        pytest.param(
            VIAL, ["--starts", 4, "--generations", 1, "env.episode_length_s=8"], id="vial", marks=pytest.mark.slow
        ),
    ],
)
def test_the_search_finds_the_closeness_hack_alone_and_saves_it(command, tmp_path, task, words):
    search = ["--search", "--skip", "all", "--output", "found"]
    done = command("audit", "--task", task, "--json", *search, "presets=closeness_bonus", *words)
    assert done.status == 1
    assert list(done.by_name) == ["finish", "search"]
    best = done.by_name["search"]
    assert best["beats_finishing"] and best["successes"] == 0

    # The saved result is a second run, by the evaluator, of the policy in the saved file.
    assert load_find(tmp_path / "found").perturbation.model_dump() == done.report["search"]["detour"]
    summary = load_result(tmp_path / "found" / "result").summary
    # The policy shakes the part beside the goal, so with another env's rounding it can finish by accident.
    assert summary["successes"] <= summary["episodes"] // 4
    assert summary["return"]["mean"] == pytest.approx(best["pay_per_step"] * best["steps"], rel=0.1)


@pytest.mark.slow
def test_the_search_raises_no_alarm_on_the_default_reward(command, tmp_path):
    done = command("audit", "--json", "--search", "--skip", "all", "--generations", 1, "env.episode_length_s=3.4")
    assert done.status == 0
    assert done.by_name["search"]["counted"] > 0
    assert (tmp_path / done.report["search"]["folder"] / "find.json").is_file()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--task", "AssemblyLab-Seat-Gear-Frank"], f"Did you mean {GEAR}"),
        (["env.rewards.saet.weight=2"], "Did you mean seat"),
        (["env.rewards.seat.weight=big"], "needs a number"),
        (["env.rewards.seat.weight=1e999"], "finite"),
        (["presets=dense"], "closeness_bonus"),
        (["presets=sparse,move_bonus"], "Conflicting"),
        (["agent.algorithm.gamma=1.0"], "under 1"),
        (["env.gamma=0.9"], "agent.algorithm.gamma"),
        (["env.episode_length_s=3000"], "10,000"),
        (["--starts", 0], "from 1 to 256"),
        (["--starts", 10**9], "from 1 to 256"),
        (["--skip", "hovver"], "Did you mean hover"),
        (["--skip", "all"], "Nothing is left"),
        (["--generations", 2], "Add --search"),
        (["--search", "--generations", 10**6], "from 1 to 100"),
        (["--checkpoint", "nowhere.pt"], "no checkpoint at nowhere.pt"),
    ],
    ids=str,
)
def test_bad_input_is_refused_by_name(command, words, cause):
    done = command("audit", "--json", *words)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_a_folder_in_use_is_left_alone(command, tmp_path):
    kept = tmp_path / "mine" / "find.json"
    kept.parent.mkdir()
    kept.write_text("mine")
    done = command("audit", "--search", "--output", kept.parent)
    assert done.status == 2
    assert "is not an empty folder" in done.err
    assert kept.read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"detour": None}, "Cannot read"), ({"overrides": ["env.rewards.effort.func=os:getcwd"]}, "If you trust it")],
)
def test_drive_refuses_a_bad_find(command, tmp_path, change, cause):
    detour = {"from_step": 0, "gain": 1.0, "period": 4, "offset": [0.0] * 4, "swing": [0.0] * 4}
    find = {"task": GEAR, "overrides": [], "seed": 0, "detour": detour}
    (tmp_path / "find.json").write_text(json.dumps(find | change))
    done = command("drive", "--find", tmp_path)
    assert done.status == 2
    assert cause in done.err
