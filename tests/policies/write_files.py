"""Write ``files/``: a small run from each old release of rsl_rl and skrl, with that release's own actions.

    uv run python tests/policies/write_files.py

Each release is installed into a scratch folder, and learns briefly from random observations, so that its weights and
its normaliser are its own work. The sizes are those of Isaac Lab's Franka reach task.
"""

import copy
import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
import yaml
from tensordict import TensorDict

FILES = Path(__file__).with_name("files")
RELEASES = ("rsl-rl-lib==2.1.2", "rsl-rl-lib==2.3.3", "rsl-rl-lib==3.1.2", "rsl-rl-lib==4.0.1", "skrl==1.4.3")
ENVS, STEPS, ACTIONS, WIDTHS = 3, 5, 7, {"policy": 32, "critic": 5}
PPO = {"class_name": "PPO", "num_learning_epochs": 2, "num_mini_batches": 1, "learning_rate": 0.02, "gamma": 0.97}


def observe():
    return {name: 3 + 2 * torch.randn(ENVS, width) for name, width in WIDTHS.items()}


class Numbers:
    """What rsl_rl's runner asks of an env, in each release's form."""

    num_envs, num_actions, max_episode_length, device, cfg = ENVS, ACTIONS, 10, "cpu", {}

    def __init__(self, major):
        self.major = major

    def get_observations(self):
        seen = observe()
        return (seen["policy"], {"observations": seen}) if self.major == 2 else TensorDict(seen, batch_size=[ENVS])

    def step(self, actions):
        seen, extras = self.get_observations() if self.major == 2 else (self.get_observations(), {})
        return seen, -actions.square().sum(dim=1), torch.zeros(ENVS, dtype=torch.long), extras


def rsl_rl_agents(release):
    plain = {"class_name": "ActorCritic", "actor_hidden_dims": [4, 3], "critic_hidden_dims": [3], "activation": "tanh"}
    recurrent = plain | {"class_name": "ActorCriticRecurrent", "activation": "elu", "rnn_hidden_dim": 2}
    normalised = {"actor_obs_normalization": True, "critic_obs_normalization": True}
    if release == "2.1.2":
        return {"normalised": {"policy": plain, "empirical_normalization": True}}
    if release == "2.3.3":
        return {
            "plain": {"policy": plain | {"noise_std_type": "log"}, "empirical_normalization": False},
            "lstm": {"policy": recurrent | {"rnn_num_layers": 2}, "empirical_normalization": True},
        }
    if release == "3.1.2":
        groups = {"obs_groups": {"policy": ["critic", "policy"], "critic": ["critic"]}}
        student = {"class_name": "StudentTeacher", "student_hidden_dims": [4], "teacher_hidden_dims": [2]}
        return {
            "gru": {"policy": recurrent | normalised | {"rnn_type": "gru"}, **groups},
            "own_std": {"policy": plain | {"state_dependent_std": True}, "obs_groups": {}},
            "student": {
                "policy": student | {"activation": "relu", "student_obs_normalization": True},
                "obs_groups": {"policy": ["policy"], "teacher": ["critic"]},
                "algorithm": {"class_name": "Distillation", "gradient_length": 2, "learning_rate": 0.02},
            },
        }
    model = {"class_name": "MLPModel", "hidden_dims": [4], "activation": "selu", "obs_normalization": True}
    noisy = model | {"stochastic": True, "init_noise_std": 0.5, "noise_std_type": "log", "state_dependent_std": False}
    common = {"critic": model | {"stochastic": False}, "obs_groups": {"actor": ["policy"], "critic": ["critic"]}}
    return {
        "normalised": {"actor": noisy, **common},
        "lstm": {
            "actor": noisy | {"class_name": "RNNModel", "rnn_hidden_dim": 2, "noise_std_type": "scalar"},
            **common,
        },
    }


