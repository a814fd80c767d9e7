"""Mistakes in a command get exit status 2 and their cause, before any simulator starts."""

import json
import subprocess
import sys

import pytest

PUCK = "--task Puck --policy zero"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--task Pukc --policy zero", "Did you mean Puck?"),
        ("--task no_such_module:Puck", "Cannot import no_such_module"),
        ("--task Puck", "has no pretrained policy"),
        ("--task Puck-Foreign --policy expert", "offers no scripted expert"),
        ("--task Puck-Foreign --policy zero", "Its termination terms are fled, arrived"),
        (f"{PUCK} --force_sensor touch", "Choose from: part_contact, floor, puck, lever."),
        (f"{PUCK} --checkpoint pretrained", "not allowed with"),
        (f"{PUCK} --protocol nominl", "Did you mean nominal?"),
        (f"{PUCK} --protocol gone.json", "Cannot read gone.json"),
        (f"{PUCK} --episodes 0", "episodes is 0"),
        (f"{PUCK} --episodes 1000000000000", "less than or equal to 100000"),
        (f"{PUCK} --seed -1", "seed is -1"),
        (f"{PUCK} --num_envs 0", "num_envs is 0"),
        (f"{PUCK} --num_envs 1000000", "num_envs is 1000000"),
        (f"{PUCK} --device cuda:99", "no device 'cuda:99'"),
        (f"{PUCK} --min_success 95", "Write 0.95 or 95%"),
        (f"{PUCK} --resume", "Name the folder"),
        (f"{PUCK} --resume nowhere", "holds no unfinished result"),
        (f"{PUCK} env.rewards.time.wieght=1", "Did you mean weight?"),
        (f"{PUCK} env.reward.time.weight=1", "Did you mean rewards?"),
        (f"{PUCK} env.terminations.success.params.tolerance=1", "Did you mean tolerance_m?"),
        (f"{PUCK} agent.algorithm.gama=0.9", "Did you mean gamma?"),
        (f"{PUCK} rewards.time.weight=1", "is not an override"),
        (f"{PUCK} env.rewards.time.weight=heavy", "needs a number"),
        (f"{PUCK} env.rewards.time.weight=0,5", "needs a number"),
        (f"{PUCK} env.rewards.time=3", "needs null"),
        (f"{PUCK} env.decimation=2.5", "needs a whole number"),
        (f"{PUCK} env.decimation=0", "at least 1"),
        (f"{PUCK} env.episode_length_s=1e9", "episode_limit_s is"),
        (f"{PUCK} env.seed=3", "Use --seed"),
        (f"{PUCK} physics=bullet", "Unknown preset(s): bullet"),
    ],
)
def test_a_mistake_is_named(cli, tmp_path, words, message):
    done = cli("evaluate", *words.split())

    assert done.status == 2
    assert message in done.err
    assert done.out == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("starts: {distanse_m: [0, 1]}", "Did you mean distance_m?"),
        ("episodes: 1:30", "episodes is '1:30'"),
        ("seed: !!int abc", "not a valid int"),
        ("observation_noise: {to_gaol: 0.1}", "Did you mean to_goal?"),
        ("tasks: {Pukc: {episodes: 3}}", "It has sections for Pukc"),
    ],
)
def test_a_protocol_that_does_not_fit_the_task_is_refused(cli, tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    done = cli("evaluate", *PUCK.split(), "--protocol", "mine.yaml")

    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize("field", ["env", "software", "policy", "starts", "sensors"])
def test_a_damaged_manifest_is_not_repeated(cli, tmp_path, reference, field):
    (tmp_path / "manifest.json").write_text(json.dumps({**reference.manifest, field: None}))
    done = cli("evaluate", "--protocol", "manifest.json")

    assert done.status == 2
    assert "manifest.json" in done.err
    assert field in done.err


def test_a_manifest_cannot_choose_code(cli, tmp_path, reference):
    manifest = {**reference.manifest, "overrides": ["env.rewards.time.func=os:mkdir"]}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    done = cli("evaluate", "--protocol", "manifest.json")

    assert done.status == 2
    assert "name code or files" in done.err


def test_help_and_compare_load_neither_torch_nor_a_simulator(reference):
    program = f"""
import contextlib, sys
from assembly_lab.cli import main
with contextlib.suppress(SystemExit):
    main(["evaluate", "--help"])
assert main(["compare", {str(reference.folder)!r}, {str(reference.folder)!r}]) == 0
assert not {{"torch", "isaaclab", "warp"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "--min_success" in done.stdout


def test_a_task_without_rewards_or_endings_is_refused(cli, monkeypatch):
    import gymnasium as gym
    from isaaclab.envs import ManagerBasedEnvCfg

    spec = gym.envs.registration.EnvSpec(
        "Bare", "isaaclab.envs:ManagerBasedEnv", kwargs={"env_cfg_entry_point": ManagerBasedEnvCfg}
    )
    monkeypatch.setitem(gym.registry, "Bare", spec)

    done = cli("evaluate", "--task", "Bare", "--policy", "zero")

    assert (done.status, "has no rewards or endings" in done.err) == (2, True), done.err
