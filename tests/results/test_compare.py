"""``assembly-lab compare``."""

import dataclasses
import json

import numpy as np
import pytest
from scipy import stats

from assembly_lab.cli import main
from assembly_lab.results import load_result
from assembly_lab.results.comparison import compare


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main(["compare", *(getattr(word, "name", word) for word in words)])
        return status, "".join(capsys.readouterr())

    return run


def test_a_pair_gets_the_exact_test_and_the_episodes_that_flipped(write_result, run):
    baseline, candidate = write_result("a", "1" + "0" * 10 + "1" * 9), write_result("b", "0" + "1" * 19)
    status, text = run(baseline, candidate, "--json")
    answer = json.loads(text)

    assert (status, answer["paired"], answer["verdict"]) == (0, True, "better")
    assert answer["success_difference"] == pytest.approx(9 / 20)
    assert answer["p_value"] == pytest.approx(stats.binomtest(10, 11).pvalue)
    assert (answer["gained"], answer["lost"]) == (list(range(1, 11)), [0])
    assert answer["completion_time_s"]["mean"] == 0
    assert "a is worse than b." in run(candidate, baseline)[1]


def test_a_small_difference_cannot_be_told(write_result, run):
    baseline, candidate = write_result("a", "00" + "1" * 62), write_result("b", "1" * 64)
    needed = json.loads(run(baseline, candidate, "--json")[1])["episodes_needed"]

    assert needed > 64
    assert f"cannot tell; about {needed} episodes would" in run(baseline, candidate)[1]
    assert "cannot tell; the success rates are equal" in run(baseline, baseline)[1]


def test_a_shorter_result_is_paired_on_the_starts_that_both_ran(write_result, run):
    answer = json.loads(run(write_result("a", "0011"), write_result("b", "01110000"), "--json")[1])

    assert (answer["paired"], answer["success_difference"]) == (True, 0.25)


def test_other_seeds_are_compared_unpaired(write_result, run):
    answer = json.loads(run(write_result("a", "00001"), write_result("b", "111110", {"seed": 1}), "--json")[1])

    assert (answer["paired"], answer["gained"]) == (False, None)
    assert answer["p_value"] == pytest.approx(stats.fisher_exact([[1, 4], [5, 1]]).pvalue)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("success_criterion.params.height_m", 0.005),
        ("starts.height_m", [0.0, 0.5]),
        ("action_delay_steps", [0, 1]),
        ("episode_limit_s", 20.0),
        ("backend", "newton_mjwarp"),
        ("env.sim.dt", 0.02),
        ("env.parts.clearance_m", 0.002),
    ],
)
def test_other_conditions_are_refused_by_name(write_result, run, field, value):
    status, text = run(write_result("a", "01"), write_result("b", "11", {field: value}))

    assert status == 2
    assert f"{field}: " in text
    assert f"-> {value}" in text


def test_observations_are_listed_and_buffer_sizes_are_not(write_result, run):
    changes = {"env.observations.policy.tilt": None, "env.scene.num_envs": 9, "env.sim.physics": {"gpu_x": 2}}
    answer = json.loads(run(write_result("a", "010"), write_result("b", "110", changes), "--json")[1])

    assert [difference["field"] for difference in answer["differences"]] == ["env.observations.policy.tilt"]
    assert answer["returns"]["mean"] == pytest.approx(2.5 / 3)


def test_returns_under_different_rewards_are_never_shown(write_result, run):
    status, text = run(write_result("a", "010"), write_result("b", "110", {"env.rewards.seat.weight": 2.0}))

    assert status == 0
    assert "env.rewards.seat.weight: 1.0 -> 2.0" in text
    assert "Mean return" not in text
    assert "Return:" not in text


def test_markup_in_a_name_stays_text(write_result, run):
    _, text = run(write_result("[red]a", "01"), write_result("b", "11", {"policy.name": "[/b]:smile:"}))

    assert text.count("[red]a") == 2
    assert "[/b]:smile:" in text


@pytest.mark.parametrize(("candidates", "paired"), [(1, True), (3, True), (1, False)])
def test_equal_policies_rarely_raise_a_false_alarm(write_result, candidates, paired):
    template = load_result(write_result("a", "1" * 200, {"starts_controlled": paired}))
    rng = np.random.default_rng(0)

    def draw(chances):
        wins = (rng.random(200) < chances).tolist()
        rows = [{**row, "success": int(won)} for row, won in zip(template.episodes, wins, strict=True)]
        return dataclasses.replace(template, episodes=rows)

    alarms = []
    for _ in range(600):
        chances = rng.beta(2, 1, 200) if paired else 2 / 3  # Some starts are hard for every policy.
        comparisons = compare(draw(chances), [draw(chances) for _ in range(candidates)])
        alarms.append(any(comparison.verdict != "cannot tell" for comparison in comparisons))

    assert 0.01 < np.mean(alarms) < 0.06
