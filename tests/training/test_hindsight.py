"""SAC with hindsight on the goal task: what it stores, and its way through a study."""

import json

import numpy as np
import pytest
import torch
import yaml
from isaaclab_rl.sb3 import Sb3VecEnvWrapper
from isaaclab_tasks.utils import load_cfg_from_registry
from tensordict import TensorDict

from assembly_lab.cli import main
from assembly_lab.config.runs import Run
from assembly_lab.results import load_result
from assembly_lab.rl.hindsight import stand_ins
from assembly_lab.rl.readers import read_policy
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import prepare
from assembly_lab.runtime.simulator import launch
from assembly_lab.tasks.gear.scripted.expert import GearExpert

GOAL = "AssemblyLab-Seat-Gear-Franka-Goal"
STEPS, LIMIT = 100, 45


@pytest.fixture(scope="module")
def filled():
    """A learner whose buffer the expert has filled in env 0, while env 1 stood still. And the env's last rows."""
    overrides = [f"env.episode_length_s={LIMIT / 15}"]
    with launch(prepare(Request(GOAL, "zero", num_envs=2, device="cpu", overrides=overrides))) as env:
        settings, swap = load_cfg_from_registry(GOAL, "sb3_cfg_entry_point"), stand_ins(16)
        wrapped, expert = swap["Sb3VecEnvWrapper"](Sb3VecEnvWrapper)(env), GearExpert(env)
        del settings["n_timesteps"]
        learner = swap["PPO"](None)(
            settings.pop("policy"), wrapped, **settings | {"buffer_size": 1000, "updates_per_step": 0}
        )
        learner._sample_action = lambda *_: [(expert(None) * torch.tensor([[1.0], [0.0]])).numpy()] * 2
        learner.learn(2 * STEPS)
        del learner._sample_action
        yield learner, env.observation_manager.compute(), env.single_action_space


def test_no_stored_step_crosses_a_reset_and_only_a_failure_would_end_the_bootstrap(filled):
    buffer = filled[0].replay_buffer
    before, after = (each["achieved_goal"][:STEPS] for each in (buffer.observations, buffer.next_observations))
    dones = buffer.dones[:STEPS].astype(bool)
    assert dones[:, 1].nonzero()[0].tolist() == [LIMIT - 1, 2 * LIMIT - 1]
    assert dones[: LIMIT - 1, 0].any()
    assert np.abs(after - before)[dones][:, :3].max() < 2
    assert (np.abs(before[1:] - after[:-1])[dones[:-1]][:, :3].max(axis=1) > 4).all()
    assert not buffer.sample(500).dones.any()


def test_the_tasks_reward_is_the_one_that_relabelling_computes(filled):
    learner, buffer = filled[0], filled[0].replay_buffer
    after, paid = buffer.next_observations, buffer.rewards[:STEPS]
    computed = learner.env.env_method(
        "compute_reward", after["achieved_goal"][:STEPS], after["desired_goal"][:STEPS], []
    )
    assert np.allclose(computed[0], paid, atol=1e-5)
    assert paid[:, 0].sum() >= 10
    assert not paid[:, 1].any()
    assert buffer.sample(500).rewards.mean() > 2 * paid.mean()


def test_the_evaluator_gives_the_librarys_own_actions(filled, tmp_path):
    learner, observations, actions = filled
    learner.save(tmp_path / "model")
    batch = TensorDict(observations, [2])
    actor = read_policy(Run(tmp_path / "model.zip", GOAL, None, {}, {}, "sb3"), {}).policy(batch, actions, "cpu")
    own = learner.predict(learner.env._split(observations["policy"].numpy()), deterministic=True)[0]
    assert np.allclose(actor(batch).numpy(), own, atol=1e-5)


def test_a_study_trains_and_scores_it(tmp_path):
    variant = {"agent": "sb3_cfg_entry_point"}
    budget = {"seeds": [1], "num_envs": 2, "max_iterations": 2, "protocol": "quick", "episodes": 2}
    study = {"task": GOAL, "overrides": ["env.episode_length_s=1"], "variants": {"sac": variant}, **budget}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump(study))
    assert main(["study", str(tmp_path / "s.yaml"), "--output", str(tmp_path), "--device", "cpu"]) == 0
    run = json.loads((tmp_path / "s.json").read_text())["variants"][0]["runs"][0]
    assert (run["curve"]["env_steps"], run["curve"]["success"]) == (64, [0, 0])
    assert load_result(tmp_path / run["result"]).manifest["success_criterion"]["term"] == "success"
