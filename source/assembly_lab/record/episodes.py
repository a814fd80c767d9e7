"""From a rollout's steps to whole episodes, each with the observations from which its actions were chosen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from tensordict import TensorDict

from assembly_lab.contract import Policy
from assembly_lab.evaluation.scoring import Scorer
from assembly_lab.results.folder import Row
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.setup import Setup

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

type Arrays = dict[str, np.ndarray]

_ACTIONS, _REWARDS, _JOINTS, _GROUP, _IMAGE = "actions", "rewards", "joints", "group", "image"


@dataclass(frozen=True)
class Episode:
    """One episode. Each array has a row for each step, and the last row is the step that ended it."""

    row: Row
    """As an evaluation would score it, with the variables of its start."""
    observations: Arrays
    """Each group that is not an image, flattened."""
    images: Arrays
    """Each colour camera's bytes, shape (steps, height, width, 3)."""
    joint_positions: np.ndarray | None
    """Of the scene's ``robot``, if it has one."""
    actions: np.ndarray
    rewards: Arrays
    """What each term paid for the step's action."""
    initial_state: TensorDict
    """Isaac Lab's ``scene.get_state`` at the start, for one env."""

    def __len__(self) -> int:
        return len(self.actions)

    def flag(self, name: str) -> np.ndarray:
        """``success``, ``terminated`` or ``truncated`` for each step. Only the last can have it."""
        flags = np.zeros(len(self), dtype=bool)
        flags[-1] = self.row[name]
        return flags


def collect(setup: Setup, rollout: Rollout, policy: Policy) -> Iterator[list[Episode]]:
    """Run a rollout, and yield after each step the episodes that it ended."""
    env, scorer = rollout.env, Scorer(setup, rollout)
    slots = np.arange(env.num_envs)
    buffers: dict[tuple[str, str], np.ndarray] = {}
    sensed, starts = _sense(env, rollout.observations), _scene_state(env)
    for step in rollout.run(policy):
        index = step.steps.cpu().numpy() - 1
        for key, values in (sensed | {(_ACTIONS, ""): step.chosen, (_REWARDS, ""): step.rewards}).items():
            array = values.cpu().numpy()
            if key not in buffers:
                buffers[key] = np.empty((env.num_envs, env.max_episode_length, *array.shape[1:]), array.dtype)
            buffers[key][slots, index] = array

        rows, episodes = scorer.update(step), []
        slot_of = {episode: slot for slot, episode in enumerate(step.episodes.tolist())} if rows else {}
        for row in rows:
            slot = slot_of[row["episode"]]
            arrays = {key: buffer[slot, : row["steps"]].copy() for key, buffer in buffers.items()}
            episodes.append(_episode(row, arrays, rollout.reward_terms, starts[slot : slot + 1].clone()))
        if rows:
            ended = step.done.cpu()
            starts[ended] = _scene_state(env)[ended]
        sensed = _sense(env, rollout.observations)
        yield episodes


def _episode(row: Row, arrays: dict[tuple[str, str], np.ndarray], terms: list[str], start: TensorDict) -> Episode:
    groups, images = ({name: arrays[k, name] for k, name in arrays if k == kind} for kind in (_GROUP, _IMAGE))
    rewards = dict(zip(terms, arrays[_REWARDS, ""].T, strict=True))
    return Episode(row, groups, images, arrays.get((_JOINTS, "")), arrays[_ACTIONS, ""], rewards, start)


def _sense(env: ManagerBasedRLEnv, observations: TensorDict) -> dict[tuple[str, str], torch.Tensor]:
    """What the next action will be chosen from. A camera's own bytes stand in for the groups made of them."""
    sensors = env.scene.sensors.items()
    cameras = {name: sensor for name, sensor in sensors if "rgb" in getattr(sensor.cfg, "data_types", ())}
    sensed = {(_IMAGE, name): camera.data.output["rgb"].torch.clone() for name, camera in cameras.items()}
    for name, values in observations.flatten_keys(".").items():
        if values.ndim < 4 or not cameras:
            sensed[_GROUP, name] = values.reshape(env.num_envs, -1).float()
    if robot := env.scene.articulations.get("robot"):
        sensed[_JOINTS, ""] = robot.data.joint_pos.torch.clone()
    return sensed


def _scene_state(env: ManagerBasedRLEnv) -> TensorDict:
    state = TensorDict(env.scene.get_state(is_relative=True), batch_size=[env.num_envs])
    return state.filter_empty_().cpu().clone()
