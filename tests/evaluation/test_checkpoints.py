"""A run of ``isaaclab train`` is evaluated as it was trained, and judged by the standard test."""

import dataclasses
import hashlib
import json
import os
import shutil
import statistics

import pytest
import torch

from assembly_lab.evaluation import Observer, Protocol
from assembly_lab.results import load_result
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import prepare


class Actions(Observer):
    def __init__(self):
        self.seen, self.sent, self.first = [], [], {}

    def stepped(self, step, rows):
        self.seen.append(step.observations["policy"])
        self.sent.append(step.actions)
        starting = (step.steps == 1) & (step.episodes >= 0)
        self.first |= zip(step.episodes[starting].tolist(), step.actions[starting, 0].tolist(), strict=True)


def actor_by_hand(checkpoint, observations):
    weights = torch.load(checkpoint, weights_only=True)["actor_state_dict"]
    values = (observations - weights["obs_normalizer._mean"]) / (weights["obs_normalizer._std"] + 0.01)
    for layer in (0, 2, 4):
        values = values @ weights[f"mlp.{layer}.weight"].T + weights[f"mlp.{layer}.bias"]
        values = torch.nn.functional.elu(values) if layer < 4 else values
    return values.clamp(-0.75, 0.75)


@pytest.fixture
def run(trained_run, tmp_path):
    return shutil.copytree(trained_run, tmp_path / "run")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_run_s_own_settings_act_and_the_standard_test_judges(evaluate_puck, trained_run, reference):
    watch = Actions()
    result = evaluate_puck(None, task=None, checkpoint=trained_run, episodes=6, num_envs=6, observers=[watch])
    manifest, checkpoint = result.manifest, trained_run / "model_1.pt"

    # Every step agrees with the file, so neither the weights nor the normaliser moved.
    torch.testing.assert_close(torch.cat(watch.sent), actor_by_hand(checkpoint, torch.cat(watch.seen)))
    distances = [row["distance_m"] for row in result.episodes]
    assert watch.seen[0][:, 0].tolist() == pytest.approx([3 * distance for distance in distances], abs=1e-4)
    assert manifest["env"]["actions"]["slide"]["scale"] == 2.0
    assert (manifest["env"]["gamma"], manifest["env"]["rewards"]["arrival"]["weight"]) == (0.9, 7.0)
    assert manifest["policy"]["sha256"] == hashlib.sha256(checkpoint.read_bytes()).hexdigest()

    assert distances == [row["distance_m"] for row in reference.episodes[:6]]
    assert (manifest["success_criterion"]["params"], manifest["episode_limit_s"]) == ({"tolerance_m": 0.0}, 0.8)


def test_sampled_actions_have_the_policy_s_spread_and_belong_to_the_episode(evaluate_puck, trained_run):
    protocol = Protocol(episodes=40, action_mode="sampled", episode_limit_s=0.08, starts={"distance_m": (0.6, 0.6)})
    few, many = Actions(), Actions()
    for watch, num_envs in ((few, 7), (many, 12)):
        options = {"num_envs": num_envs, "observers": [watch], "overrides": ["agent.clip_actions=9"]}
        evaluate_puck(None, checkpoint=trained_run, protocol=protocol, **options)

    assert few.first == pytest.approx(many.first, abs=1e-4)
    assert statistics.stdev(few.first.values()) == pytest.approx(0.4, rel=0.3)


def test_a_repeat_finds_the_checkpoint_and_refuses_one_that_changed(cli, run, reference, monkeypatch):
    assert cli("evaluate", "--checkpoint", run, "--episodes", 3, "--device", "cpu", "--output", "first").status == 0
    answer = json.loads(cli("compare", reference.folder, "first", "--json").out)
    assert answer["paired"]
    assert answer["returns"] is None
    assert {"field": "env.actions.slide.scale", "baseline": 1.0, "candidate": 2.0} in answer["differences"]

    shutil.copy(run / "model_0.pt", run / "model_1.pt")
    monkeypatch.chdir(run)
    assert "SHA-256 is not the manifest's" in cli("evaluate", "--protocol", "../first").err


def test_the_default_policy_is_the_task_s_pretrained_one(cli, trained_run, monkeypatch):
    from puck_tasks import terms

    monkeypatch.setattr(terms, "OFFER", dataclasses.replace(terms.OFFER, pretrained=trained_run))
    assert cli("evaluate", "--task", "Puck", "--episodes", 2, "--device", "cpu", "--output", "first").status == 0

    policy = load_result("first").manifest["policy"]
    assert policy["checkpoint"] == "pretrained"
    assert policy["sha256"] == hashlib.sha256((trained_run / "model_1.pt").read_bytes()).hexdigest()


def test_an_override_beats_the_run_and_is_noted(trained_run):
    setup = prepare(Request(checkpoint=trained_run, overrides=["env.actions.slide.scale=0.5"]))

    assert setup.env_cfg.actions.slide.scale == 0.5
    assert "Using env.actions.slide.scale=0.5, but the run was trained with 2.0." in setup.notes


class RunsCode:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


DAMAGE = {
    "is truncated": lambda run: (run / "model_1.pt").write_bytes((run / "model_1.pt").read_bytes()[:900]),
    "is not a checkpoint of rsl_rl": lambda run: torch.save({"weight": torch.ones(2)}, run / "model_1.pt"),
    "holds more than tensors": lambda run: torch.save({"actor_state_dict": RunsCode(run / "ran")}, run / "model_1.pt"),
    "holds no model_<n>.pt": lambda run: [path.unlink() for path in run.glob("*.pt")],
    "There is no checkpoint": shutil.rmtree,
    "env.yaml is missing": lambda run: (run / "params/env.yaml").unlink(),
    "trained with rl_games": lambda run: edit(run / "run.json", '"rsl_rl"', '"rl_games"'),
    "No installed task is called 'Gone'": lambda run: edit(run / "run.json", '"Puck"', '"no_such_module:Gone"'),
    "may only name MLPModel": lambda run: edit(run / "params/agent.yaml", "MLPModel", "os:mkdir"),
    "to_goal.func: the run has os:mkdir": lambda run: edit(
        run / "params/env.yaml", "puck_tasks.terms:to_goal", "os:mkdir"
    ),
    "slide.scale: the run has <object>": lambda run: edit(
        run / "params/env.yaml", "scale: 2.0", f"scale: !!python/object/apply:os.mkdir ['{run / 'ran'}']"
    ),
    "does not fit its saved settings": lambda run: edit(run / "params/agent.yaml", "  - 6\n", "  - 7\n"),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_bad_run_is_refused_by_name_and_none_of_it_is_executed(cli, run, tmp_path, message):
    DAMAGE[message](run)
    done = cli("evaluate", "--checkpoint", run, "--episodes", 1, "--device", "cpu", "--output", "result")

    assert done.status == 2
    assert message in done.err
    assert not (run / "ran").exists()
    assert not (tmp_path / "result").exists()
