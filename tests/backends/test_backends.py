"""The physics tests and the shipped policies on the other backends and devices. Each needs a process of its own."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest
import torch
from isaaclab.sim import UsdFileCfg
from isaaclab_tasks.utils import resolve_task_config

import assembly_lab.tasks  # noqa: F401
from assembly_lab.contract import task_offer
from assembly_lab.parts import gears, vials
from assembly_lab.robots import franka, so101

BIN, TESTS = Path(sys.executable).parent, Path(__file__).parents[1] / "tasks"
TASKS = [task for task in gym.registry if task.startswith("AssemblyLab-")]
GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"


def run(folder, program, *arguments):
    done = subprocess.run([BIN / program, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-3000:]
    return done.stdout


def physics_tests(name, physics, device, *chosen):
    options = ["-n0", "--physics", physics, "--device", device, "--show-capture=no", "-p", "no:cacheprovider"]
    assert " passed" in run(TESTS, "pytest", f"test_{name}_physics.py", *options, *chosen)


def success_rate(folder, task, physics, device, episodes, *policy):
    options = ["--episodes", episodes, "--num_envs", episodes, "--device", device, "--json", f"physics={physics}"]
    return json.loads(run(folder, "assembly-lab", "evaluate", "--task", task, *policy, *options))["success_rate"]


def test_newton_reads_a_gears_weight_and_an_impact_between_control_steps():
    physics_tests("gear", "newton_mjwarp", "cpu", "-k", "Franka and (weight or impact)")


@pytest.mark.newton
@pytest.mark.parametrize(("name", "task"), [("gear", GEAR), ("vial", VIAL)])
def test_newton_on_the_cpu(tmp_path, name, task):
    physics_tests(name, "newton_mjwarp", "cpu", "-k", "not UR5")
    assert success_rate(tmp_path, task, "newton_mjwarp", "cpu", 10, "--policy", "expert") >= 0.9


@pytest.mark.parametrize("task", TASKS)
def test_a_multi_gpu_launch_can_be_planned(tmp_path, task):
    command = run(tmp_path, "isaaclab", "train_multigpu", "--task", task, "--dry_run")
    assert f"--task {task} " in command
    assert "--distributed" in command


@pytest.mark.parametrize("physics", ["ovphysx", "isaacsim_physx"])
@pytest.mark.parametrize("task", [GEAR, VIAL])
def test_physx_pair_buffers_hold_every_pair_of_colliders_in_any_number_of_envs(task, physics):
    cfg, _ = resolve_task_config(task, "rsl_rl_cfg_entry_point", overrides=[f"physics={physics}"])
    if task == GEAR:
        bodies = [
            gears.held_gear(cfg.parts),
            gears.installed_gear(cfg.parts),
            gears.base(cfg.parts),
            *franka.PADS.values(),
        ]
    else:
        bodies = [vials.vial(cfg.parts), vials.rack(cfg.parts), *so101.COLLIDERS.values()]
    counts = [1, *map(len, bodies)]  # the table is one box
    pairs = (sum(counts) ** 2 - sum(count**2 for count in counts)) // 2
    for num_envs in (4096, 65_536):
        cfg.scene.num_envs = num_envs
        cfg.validate()
        assert cfg.sim.physics.gpu_found_lost_pairs_capacity >= pairs * num_envs
        assert cfg.sim.physics.gpu_total_aggregate_pairs_capacity >= pairs * num_envs


def test_envs_that_could_touch_keep_their_collision_groups():
    cfg, _ = resolve_task_config(GEAR, "rsl_rl_cfg_entry_point", overrides=[])
    assert cfg.envs_are_apart()
    cfg.scene.env_spacing = 0.5
    assert not cfg.envs_are_apart()
    cfg.scene.env_spacing, cfg.scene.robot.spawn = 2.0, UsdFileCfg(usd_path="long_arm.usd")
    assert not cfg.envs_are_apart()


@pytest.fixture(params=["ovphysx", "newton_mjwarp", "isaacsim_physx"])
def physics(request):
    if not torch.cuda.is_available():
        pytest.skip("This machine has no CUDA device.")
    if request.param == "isaacsim_physx":
        if importlib.util.find_spec("isaacsim") is None:
            pytest.skip("Isaac Sim is not installed in this environment.")
        if not os.environ.get("OMNI_KIT_ACCEPT_EULA"):
            pytest.skip("Isaac Sim would ask about its licence. If you accept it, set OMNI_KIT_ACCEPT_EULA=YES.")
    return request.param


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["gear", "vial"])
def test_the_physics_on_a_gpu(physics, name):
    physics_tests(name, physics, "cuda:0")


@pytest.mark.gpu
@pytest.mark.parametrize("task", [GEAR, VIAL])
def test_4096_experts_at_once_overflow_no_buffer(tmp_path, physics, task):
    """All of them reach the goal at about the same time, and `evaluate` exits with 2 on an overflow."""
    assert success_rate(tmp_path, task, physics, "cuda:0", 4096, "--policy", "expert") >= 0.9


@pytest.mark.gpu
@pytest.mark.parametrize("task", TASKS)
def test_training_and_the_shipped_policy_on_a_gpu(tmp_path, physics, task):
    run(tmp_path, "isaaclab", "train", "--task", task, "--max_iterations", 2, "--num_envs", 64, f"physics={physics}")
    assert list(tmp_path.glob("logs/rsl_rl/*/*/model_1.pt"))
    if task_offer(task).pretrained:
        assert success_rate(tmp_path, task, physics, "cuda:0", 256) >= 0.85