def write_rsl_rl(release):
    from rsl_rl import runners

    major = int(release[0])
    for name, settings in rsl_rl_agents(release).items():
        agent = {"num_steps_per_env": 4, "max_iterations": 2, "save_interval": 50, "algorithm": PPO, **settings}
        is_student = name == "student"
        with tempfile.TemporaryDirectory() as log:
            kind = runners.DistillationRunner if is_student else runners.OnPolicyRunner
            runner = kind(Numbers(major), copy.deepcopy(agent), log)
            if is_student:
                runner.alg.policy.loaded_teacher = True
            runner.learn(2)
            policy, seen, actions = runner.get_inference_policy(), [observe() for _ in range(STEPS)], []
            network = policy if major == 4 else getattr(runner.alg, "policy", None) or runner.alg.actor_critic
            with torch.inference_mode():
                network.reset(torch.ones(ENVS, dtype=torch.long))
                for step, groups in enumerate(seen):
                    actions.append(policy(groups["policy"] if major == 2 else TensorDict(groups, batch_size=[ENVS])))
                    network.reset((torch.arange(ENVS) == step).long())
            save(f"rsl_rl_{release}_{name}", Path(log, "model_1.pt"), "model_1.pt", agent, seen, actions)


class Spaces(gym.Env):
    """Random observations, for the libraries that take a Gymnasium env."""

    def __init__(self, observations, limit=np.inf):
        self.observation_space, self.action_space = observations, gym.spaces.Box(-limit, limit, (ACTIONS,))

    def reset(self, **_):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), -float(np.square(action).sum()), False, False, {}


def train_skrl(folder, observations, policy, *, separate=False, limit=np.inf, **settings):
    """The agent's config and the trained agent, whose last checkpoint is ``folder/run/checkpoints/agent_8.pt``."""
    from skrl.envs.wrappers.torch import wrap_env
    from skrl.utils.runner.torch import Runner

    experiment = {"directory": str(folder), "experiment_name": "run", "write_interval": 0, "checkpoint_interval": 4}
    value = {"class": "DeterministicMixin", "network": policy["network"], "output": "ONE"}
    agent = {
        "seed": 0,
        "models": {"separate": separate, "policy": {"class": "GaussianMixin", **policy}, "value": value},
        "memory": {"class": "RandomMemory", "memory_size": -1},
        "agent": {"class": "PPO", "rollouts": 4, "mini_batches": 1, "learning_epochs": 2, "learning_rate": 0.02}
        | {"experiment": experiment, **settings},
        "trainer": {"class": "SequentialTrainer", "timesteps": 8, "close_environment_at_exit": False, "headless": True},
    }
    env = gym.vector.SyncVectorEnv([lambda: Spaces(observations, limit)] * ENVS)
    runner = Runner(wrap_env(env, "gymnasium", verbose=False), copy.deepcopy(agent))
    runner.run()
    del agent["agent"]["experiment"]
    return agent, runner.agent


def write_skrl(release):
    policy = {
        "network": [{"name": "net", "input": "STATES", "layers": [4, 3], "activations": "elu"}],
        "output": "ACTIONS",
    }
    scaled = {"state_preprocessor": "RunningStandardScaler", "state_preprocessor_kwargs": None}
    with tempfile.TemporaryDirectory() as log:
        config, agent = train_skrl(log, gym.spaces.Box(1, 5, (WIDTHS["policy"],)), policy, **scaled)
        agent.set_running_mode("eval")
        seen = [observe() for _ in range(STEPS)]
        with torch.inference_mode():
            actions = [agent.act(groups["policy"], timestep=0, timesteps=0)[-1]["mean_actions"] for groups in seen]
        name = "checkpoints/agent_8.pt"
        save(f"skrl_{release}", Path(log, "run", name), name, config, seen, actions)


def save(name, checkpoint, place, agent, seen, actions):
    folder = FILES / name
    for path in (folder / "params", (folder / place).parent):
        path.mkdir(parents=True, exist_ok=True)
    shutil.copy(checkpoint, folder / place)
    (folder / "params/agent.yaml").write_text(yaml.safe_dump(copy.deepcopy(agent), sort_keys=False))
    stacked = {group: torch.stack([groups[group] for groups in seen]).numpy() for group in WIDTHS}
    np.savez(folder / "answers.npz", actions=torch.stack(actions).numpy(), **stacked)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        package, release = sys.argv[1].split("==")
        assert importlib.metadata.version(package) == release
        torch.manual_seed(0)
        (write_skrl if package == "skrl" else write_rsl_rl)(release)
    else:
        for requirement in RELEASES:
            with tempfile.TemporaryDirectory() as scratch:
                install = ["uv", "pip", "install", "-p", sys.executable, "--no-deps", "--target", scratch, requirement]
                subprocess.run(install, check=True)
                environment = os.environ | {"PYTHONPATH": scratch}
                subprocess.run([sys.executable, __file__, requirement], env=environment, cwd=scratch, check=True)
