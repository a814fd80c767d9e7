"""Stable-Baselines3's SAC and hindsight replay on a goal task. Isaac Lab's launcher knows only its PPO."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import SAC, HerReplayBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from assembly_lab.errors import InputError
from assembly_lab.mdp.goals import ACHIEVED, DESIRED, REWARD, goal_features, reached

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

_PARTS = ("observation", ACHIEVED, DESIRED)


def stand_ins(steps: int, success_term: str = "success") -> dict[str, Callable[[Any], object]]:
    """What replaces each of some names in the launcher's backend. An iteration has ``steps``."""
    return {
        "Sb3VecEnvWrapper": lambda wrap: lambda *args, **options: GoalEnv(wrap(*args, **options), success_term),
        "PPO": lambda _: _Builder(),
        "LogEveryNTimesteps": lambda _: lambda n_steps: _LogIterations(steps),
    }


class GoalEnv(VecEnvWrapper):
    """Splits the observations as hindsight replay wants them, and prices any goal as the task's reward does.

    The task's success ends an episode, but says nothing of a goal that is put in its place. It therefore counts as a
    time-out, from which the learner bootstraps. Only a failure is an end.
    """

    def __init__(self, venv: VecEnv, success_term: str) -> None:
        self.task = cast("ManagerBasedRLEnv", venv.unwrapped)
        self._success_term = success_term
        observations, rewards = self.task.observation_manager, self.task.reward_manager
        weights = {name: rewards.get_term_cfg(name).weight for name in rewards.active_terms}
        if observations.active_terms["policy"][-2:] != [ACHIEVED, DESIRED] or list(weights) != [REWARD]:
            raise InputError(
                f"SAC needs a goal task: its policy group ends with {ACHIEVED} and {DESIRED}, and its only reward term "
                f"is {REWARD}."
            )
        if not self.task.cfg.compute_final_obs:
            raise InputError("Set env.compute_final_obs=true, or a stored step would lead into the next episode.")
        self._weight = weights[REWARD]
        self.goal_width = int(observations.group_obs_term_dim["policy"][-1][0])
        rows = self._split(np.zeros(venv.observation_space.shape or ()))
        super().__init__(venv, spaces.Dict({key: spaces.Box(-np.inf, np.inf, row.shape) for key, row in rows.items()}))

    def reset(self) -> dict[str, np.ndarray]:
        return self._split(self.venv.reset())

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        successes = self.task.termination_manager.get_term(self._success_term).cpu().numpy()
        for index in dones.nonzero()[0]:
            info = infos[index]
            info["terminal_observation"] = self._split(info["terminal_observation"])
            info["is_success"] = bool(successes[index])
            info["TimeLimit.truncated"] |= info["is_success"]
        return self._split(observations), rewards, dones, infos

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **options: Any) -> list[Any]:
        if method_name != "compute_reward":
            return super().env_method(method_name, *args, indices=indices, **options)
        return [self._weight * reached(*map(torch.as_tensor, args[:2])).numpy()]

    def _split(self, rows: Any) -> dict[str, np.ndarray]:
        parts = np.split(rows, [-2 * self.goal_width, -self.goal_width], axis=-1)
        return dict(zip(_PARTS, parts, strict=True))


class GoalFeatures(BaseFeaturesExtractor):
    """:func:`~assembly_lab.mdp.goals.goal_features`. A checkpoint's reader takes ``goal_width`` from its settings."""

    def __init__(self, space: spaces.Dict, goal_width: int) -> None:
        super().__init__(space, spaces.flatdim(space) - goal_width)

    def forward(self, observations: dict[str, torch.Tensor]) -> torch.Tensor:
        return goal_features(*(observations[name] for name in _PARTS))


class _Builder:
    """Is called as the launcher calls ``PPO``."""

    load = staticmethod(SAC.load)

    def __call__(
        self,
        policy: str,
        env: GoalEnv,
        *,
        algorithm: str,
        n_steps: int,
        hindsight: bool,
        n_sampled_goal: int,
        updates_per_step: float,
        policy_kwargs: dict[str, Any],
        **settings: Any,
    ) -> SAC:
        features = {
            "features_extractor_class": GoalFeatures,
            "features_extractor_kwargs": {"goal_width": env.goal_width},
        }
        first_episodes = env.num_envs * env.task.max_episode_length  # Hindsight replay draws only from whole episodes.
        if settings["buffer_size"] < 2 * first_episodes:
            raise InputError(f"With {env.num_envs} envs, agent.buffer_size must be at least {2 * first_episodes}.")
        if hindsight:
            settings |= {
                "replay_buffer_class": HerReplayBuffer,
                "replay_buffer_kwargs": {"n_sampled_goal": n_sampled_goal},
            }
        if settings["device"] == "auto":
            settings["device"] = env.task.device
        return SAC(
            policy,
            env,
            policy_kwargs=policy_kwargs | features,
            learning_starts=first_episodes,
            gradient_steps=max(1, round(updates_per_step * env.num_envs)),
            **settings,
        )


class _LogIterations(BaseCallback):
    """Logs the success rate after every so many steps of the envs, under the names that rsl_rl's runs have."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self._steps, self._ended = steps, list[bool]()

    def _on_step(self) -> bool:
        self._ended += [info["is_success"] for info in self.locals["infos"] if "is_success" in info]
        if self.n_calls % self._steps == 0:
            self.logger.record("Metrics/ended_episodes", len(self._ended))
            if self._ended:
                self.logger.record("Metrics/success_rate", float(np.mean(self._ended)))
            self.model.dump_logs()
            self._ended.clear()
        return True
