"""Reading a study file, and the folders that its jobs get."""

from pathlib import Path

import pytest
import yaml

from assembly_lab.config.overrides import parse_overrides
from assembly_lab.study.file import Study, find_study, load_study, shipped_studies
from assembly_lab.study.plan import check, plan

STUDY = {
    "task": "AssemblyLab-Seat-Gear-Franka",
    "seeds": [1, 2],
    "num_envs": 4,
    "max_iterations": 2,
    "variants": {"a": [], "b": ["presets=sparse", "agent.algorithm.gamma=0.9"]},
}


def jobs(**changes):
    return {job.label: job for job in plan(Study.model_validate(STUDY | changes), Path())}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"seed": [1]}, "Did you mean seeds?"),
        ({"seeds": [1, 1]}, "write each seed once"),
        ({"num_envs": 0}, "num_envs is 0"),
        ({"variants": {}}, "variants is {}"),
        ({"variants": {"a": {"overides": []}}}, "Did you mean overrides?"),
        ({"variants": {"a": ["--video"]}}, "is not an override"),
        ({"variants": {"a": ["agent.seed=3"]}}, "Use `seeds`"),
        ({"variants": {"a": ["env.rewards.seat.func=module:name"]}}, "names code or a file"),
        ({"variants": {"a": {"checkpoint": "gone.pt"}}}, "There is no checkpoint"),
        ({"baselines": ["best"]}, "'zero', 'random', 'expert' or 'baseline'"),
        ({"baselines": {"c": {"policy": "zero", "variant": "z"}}}, "unknown variant 'z'"),
        ({"baselines": {"a": "zero"}}, "both a variant and a baseline"),
        ({"protocol": "nominl"}, "Did you mean nominal?"),
        ({"launcher": "slurm"}, "Hydra has no launcher 'slurm'"),
        ({"launcher": {"name": "joblib", "n_job": 2}}, "n_job"),
        ({"launcher": {"name": "joblib", "_target_": "module.Name"}}, "neither _target_"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(study, tmp_path, changes, cause):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(STUDY | changes))
    status, text = study("mine.yaml")

    assert (status, (tmp_path / "out/runs").exists()) == (2, False)
    assert cause in text


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "task is missing"), ("- a", "no `key: value`"), ("a: [", "as YAML"), ("a: 1\na: 2", "duplicate key")],
)
def test_a_file_that_is_no_study_is_refused(study, tmp_path, content, cause):
    (tmp_path / "mine.yaml").write_text(content)
    status, text = study("mine.yaml")

    assert status == 2
    assert cause in text


def test_an_unknown_name_gets_the_shipped_ones(study):
    assert "Did you mean gear_rewards?" in study("gear_reward")[1]
    assert "has not been started" in study("gear_rewards", "--table_only")[1]


def test_jobs_go_seed_by_seed():
    assert list(jobs(baselines=["zero"])) == ["a, seed 1", "b, seed 1", "a, seed 2", "b, seed 2", "zero"]


def test_a_run_is_known_by_its_definition_and_not_by_its_name():
    before = jobs()["b, seed 2"]
    renamed = jobs(seeds=[2, 3], variants={"../${x},y": "agent.algorithm.gamma=0.9 presets=sparse"})[
        "../${x},y, seed 2"
    ]

    assert (renamed.run, renamed.test) == (before.run, before.test)
    for change in ({"num_envs": 8}, {"max_iterations": 3}, {"overrides": ["agent.algorithm.lam=0.5"]}):
        assert jobs(**change)["b, seed 2"].run != before.run
    for change in ({"episodes": 8}, {"protocol": "robust"}, {"success_term": "other"}):
        after = jobs(**change)["b, seed 2"]
        assert (after.run, after.test == before.test) == (before.run, False)


def test_only_what_describes_the_policy_goes_from_a_variant_to_the_test():
    policy = ["presets=sparse", "env.rewards.success.weight=3", "env.scene.part_contact.update_period=0.1"]
    training = ["env.curriculum.difficulty=null", "agent.algorithm.gamma=0.9", "env.episode_length_s=3"]
    shared = ["env.parts.clearance_m=0.001", "agent.algorithm.lam=0.5"]
    job = jobs(variants={"a": training + policy}, overrides=shared)["a, seed 1"]

    assert check(job) == [shared[0], *policy]


def test_a_variant_s_parts_and_time_step_stay_out_of_the_test_and_its_control_rate_goes_in():
    own = ["presets=tight,hybrid,anneal", "physics=newton_mjwarp", f"env.sim.dt={1 / 240}", "env.decimation=8"]
    job = jobs(task="AssemblyLab-Place-Vial-SO101", variants={"a": own})["a, seed 1"]

    assert parse_overrides(check(job)) == {"presets": "hybrid", "env.decimation": 4, "env.sim.dt": 1 / 120}


def test_a_student_s_pretrained_checkpoint_is_its_teacher_s():
    variant = {"task": "AssemblyLab-Place-Vial-SO101-Camera", "checkpoint": "pretrained"}

    assert Path(jobs(variants={"a": variant})["a, seed 1"].training.checkpoint).parent.name == "vial"


@pytest.mark.parametrize("name", shipped_studies())
def test_every_job_of_a_shipped_study_can_run(name):
    path = find_study(name)
    distinct = {job.name: job for job in plan(load_study(path), path.parent)}

    assert len({tuple(check(job)) for job in distinct.values()}) >= min(3, len(distinct))
