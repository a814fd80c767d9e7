"""The policy that a setup names, built for a running env."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import torch

from assembly_lab import streams
from assembly_lab.config.data import is_direct
from assembly_lab.contract import Policy
from assembly_lab.rl.saved_policy import Noise, SavedPolicy
from assembly_lab.runtime.generators import generators_restored
from assembly_lab.runtime.quaternions import ScalarFirst
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.server import ServedPolicy
from assembly_lab.runtime.setup import Setup

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from tensordict import TensorDict


def build_policy(setup: Setup, rollout: Rollout) -> Policy:
    """The checkpoint's actor, a server, the task's expert, a baseline, or the user's own callable."""
    request, env = setup.request, rollout.env
    actions = env.single_action_space.shape[0]
    if setup.checkpoint:
        sampled = setup.protocol.action_mode == "sampled"
        noise = functools.partial(rollout.normal, "actions") if sampled else None
        return CheckpointPolicy(setup.checkpoint, env, rollout.observations, noise)
    if server := request.server:
        return ServedPolicy(server, setup.server_metadata, _term_widths(env), actions, rollout.episodes, rollout.steps)
    if request.make_policy:
        return request.make_policy(env)
    if callable(request.policy):
        return request.policy
    if request.policy == "expert" and setup.offer.expert:
        return setup.offer.expert(env)
    if request.policy == "baseline" and setup.offer.baseline:
        return setup.offer.baseline(env)
    if request.policy == "zero":
        return lambda _: torch.zeros(env.num_envs, actions, device=env.device)
    return lambda _: 2 * streams.uniform(setup.protocol.seed, "random", rollout.draws, rollout.steps, actions) - 1


class CheckpointPolicy:
    """A file's frozen actor in an env. With ``noise``, its actions are sampled."""

    def __init__(
        self, checkpoint: SavedPolicy, env: ManagerBasedRLEnv, observations: TensorDict, noise: Noise | None = None
    ) -> None:
        with generators_restored(env.device):  # Building a network draws numbers, which would change the task's starts.
            self._actor, self._noise = checkpoint.policy(observations, env.single_action_space, env.device), noise
        self._reorder = ScalarFirst(env) if checkpoint.scalar_first else None

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        return self._actor(self._reorder(observations) if self._reorder else observations, self._noise)

    def reset(self, dones: torch.Tensor) -> None:
        """Clear a recurrent actor's memory of the episodes that ended."""
        self._actor.reset(dones)


def _term_widths(env: ManagerBasedRLEnv) -> dict[str, dict[str, int]]:
    """Of each observation group that is one row of its terms."""
    if is_direct(env.cfg):
        return {}
    manager = env.observation_manager
    return {
        group: {name: int(shape[0]) for name, shape in zip(manager.active_terms[group], shapes, strict=True)}
        for group, shapes in manager.group_obs_term_dim.items()
        if manager.group_obs_concatenate[group] and all(len(shape) == 1 for shape in shapes)
    }
