"""The shaping terms get the discount of whichever learner trains."""

import contextlib
import os
from pathlib import Path

import gymnasium as gym
import pytest
from isaaclab.app import launch_simulation
from isaaclab_rl.rsl_rl import RslRlVecEnvWrapper, create_rsl_rl_runner, handle_deprecated_rsl_rl_cfg
from isaaclab_tasks.utils import resolve_task_config

import assembly_lab.tasks  # noqa: F401
from assembly_lab.compat.launcher import Command
from assembly_lab.errors import InputError
from assembly_lab.rl.launch import TaskLaunch

GEAR = "AssemblyLab-Seat-Gear-Franka"


def test_under_rsl_rls_own_ppo(changed_run):
    assert (changed_run.run.agent["algorithm"]["class_name"], changed_run.run.env["gamma"]) == ("PPO", 0.9)


@pytest.fixture
def launch(monkeypatch):
    """Prepare the gear task for another library, with the agent config that Isaac Lab's cart-pole has for it."""
    cartpole = gym.spec("Isaac-Cartpole").kwargs
    monkeypatch.setattr(os, "environ", dict(os.environ))

    def prepared(library, *overrides, training=True, checkpoint=None):
        entry = f"{library}_cfg_entry_point"
        monkeypatch.setitem(gym.spec(GEAR).kwargs, entry, cartpole.get(entry, lambda: {"horizon": 50}))
        return TaskLaunch(
            Command(training, library, GEAR, entry, overrides, not training, checkpoint, None, None, Path)
        )

    return prepared


@pytest.mark.parametrize(
    ("library", "key"),
    [("skrl", "agent.agent.discount_factor"), ("sb3", "agent.gamma"), ("rl_games", "agent.params.config.gamma")],
)
def test_under_the_launchers_other_libraries(launch, library, key):
    assert launch(library, f"{key}=0.93").env_cfg.gamma == 0.93


def test_an_unknown_discount_must_be_stated(launch):
    with pytest.raises(InputError, match=r"Add env\.gamma="):
        launch("mine")
    assert launch("mine", "env.gamma=0.9").env_cfg.gamma == 0.9


def test_other_libraries_checkpoints_are_held_to_tensors_or_refused(launch):
    launch("skrl", checkpoint="agent.pt")
    assert os.environ["TORCH_FORCE_WEIGHTS_ONLY_LOAD"] == "1"
    with pytest.raises(InputError, match="ASSEMBLY_LAB_TRUST_CHECKPOINT=1"):
        launch("sb3", training=False)
    os.environ["ASSEMBLY_LAB_TRUST_CHECKPOINT"] = "1"
    launch("sb3", training=False)


def test_a_script_with_its_own_runner_cannot_train_on_another_discount():
    cfg, agent = resolve_task_config("Puck", "rsl_rl_cfg_entry_point", overrides=["env.sim.device=cpu"])
    with launch_simulation(cfg, {"device": "cpu"}), contextlib.closing(gym.make("Puck", cfg=cfg)) as env:
        runner = create_rsl_rl_runner(RslRlVecEnvWrapper(env), handle_deprecated_rsl_rl_cfg(agent, "5.5.1"))
        with pytest.raises(InputError, match=r"discount by 0\.5 and the learner by 0\.98"):
            runner.learn(1)
        env.unwrapped.cfg.gamma = 0.98
        runner.learn(1)
