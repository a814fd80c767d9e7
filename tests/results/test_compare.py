"""``assembly-lab compare``."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from assembly_lab.cli import main
from assembly_lab.results import load_result, wording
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
    assert answer["completion_time_s"]["verdict"] == "same"
    assert "a is worse than b." in run(candidate, baseline)[1]


def test_a_small_difference_cannot_be_told(write_result, run):
    baseline, candidate = write_result("a", "00" + "1" * 62), write_result("b", "1" * 64)
    needed = json.loads(run(baseline, candidate, "--json")[1])["episodes_needed"]

    assert needed > 64
    assert f"cannot tell; about {needed} episodes would" in run(baseline, candidate)[1]
    assert "cannot tell; the success rates are equal" in run(baseline, baseline)[1]


def changed(result, name, **columns):
    """The result under another name, with something added to each episode's value in some columns."""
    added = {key: np.broadcast_to(values, len(result.episodes)) for key, values in columns.items()}
    rows = [row | {key: row[key] + float(added[key][i]) for key in added} for i, row in enumerate(result.episodes)]
    return dataclasses.replace(result, folder=Path(name), episodes=rows)


@pytest.mark.parametrize(
    ("episodes", "time", "force", "verdicts", "sentence"),
    [
        (16, -0.2, -3, ("faster", "gentler"), "b is faster and gentler than a, and succeeded as often."),
        (16, 0.2, -3, ("slower", "gentler"), "b is slower but gentler than a, and succeeded as often."),
        (16, 0, [0.1] * 15 + [90], ("same", "rougher"), "b is rougher than a, and succeeded as often."),
        (16, [0.5, -0.5] * 8, 1e-8, ("cannot tell", "same"), "b against a: cannot tell; the success rates are equal."),
        (3, -0.2, 0, ("cannot tell", "cannot tell"), "b against a: cannot tell; the success rates are equal."),
    ],
    ids=["both better", "a trade", "one start far worse than the rest", "noise and rounding", "too few"],
)
def test_time_and_force_get_verdicts_of_their_own(write_result, episodes, time, force, verdicts, sentence):
    a = changed(load_result(write_result("a", "1" * episodes)), "a")
    (found,) = compare(a, [changed(a, "b", duration_s=time, peak_force_n=force)])

    assert (found.completion_time_s.verdict, found.peak_force_n.verdict) == verdicts
    assert found.verdict == "cannot tell"
    assert wording.verdict(found) == sentence


def test_a_policy_that_is_gentle_because_it_fails_is_not_praised_for_it(write_result):
    a, b = (load_result(write_result(name, won * 16)) for name, won in ("a1", "b0"))
    (found,) = compare(changed(a, "a"), [changed(b, "b", peak_force_n=-5)])
    text = "\n".join(wording.details(found, adjusted=False))

    assert wording.verdict(found) == "b is worse than a. It succeeds less often, and is gentler."
    assert "Peak force: b is gentler, on 16 of the 16 starts. Mean 12.5 -> 7.5 N" in text
    assert "The forces include the failures" in text
    assert "times are not compared" in text


@pytest.mark.parametrize(("candidates", "paired"), [(1, True), (3, True), (1, False)])
def test_equal_policies_are_rarely_told_apart_by_time_or_force(write_result, candidates, paired):
    template = load_result(write_result("a", "1" * 32, {"starts_controlled": paired}))
    template = changed(template, "a", duration_s=-(np.arange(32) % 3), peak_force_n=-np.arange(32))
    rng = np.random.default_rng(0)

    def draw():
        return changed(template, "b", duration_s=rng.poisson(9, 32) / 15, peak_force_n=rng.lognormal(1, 1, 32))

    alarms = []
    for _ in range(600):
        found = compare(draw(), [draw() for _ in range(candidates)])
        verdicts = {change.verdict for c in found for change in (c.completion_time_s, c.peak_force_n)}
        alarms.append(bool(verdicts - {"same", "cannot tell"}))

    assert 0.01 < np.mean(alarms) < 0.07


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


NEWTON = {"backend": "newton_mjwarp", "env.sim.physics": {"num_substeps": 4, "solver_cfg": {"cone": "elliptic"}}}


def test_engines_are_compared_paired_once_they_are_named_as_the_subject(write_result, run):
    physx, newton = write_result("a", "0011"), write_result("b", "0111", NEWTON)
    status, refusal = run(physx, newton)
    answer = json.loads(run(physx, newton, "--vary", "physics", "--json")[1])

    assert (status, "--vary physics" in refusal) == (2, True)
    assert (answer["paired"], answer["gained"]) == (True, [1])
    assert [difference["field"] for difference in answer["differences"]] == [
        "backend",
        "env.sim.physics.num_substeps",
        "env.sim.physics.solver_cfg",
    ]


