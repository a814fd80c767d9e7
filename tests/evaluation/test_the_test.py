"""The test is the one that it claims to be."""

import html
import json
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from assembly_lab.config.overrides import find_task
from assembly_lab.errors import InputError
from assembly_lab.evaluation import Protocol
from assembly_lab.evaluation.standard import describe_test
from assembly_lab.runtime.curriculum import skip_to_end
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import DEFAULT_TASK, prepare

PUCK = ["evaluate", "--task", "Puck", "--episodes", 4, "--device", "cpu"]


def test_a_changed_test_says_how_in_the_table_the_page_and_the_json(cli, tmp_path, reference):
    words = [*PUCK, "--policy", "expert", "env.terminations.success.params.tolerance_m=0.01"]
    table, data = cli(*words, "--output", "a").out, json.loads(cli(*words, "--json").out)
    change = "env.terminations.success.params.tolerance_m is 0.01 (standard: 0)"

    assert data["test"] == {"standard": False, "differences": [change], "wider_in_training": []}
    assert "Not the standard test" in table
    assert (
        change in html.unescape((tmp_path / "a/report.html").read_text()).partition('<header id="verdict">')[2][:3000]
    )
    assert reference.summary["test"] == {"standard": True, "differences": [], "wider_in_training": []}


def test_training_that_was_wider_than_the_test_is_said(trained_run):
    def wider(starts):
        return describe_test(prepare(Request(checkpoint=trained_run, protocol=Protocol(starts=starts))))

    assert wider({})["wider_in_training"] == []
    assert wider({"distance_m": 0.65})["wider_in_training"] == ["distance_m is 0.6 to 0.7 (in the test: 0.65)"]


def test_ranges_that_a_curriculum_widened_in_training_are_said():
    found = describe_test(prepare(Request(f"{DEFAULT_TASK}-Force")))

    assert found["standard"]
    assert "pose_error_x_m is -0.005 to 0.005 (in the test: -0.0025 to 0.0025)" in found["wider_in_training"]


@pytest.mark.parametrize("protocol", ["quick", Protocol()])
def test_the_shipped_policy_takes_the_standard_test(protocol):
    found = describe_test(prepare(Request(DEFAULT_TASK, protocol=protocol)))

    assert (found["standard"], found["differences"]) == (True, [])
    assert "friction is 0.3 to 1 (in the test: 0.4 to 0.8)" in found["wider_in_training"]


def test_noise_that_a_student_cannot_see_is_not_claimed():
    found = describe_test(prepare(Request("AssemblyLab-Place-Vial-SO101-Camera", protocol="robust")))

    assert any("does not read to_grip" in line for line in found["differences"])


@pytest.fixture(scope="module")
def derived():
    from isaaclab.utils import configclass
    from isaaclab_tasks.utils.parse_cfg import load_cfg_from_registry

    stock = gym.spec(find_task(DEFAULT_TASK))

    @configclass
    class HigherCfg(type(load_cfg_from_registry(DEFAULT_TASK, "env_cfg_entry_point"))):
        def __post_init__(self):
            super().__post_init__()
            self.events.start.params["starts"]["height_m"] = (0.05, 0.055)

    gym.register("Higher-Gear", stock.entry_point, kwargs={**stock.kwargs, "env_cfg_entry_point": HigherCfg})
    yield "Higher-Gear"
    del gym.registry["Higher-Gear"]


def protocol_of(task, name, *overrides):
    return prepare(Request(task, "zero", protocol=name, overrides=overrides)).protocol


def test_robust_applies_in_full_to_a_derived_task_and_nominal_keeps_its_own_choices(derived):
    assert protocol_of(derived, "robust") == protocol_of(DEFAULT_TASK, "robust")
    assert protocol_of(derived, "nominal").starts == protocol_of(DEFAULT_TASK, "nominal").starts | {
        "height_m": (0.05, 0.055)
    }


def test_the_shipped_masses_follow_the_parts_and_a_written_one_does_not(tmp_path):
    (tmp_path / "mine.yaml").write_text("defaults: [robust]\nrandomisation: {mass_kg: 0.5}")
    larger = prepare(Request(DEFAULT_TASK, "zero", protocol="robust", overrides=["env.parts.teeth=30"]))
    ratio = larger.env_cfg.parts.mass_kg / type(larger.env_cfg.parts)().mass_kg

    assert ratio > 2
    assert larger.protocol.randomisation["mass_kg"] == pytest.approx((0.12 * ratio, 0.35 * ratio))
    assert protocol_of(DEFAULT_TASK, tmp_path / "mine.yaml", "env.parts.teeth=30").randomisation["mass_kg"] == (
        0.5,
        0.5,
    )


