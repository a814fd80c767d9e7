"""A run from before Isaac Lab 3, on the stock reach task."""

import shutil
from pathlib import Path

import pytest
import torch
import yaml

from assembly_lab.config.data import plain
from assembly_lab.config.overrides import find_task, resolve_configs
from assembly_lab.errors import InputError
from assembly_lab.evaluation import Observer, Protocol
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import prepare

FILES = Path(__file__).parents[1] / "policies/files"


@pytest.fixture
def old_run(tmp_path):
    """A checkpoint of rsl_rl 2, with the task's settings as Isaac Lab 1 laid them out."""
    run = shutil.copytree(FILES / "rsl_rl_2.3.3_plain", tmp_path / "run")
    env = plain(resolve_configs(find_task("Stock-Reach"), [])[0])
    env["sim"] = {"dt": 1 / 60, "physx": {"solver_type": 1}}
    env["decimation"] = 2
    robot = env["scene"]["robot"]
    robot["spawn"] = {"func": "isaaclab.sim.spawners.from_files.from_files:spawn_from_usd", "usd_path": "/panda.usd"}
    robot["init_state"] |= {
        "rot": [1.0, 0.0, 0.0, 0.0],
        "joint_pos": robot["init_state"]["joint_pos"] | {"panda_joint1": 0.1},
    }
    robot["actuators"]["arm"]["stiffness"] = 2000.0
    env["actions"]["arm_action"]["scale"] = 0.25
    text = yaml.safe_dump(env, sort_keys=False).replace(" isaaclab.", " omni.isaac.lab.")
    (run / "params/env.yaml").write_text(text)
    return run


def test_only_what_still_means_the_same_is_restored(old_run):
    setup = prepare(Request("Stock-Reach", checkpoint=old_run, device="cpu"))
    cfg, robot = setup.env_cfg, setup.env_cfg.scene.robot

    assert tuple(robot.init_state.rot) == (0, 0, 0, 1)
    assert (robot.init_state.joint_pos["panda_joint1"], robot.actuators["arm"].stiffness) == (0.1, 2000.0)
    assert (cfg.actions.arm_action.scale, cfg.decimation, cfg.sim.dt) == (0.25, 2, 1 / 60)
    assert "Physx" in type(cfg.sim.physics).__name__
    assert any("Those in pose_command are reordered" in note for note in setup.notes)
    with pytest.raises(InputError, match="holds a quaternion in another order"):
        prepare(Request("Stock-Reach", checkpoint=old_run, device="cpu", overrides=["presets=diffik_abs"]))


def test_a_file_with_no_run_folder_takes_the_task_s_settings_and_says_so(tmp_path):
    path = shutil.copy(FILES / "rsl_rl_2.3.3_plain/model_1.pt", tmp_path / "checkpoint.pt")
    setup = prepare(Request("Stock-Reach", checkpoint=path, device="cpu"))

    assert "has no params/ beside it" in setup.notes[0]
    assert setup.checkpoint.scalar_first
    assert "Physx" in type(setup.env_cfg.sim.physics).__name__
    with pytest.raises(InputError, match="Give it with --task"):
        prepare(Request(checkpoint=path))


class Steps(Observer):
    def __init__(self):
        self.steps = []

    def stepped(self, step, rows):
        self.steps.append(step)


@pytest.mark.slow
def test_the_policy_sees_the_goal_s_quaternion_with_its_scalar_first(old_run, evaluate_puck):
    watch, protocol = Steps(), Protocol(episodes=2, episode_limit_s=0.1)
    result = evaluate_puck(None, "Stock-Reach", checkpoint=old_run, protocol=protocol, observers=[watch])
    weights = torch.load(old_run / "model_1.pt", weights_only=True)["model_state_dict"]

    for step in watch.steps:
        joints, goal, (x, y, z, w), last = split(step.observations["policy"])
        values = torch.cat([joints, goal, w, x, y, z, last], dim=1)
        for layer in (0, 2, 4):
            values = values @ weights[f"actor.{layer}.weight"].T + weights[f"actor.{layer}.bias"]
            values = values.tanh() if layer < 4 else values
        torch.testing.assert_close(step.actions, values)
    assert len(watch.steps) == 3
    assert evaluate_puck(None, None, protocol=result.folder).episodes == result.episodes


def split(observations):
    joints, goal, quaternion, last = observations.split([18, 3, 4, 7], dim=1)
    return joints, goal, quaternion.split(1, dim=1), last
