"""Isaac Lab's multi-agent pendulum is scored as one team."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from test_success_criteria import Upstream

from assembly_lab.evaluation import Observer, Protocol

TASK = "Stock-Pendulum"
UPRIGHT = ["env.initial_pole_angle_range=[0,0]", "env.initial_pendulum_angle_range=[0,0]"]


def test_the_team_is_scored_by_what_the_task_logs(evaluate_puck):
    """Env 0 is left upright. Env 1 pushes the cart, and env 2 bends the second link."""

    def act(observations):
        assert torch.equal(observations["policy"], observations["state"])
        assert torch.equal(observations["policy"][:, 4:], observations["agent_pendulum"])
        return torch.tensor([[0.0, 0.0], [1.0, 0.0], [0.0, 0.02]])

    options = {"overrides": UPRIGHT, "num_envs": 3, "protocol": Protocol(episodes=6, episode_limit_s=1.5)}
    logged = evaluate_puck(act, TASK, observers=[watch := Upstream()], **options)
    moved = evaluate_puck(act, TASK, success=lambda env: env.joint_pos[:, 0] > 0.5, **options)

    assert [row["success"] for row in logged.episodes] == [1, 0, 0] * 2
    assert [row["outcome"] for row in logged.episodes[:2]] == ["time_out", "terminated"]
    assert watch.ours == pytest.approx(watch.theirs)
    # Each of the two agents earns 4 a second while both links are upright.
    assert logged.episodes[0]["return"] == pytest.approx(2 * 4 * logged.episodes[0]["duration_s"], rel=1e-4)
    assert [row["success"] for row in moved.episodes] == [0, 1, 0] * 2
    assert "cart, pendulum are scored as one team" in " ".join(logged.manifest["notes"])


class SkrlsOwn(Observer):
    """Has skrl load the checkpoint, and act on what the evaluated policy saw."""

    def __init__(self, run):
        self.run, self.worst, self.largest = run, 0.0, 0.0

    def started(self, rollout):
        from isaaclab_rl.skrl import SkrlVecEnvWrapper
        from skrl.utils.runner.torch import Runner

        settings = yaml.safe_load((self.run / "params/agent.yaml").read_text())
        settings["agent"]["experiment"] |= {"write_interval": 0, "checkpoint_interval": 0}
        self.team = settings["agent"]["class"] != "PPO"
        env, wrapper = (rollout.env.env, "multi") if self.team else (rollout.env, "single")
        self.agent = Runner(SkrlVecEnvWrapper(env, wrapper=f"isaaclab-{wrapper}-agent"), settings).agent
        self.agent.load(str(self.run / "checkpoints/agent_64.pt"))
        self.agent.enable_training_mode(False, apply_to_models=True)

    @torch.no_grad()
    def stepped(self, step, rows):
        seen, names = step.observations, ("cart", "pendulum")
        if self.team:
            inputs = {name: seen[f"agent_{name}"] for name in names}, dict.fromkeys(names, seen["state"])
            outputs = self.agent.act(*inputs, timestep=0, timesteps=0)[1]
            theirs = torch.cat([outputs[name]["mean_actions"] for name in names], dim=1)
        else:
            theirs = self.agent.act(seen["policy"], None, timestep=0, timesteps=0)[1]["mean_actions"]
        self.worst = max(self.worst, float((theirs - step.chosen).abs().max()))
        self.largest = max(self.largest, float(theirs.abs().max()))


@pytest.mark.parametrize("algorithm", ["mappo", *(pytest.param(a, marks=pytest.mark.slow) for a in ("ippo", "ppo"))])
def test_a_run_of_skrl_acts_as_skrl_would(algorithm, evaluate_puck, tmp_path):
    train = [Path(sys.executable).with_name("isaaclab"), "train", "--task", TASK, "--rl_library", "skrl"]
    agent = "skrl_cfg_entry_point" if algorithm == "ppo" else f"skrl_{algorithm}_cfg_entry_point"
    words = ["--agent", agent, "--device", "cpu", "--num_envs", "8", "--max_iterations", "4"]
    words += ["agent.agent.experiment.checkpoint_interval=64", "env.cart_action_scale=20.0"]
    done = subprocess.run([*train, *words], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    (run,) = tmp_path.glob("logs/skrl/*/*")

    protocol = Protocol(episodes=4, episode_limit_s=0.5)
    result = evaluate_puck(None, TASK, checkpoint=run, protocol=protocol, observers=[skrl := SkrlsOwn(run)])

    assert skrl.worst < 1e-5 < 0.01 < skrl.largest
    assert "Restored env.cart_action_scale=20.0" in " ".join(result.manifest["notes"])