def test_a_protocol_that_would_apply_in_part_is_refused_and_its_remedy_works(tmp_path):
    with pytest.raises(InputError, match=r"only a part of it would apply.*defaults: \[robust\].*`Puck: \{\}`"):
        protocol_of("Puck", "robust")
    (tmp_path / "mine.yaml").write_text("defaults: [robust]\ntasks:\n  Puck: {}")

    assert protocol_of("Puck", tmp_path / "mine.yaml").action_delay_steps == (0, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"tasks: {{{DEFAULT_TASK}: {{}}, {DEFAULT_TASK}-camera: {{}}}}", f"Did you mean {DEFAULT_TASK}-Camera"),
        ("randomisation: {mass_kg: -0.2}", "mass_kg cannot be -0.2"),
        ("randomisation: {friction: [-0.5, 1]}", "friction cannot be -0.5"),
        ("starts: {height_m: 1e40}", "height_m cannot be 1e"),
        ("episodes: 2\nsweep: {mass_kg: [0.1, 0]}", "mass_kg cannot be 0"),
    ],
)
def test_a_mistyped_section_or_an_impossible_value_is_refused(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        protocol_of(DEFAULT_TASK, tmp_path / "mine.yaml")


def test_a_curriculum_is_scored_where_it_ends(evaluate_puck, reference):
    result = evaluate_puck(task="Puck-Tightening", episodes=23, num_envs=23)

    assert [row["steps"] for row in result.episodes] == [row["steps"] for row in reference.episodes]
    assert result.manifest["success_criterion"]["params"] == {"tolerance_m": 0.0}


def test_a_curriculum_with_no_known_end_is_refused_and_its_remedy_works(evaluate_puck, reference):
    options = {"task": "Puck-Tightening", "episodes": 8, "num_envs": 8}
    with pytest.raises(InputError, match=r"tighten does not follow the training clock.*env\.curriculum\.tighten=null"):
        evaluate_puck(overrides=["env.curriculum.tighten.params.by=success"], **options)
    remedy = ["env.terminations.success.params.tolerance_m=0.0", "env.curriculum.tighten=null"]

    steps = [row["steps"] for row in evaluate_puck(overrides=remedy, **options).episodes]
    assert steps == [row["steps"] for row in reference.episodes[:8]]


def test_isaac_labs_nist_task_is_not_scored_in_zero_gravity():
    from isaaclab_tasks.utils import resolve_task_config

    find_task(DEFAULT_TASK)
    task = next(name for name, spec in gym.registry.items() if ".nist." in str(spec.kwargs.get("env_cfg_entry_point")))
    config = resolve_task_config(task, None, overrides=[])[0]
    gravity = config.events.variable_gravity.params
    assert gravity["gravity_distribution_params"][0][2] == 0
    skip_to_end(config, ())

    assert [bound[2] for bound in gravity["gravity_distribution_params"]] == [-9.81, -9.81]
    assert config.curriculum is None


def test_isaac_labs_lift_tasks_do_not_choose_their_starts_by_how_the_policy_fares():
    from isaaclab_tasks.utils import resolve_task_config

    config = resolve_task_config(find_task("Isaac-Lift-Franka"), None, overrides=[])[0]
    assert config.events.conditional_reset.params["success_monitor"]
    skip_to_end(config, ())

    assert config.events.conditional_reset.params["success_monitor"] is None


def test_the_time_limit_does_not_outrank_success_for_lack_of_its_flag(evaluate_puck, reference):
    result = evaluate_puck(task="Puck-Unflagged", episodes=23, num_envs=23)
    flags = [[(row["success"], row["truncated"]) for row in each.episodes] for each in (result, reference)]

    assert flags[0] == flags[1]
    assert result.summary["success_at_start"] == 0


def test_success_that_nobody_earned_passes_no_gate_unless_the_job_is_to_last(cli, tmp_path):
    still = [*PUCK, "--policy", "zero", "--min_success", 0.3]
    at_goal = [*still, "env.terminations.success.params.tolerance_m=2.0"]
    disguised = [*still, "--task", "Puck-Unflagged", "--success_term", "time_out"]
    (tmp_path / "lasting.yaml").write_text("survival: true")

    for words, cause in ((at_goal, "from 100% of the starts"), (disguised, "from 100% of the starts")):
        done = cli(*words)
        assert (done.status, cause in done.err) == (2, True)
    assert "only says that the time ran out" in cli(*still, "--success_term", "time_out").err
    assert cli(*still, "--success_term", "time_out", "--protocol", "lasting.yaml").status == 0


def test_an_edit_to_the_users_code_stops_a_resume_and_a_comparison(cli, tmp_path, reference):
    from test_fair_sample import Interrupt

    from assembly_lab.evaluation import evaluate

    with pytest.raises(KeyboardInterrupt):
        evaluate("Puck", "expert", episodes=8, device="cpu", output="half done", observers=[Interrupt(after=1)])
    shutil.copytree(Path(__file__).with_name("site") / "puck_tasks", tmp_path / "puck_tasks")
    terms = tmp_path / "puck_tasks/terms.py"
    terms.write_text(terms.read_text().replace("<= tolerance_m", "<= tolerance_m + 0.3"))
    script = """
import shlex
from assembly_lab.cli import main
from assembly_lab.errors import InputError
from assembly_lab.evaluation import evaluate
try:
    evaluate(output="half done", resume=True, device="cpu")
except InputError as error:
    open("refusal.txt", "w").write(str(error))
    raise SystemExit(main([*shlex.split(str(error).rpartition("assembly-lab")[2]), "--output", "edited"]))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "the code of env.terminations.success.func" in (tmp_path / "refusal.txt").read_text()
    compared = cli("compare", reference.folder, "edited")
    assert (compared.status, "the code of env.terminations.success.func" in compared.err) == (2, True)
