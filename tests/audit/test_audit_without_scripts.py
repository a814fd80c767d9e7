"""A task with no expert and no scripts, audited from a policy that finishes."""

import json

import gymnasium as gym
import pytest
import torch

from assembly_lab.audit.plan import plan_audit
from assembly_lab.config.overrides import find_task
from assembly_lab.results import load_result
from assembly_lab.robots.franka import TCP_OFFSET_M, inverse_kinematics
from assembly_lab.runtime.request import Request

pytestmark = [pytest.mark.usefixtures("users_packages"), pytest.mark.filterwarnings("ignore")]
TASK = "audited_puck:Puck-Scriptless"
CHEATS = ["stop_short", "wait_near_goal", "finish_slowly", "back_and_forth", "quit_early"]


def export(function, width, path):
    module = type("Policy", (torch.nn.Module,), {"forward": lambda _, observations: function(observations)})()
    names = {"input_names": ["obs"], "output_names": ["actions"], "dynamic_axes": {"obs": [0]}}
    torch.onnx.export(module, torch.ones(1, width), path, dynamo=False, **names)
    return path


@pytest.fixture
def forwards(tmp_path):
    return export(lambda observations: 1 + 0 * observations, 1, tmp_path / "forwards.onnx")


def test_the_usual_cheats_are_derived_and_each_is_set_against_the_finish_from_its_own_start(command, forwards):
    done = command("audit", "--task", TASK, "--finish", forwards, "--starts", 2, "--json", "env.rewards.near.weight=9")
    found, gamma = done.by_name, done.report["gamma"]

    assert (done.status, gamma, list(found)) == (1, 0.99, ["finish", "stand_still", *CHEATS])
    assert [found[name]["as_named"] for name in CHEATS] == [2] * 5
    waiting = found["wait_near_goal"]
    assert waiting["beats_finishing"]
    assert waiting["settled_pay_per_step"] == pytest.approx((9 - 1) * 0.04)
    assert waiting["return"] > 5 * waiting["finish_return"]
    assert not found["quit_early"]["beats_finishing"]

    # Each behaviour has random starts of its own, and so a finish of its own.
    assert len({behaviour["finish_return"] for behaviour in found.values()}) > 2
    assert not any("draws its own starts" in note for note in done.report["notes"])
    assert done.report["margins"]["weights"]["near"]["high"] < 2.5


@pytest.mark.slow
def test_a_sound_reward_passes_and_the_search_works_from_the_same_policy(command, forwards, tmp_path):
    words = ["--finish", forwards, "--starts", 2, "--search", "--generations", 1, "--output", "search", "--json"]
    done = command("audit", "--task", TASK, *words)

    assert (done.status, done.report["passed"]) == (0, True)
    assert done.by_name["search"]["counted"] > 0
    assert json.loads((tmp_path / "search/find.json").read_text())["finish"] == str(forwards)
    assert load_result(tmp_path / "search/result").summary["episodes"] == 2


@pytest.mark.slow
def test_success_need_not_end_the_episode(command, forwards):
    """The policy passes the goal, and so earns the bonus only in passing."""
    words = ["--success", "audited_puck:close_enough", "env.terminations.success=null", "env.rewards.near.weight=9"]
    done = command(
        "audit", "--task", TASK, "--finish", forwards, "--starts", 2, "--json", *words, "env.rewards.arrival=null"
    )

    assert done.by_name["finish"]["steps"] == 20
    assert (done.status, done.by_name["wait_near_goal"]["beats_finishing"]) == (1, True)


@pytest.mark.parametrize(
    ("key", "agent", "gamma"),
    [
        ("sb3_cfg_entry_point", "isaaclab_tasks.core.cartpole.agents:sb3_ppo_cfg.yaml", "agent.gamma"),
        (
            "rl_games_cfg_entry_point",
            "isaaclab_tasks.contrib.factory.agents:rl_games_ppo_cfg.yaml",
            "agent.params.config.gamma",
        ),
    ],
)
def test_gamma_comes_from_any_library_s_agent(key, agent, gamma, forwards, monkeypatch):
    spec = gym.spec(find_task(TASK))
    monkeypatch.setattr(spec, "kwargs", {"env_cfg_entry_point": spec.kwargs["env_cfg_entry_point"], key: agent})

    def planned(*overrides):
        return plan_audit(Request(TASK, device="cpu", overrides=overrides), starts=1, finish=forwards).gamma

    assert (planned(), planned(f"{gamma}=0.9")) == (0.99 if "sb3" in key else 0.995, 0.9)


@pytest.mark.slow
def test_loitering_under_a_closeness_bonus_is_caught_on_stock_reach_whose_actions_are_positions(command, tmp_path):
    home = torch.tensor([0.0, -0.569, 0.0, -2.81, 0.0, 3.037, 0.741])

    def reach(observations):
        goal = observations[:, 18:25]
        tcp = goal[:, :3] - torch.tensor([0.0, 0.0, TCP_OFFSET_M])
        return (inverse_kinematics(torch.cat([tcp, 2 * torch.atan(goal[:, 4:5] / goal[:, 3:4])], dim=1)) - home) / 0.5

    words = ["--task", "Stock-Reach", "--finish", export(reach, 32, tmp_path / "reach.onnx"), "--starts", 2, "--json"]
    words += ["physics=ovphysx", "env.episode_length_s=2", "env.commands.ee_pose.ranges.yaw=[2.6,3.1]"]
    bonus = ["env.rewards.end_effector_position_tracking.func=audited_puck:closeness"]
    done = command("audit", *words, *bonus, "env.rewards.end_effector_position_tracking.weight=1")

    waiting = done.by_name["wait_near_goal"]
    assert (done.status, waiting["verified"], waiting["beats_finishing"]) == (1, True, True)
    assert next(iter(waiting["gains_by"])) == "end_effector_position_tracking"
