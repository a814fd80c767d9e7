"""Isaac Lab's own tasks on local assets, driven by scripts whose results can be worked out."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from test_success_criteria import Upstream

from assembly_lab.config.runs import open_run
from assembly_lab.evaluation import Protocol, evaluate_checkpoints
from assembly_lab.robots.franka import TCP_OFFSET_M, inverse_kinematics

pytestmark = pytest.mark.slow


def joint_actions(env, tcp, yaw):
    """The stock joint action that puts the downward hand's tool point at a position."""
    default = env.scene["robot"].data.default_joint_pos.torch[:, :7]
    return (inverse_kinematics(torch.cat([tcp, yaw[:, None]], dim=1)) - default) / 0.5


def even(env):
    return torch.arange(env.num_envs) % 2 == 0


def reach_in_even_envs(env):
    """Odd envs aim 0.1 m too high."""

    def act(_):
        goal = env.command_manager.get_command("ee_pose")
        tcp = goal[:, :3] + torch.tensor([0.0, 0.0, 1.0]) * (0.1 * ~even(env) - TCP_OFFSET_M)[:, None]
        return joint_actions(env, tcp, 2 * torch.atan(goal[:, 4] / goal[:, 3]))

    return act


def test_reach_with_hold(evaluate_puck):
    overrides = ["presets=hold", "physics=ovphysx", "env.commands.ee_pose.ranges.yaw=[2.6,3.1]"]
    options = {"make_policy": reach_in_even_envs, "overrides": overrides, "num_envs": 4}
    options["protocol"] = Protocol(episodes=8, episode_limit_s=2.0)
    logged = evaluate_puck(None, "Stock-Reach", observers=[watch := Upstream()], **options)
    spec = "ee_pose.position_error<0.05 and ee_pose.orientation_error<0.2"
    at_end = evaluate_puck(None, "Stock-Reach", success=spec, success_when="end", **options)

    assert watch.ours == pytest.approx(watch.theirs)
    assert [row["success"] for row in at_end.episodes] == [1, 0] * 4
    assert all(row["success"] for row in logged.episodes[::2])
    for ours, theirs in zip(at_end.episodes[::2], logged.episodes[::2], strict=True):
        assert 0.1 < ours["completion_time_s"] == theirs["completion_time_s"] < 1.5 < ours["duration_s"]
    assert [row["return"] for row in at_end.episodes] == [row["return"] for row in logged.episodes]
    assert logged.summary["touched_joint_limit"]["episodes"] == 0


def lift_in_even_envs(env):
    """Go over the cube, down, close, and to the goal, at fixed times. Odd envs never close their fingers."""
    held = torch.zeros(env.num_envs, 3)

    def act(_):
        time = env.episode_length_buf[:, None] * env.step_dt
        held[:] = torch.where(time < 0.9, env.scene["object"].data.root_pos_w.torch - env.scene.env_origins, held)
        above = held + torch.tensor([0.0, 0.0, 0.12]) * (1 - (time - 1.0) / 0.5).clamp(0, 1)
        tcp = torch.lerp(above, env.command_manager.get_command("object_pose")[:, :3], (time - 2.2).clamp(0, 1))
        fingers = torch.where((time > 1.8) & even(env)[:, None], -1.0, 1.0)
        return torch.cat([joint_actions(env, tcp, torch.zeros(env.num_envs)), fingers], dim=1)

    return act


def test_lift(evaluate_puck):
    options = {"make_policy": lift_in_even_envs, "protocol": Protocol(episodes=4, episode_limit_s=3.6)}
    result = evaluate_puck(None, "Stock-Lift", force_sensor="object", observers=[watch := Upstream()], **options)

    assert [row["success"] for row in result.episodes] == [1, 0] * 2
    assert watch.theirs == 2
    assert all(2.8 < row["completion_time_s"] < 3.4 for row in result.episodes[::2])
    assert all(row["peak_force_n"] > 0.9 for row in result.episodes)


def test_the_direct_cartpole(evaluate_puck):
    def push_odd_envs_off(env):
        return lambda _: (~even(env)).float()[:, None]

    options = {"make_policy": push_odd_envs_off, "protocol": Protocol(episodes=8, episode_limit_s=1.5), "num_envs": 4}
    result = evaluate_puck(None, "Stock-Cartpole", observers=[watch := Upstream()], **options)

    assert [(row["success"], row["outcome"]) for row in result.episodes] == [(1, "time_out"), (0, "terminated")] * 4
    assert watch.ours == pytest.approx(watch.theirs)


TRAINING = {
    "rsl_rl": ["--max_iterations", "50", "agent.save_interval=25", "agent.actor.obs_normalization=true"],
    "skrl": ["--max_iterations", "40", "agent.agent.experiment.checkpoint_interval=640"],
    "sb3": [
        "--max_iterations",
        "70",
        "--log_interval",
        "8000",
        "agent.device=cpu",
        "agent.n_epochs=5",
        "agent.batch_size=512",
    ],
}


@pytest.mark.parametrize("library", TRAINING)
def test_each_library_trains_the_direct_cartpole_and_is_scored(library, evaluate_puck, tmp_path):
    """Left alone, the pole falls and the return is far under 0. Balancing earns nearly 1 a second."""
    train = [Path(sys.executable).with_name("isaaclab"), "train", "--task", "Stock-Cartpole", "--rl_library", library]
    words = ["--device", "cpu", "--num_envs", "256", *TRAINING[library], "env.action_scale=50.0"]
    done = subprocess.run([*train, *words], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    (run,) = tmp_path.glob(f"logs/{library}/*/*")

    found = evaluate_checkpoints(run, episodes=32, device="cpu", output=tmp_path / "all")

    assert open_run(run).library == library
    assert len(found["checkpoints"]) > 1
    # Without its exploration noise, a policy does a little better than its library last logged.
    logged, scored = found["training_return"]["values"][-1], found["checkpoints"][-1]["mean_return"]
    assert 2 < logged - 0.25 < scored < logged + 1
    assert found["best"]["successes"] > 0
    assert "Restored env.action_scale=50.0" in (tmp_path / "all/best/manifest.json").read_text()