@pytest.mark.parametrize("field", ["env.sim.dt", "env.parts.clearance_m", "success_criterion.params.height_m"])
def test_varying_the_engine_excuses_nothing_else(write_result, run, field):
    status, text = run(write_result("a", "01"), write_result("b", "11", NEWTON | {field: 0.02}), "--vary", "physics")

    assert status == 2
    assert f"{field}: " in text
    assert "backend" not in text
    assert "--vary" not in text


def test_forces_that_engines_sample_differently_are_not_compared(write_result, run):
    physx = write_result("a", "011", {"force_sampling": "physics_tick"})
    newton = write_result("b", "111", NEWTON | {"force_sampling": "control_step"})

    assert json.loads(run(physx, newton, "--vary", "physics", "--json")[1])["peak_force_n"] is None


def camera_pair(write_result, event):
    state = {name: {"func": f"gear:{name}"} for name in ("offset", "tilt", "phase", "velocity", "force")}
    looks = {"appearance": {"func": event, "mode": "reset", "params": {"hue": [0, 1], "shift_m": [0, 0.01]}}}
    ppo = {"class_name": "OnPolicyRunner", "actor": {"dims": [8]}, "algorithm": dict.fromkeys("abcdef", 1)}
    teacher = {"env.observations.policy": state, "env.events": {}, "policy.agent": ppo}
    student = {
        "task": "Task-Camera",
        "sensors": ["part_contact", "wrist_camera"],
        "env.scene.wrist_camera": {"width": 64, "height": 48},
        "env.observations": {"policy": {"joints": {"func": "arm:joints"}}, "camera": {"rgb": {}}, "teacher": state},
        "env.events": looks,
        "policy.agent": {"class_name": "DistillationRunner", "student": {"dims": [8]}, "algorithm": {"loss": "mse"}},
    }
    return write_result("a", "0111", teacher), write_result("b", "0011", student)


def test_a_camera_student_is_paired_with_its_teacher_and_the_listing_is_short(write_result, run):
    status, text = run(*camera_pair(write_result, "assembly_lab.mdp.camera:randomise_appearance"))
    listed = text.partition("What differs (a -> b):")[2].partition("Report:")[0]

    assert (status, "paired on the 4 starts" in text) == (0, True)
    assert [line.strip() for line in listed.strip().splitlines()] == [
        "task: Task -> Task-Camera",
        "env.scene.wrist_camera: added",
        "env.observations.policy: removed offset, tilt, phase, velocity, force; added joints",
        "env.observations.camera: added",
        "env.observations.teacher: added",
        "env.events.appearance: added",
        "agent: changed class_name, algorithm; removed actor; added student",
    ]


def test_an_event_is_not_excused_by_its_name(write_result, run):
    status, text = run(*camera_pair(write_result, "their_task.events:shove_the_part"))

    assert status == 2
    assert "env.events.appearance: added" in text


def test_returns_under_different_rewards_are_never_shown(write_result, run):
    status, text = run(write_result("a", "010"), write_result("b", "110", {"env.rewards.seat.weight": 2.0}))

    assert status == 0
    assert "env.rewards.seat.weight: 1.0 -> 2.0" in text
    assert "Mean return" not in text
    assert "Return:" not in text


def test_markup_in_a_name_stays_text(write_result, run):
    _, text = run(write_result("[red]a", "01"), write_result("b", "11", {"policy.name": "[/b]:smile:"}))

    assert "b against [red]a: cannot tell" in text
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


@pytest.mark.parametrize(
    ("field", "status"),
    [("env.terminations.success.func", 2), ("env.class_type", 2), ("env.rewards.seat.func", 0), ("offer", 0)],
)
def test_an_edit_to_the_task_s_code_is_refused_or_listed_by_its_role(write_result, run, field, status):
    before, after = (write_result(name, "011", {"task_code": {field: name}}) for name in "ab")
    found, text = run(before, after)

    assert (found, f"the code of {field}: a -> b" in text) == (status, True)
    assert ("Return:" in text) == (field == "offer")


def test_the_advice_for_a_camera_student_puts_its_teacher_on_the_student_s_task(write_result, run):
    teacher, student = camera_pair(write_result, "their_task.events:shove_the_part")
    for result, group in ((teacher, {}), (student, {"camera": {"rgb": {"func": "arm:image"}}})):
        manifest = json.loads((result / "manifest.json").read_text())
        manifest["env"]["observations"] = {"policy": {"offset": {"func": "gear:offset"}}, **group}
        manifest["policy"] |= {"kind": "checkpoint", "checkpoint": "x y.pt", "checkpoint_from_result": "../x y.pt"}
        (result / "manifest.json").write_text(json.dumps(manifest))

    assert "assembly-lab evaluate --protocol b/manifest.json --checkpoint 'x y.pt'" in run(teacher, student)[1]
