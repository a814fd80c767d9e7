"""A checkpoint's networks, rebuilt from rsl_rl's own classes and frozen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from assembly_lab.config.agents import DISTRIBUTIONS, MODELS
from assembly_lab.config.fields import section, value_at
from assembly_lab.config.runs import Run, checkpoint_number, saved_config
from assembly_lab.errors import InputError
from assembly_lab.rl import old_checkpoints
from assembly_lab.rl.progress import read_progress
from assembly_lab.rl.saved_policy import (
    BUILD_IT_YOURSELF,
    Actor,
    Noise,
    SavedPolicy,
    load_tensors,
    read_file,
    refuse_nan,
    tensors,
)

if TYPE_CHECKING:
    from gymnasium.spaces import Box
    from rsl_rl.models import MLPModel
    from tensordict import TensorDict


@dataclass(frozen=True)
class CheckpointFile:
    """What an rsl_rl checkpoint holds, with its tensors on the CPU."""

    saved: dict[str, object]
    sha256: str

    @property
    def networks(self) -> dict[str, dict[str, torch.Tensor]]:
        """The weights of those of the actor, the student and the critic that it has."""
        found = {role: self.saved.get(f"{role}_state_dict") for role in ("actor", "student", "critic")}
        return {role: weights for role, weights in found.items() if isinstance(weights, dict)}

    @property
    def role(self) -> str:
        """The network that acts."""
        return "student" if "student" in self.networks else "actor"


def read_checkpoint(path: Path) -> CheckpointFile:
    """Read a checkpoint to train or play from. It is read as data, so that it runs no code, wherever it was saved.

    Raises:
        InputError: The file is damaged, holds anything but tensors and plain values, or has no usable policy.
    """
    file = _read(path)
    if old_checkpoints.ONE_MODEL in file.saved:
        raise InputError(f"{path} is from rsl_rl 2 or 3. It can be evaluated and audited, but not trained or played.")
    return file


def _read(path: Path) -> CheckpointFile:
    content, sha256 = read_file(path)
    saved = load_tensors(content, path)
    if old_checkpoints.ONE_MODEL in saved:
        try:
            saved |= {f"{role}_state_dict": each for role, each in old_checkpoints.split_networks(saved).items()}
        except ValueError as error:
            raise InputError(f"{path} holds a network of its own kind, with {error}. {BUILD_IT_YOURSELF}") from error
    file = CheckpointFile(saved, sha256)
    if file.role not in file.networks:
        raise InputError(f"{path} is not a checkpoint of rsl_rl: it holds neither an actor nor a student.")
    refuse_nan(tensors(file.networks[file.role]), path)
    return file


def acting_groups(agent: Mapping[str, object], role: str) -> list[str] | None:
    """The observation groups that an agent lists for the network that acts. Version 3 called its set ``policy``."""
    return _names(value_at(agent, f"obs_groups.{role}") or value_at(agent, "obs_groups.policy"))


def clipped(actions: torch.Tensor, agent: Mapping[str, object]) -> torch.Tensor:
    """The actions as Isaac Lab's wrapper for rsl_rl hands them to the env."""
    limit = agent.get("clip_actions")
    return actions.clamp(-limit, limit) if isinstance(limit, int | float) else actions


def _names(listed: object) -> list[str] | None:
    return list(map(str, listed)) if listed and isinstance(listed, list | tuple) else None


class Checkpoint(SavedPolicy):
    """A checkpoint of rsl_rl, from version 2 on."""

    def __init__(self, run: Run, agent: Mapping[str, object]) -> None:
        super().__init__(run, agent)
        file = _read(self.path)
        self.sha256, self.step = file.sha256, checkpoint_number(self.path)
        self._weights = {role: old_checkpoints.with_distribution(each) for role, each in file.networks.items()}
        self._one_model = old_checkpoints.ONE_MODEL in file.saved
        if not (run.env or self._one_model):  # Only the old ones were published without their runs.
            saved_config(run.folder, "env")  # That refuses it.
        self.role = file.role
        """The network that acts."""
        self.groups = acting_groups(agent, self.role)
        self.gaussian = "Gaussian" in str(value_at(self._settings(self.role), "distribution_cfg.class_name"))
        progress = read_progress(file.saved, run if run.env else None)
        self.unfinished = progress.unfinished(self.path.parent) if progress else None

    def policy(self, observations: TensorDict, actions: Box, device: str) -> Actor:
        return _Actor(self.actor(observations, actions.shape[0], device), self.agent, device)

    def actor(self, observations: TensorDict, action_dim: int, device: str) -> MLPModel:
        """The acting network with its normaliser, for an env with these observations and actions."""
        # Without an entry in obs_groups, rsl_rl takes the group of the network's own name, else "policy".
        groups = self.groups or [self.role if self.role in observations and not self._one_model else "policy"]
        return self._build(self.role, groups, observations, action_dim, device)

    def critic(self, observations: TensorDict, device: str) -> MLPModel | None:
        """The value network, if the checkpoint has one."""
        groups = _names(value_at(self.agent, "obs_groups.critic"))
        groups = groups or ["critic" if "critic" in observations else "policy"]
        return self._build("critic", groups, observations, 1, device) if "critic" in self._weights else None

    def _settings(self, role: str) -> dict[str, object]:
        names: list[tuple[str, object, tuple[str, ...]]] = []
        if self._one_model:
            settings = old_checkpoints.settings_of_one_model(self.agent, role, self._weights[role])
            if name := value_at(self.agent, "policy.class_name"):
                names.append(("agent.policy.class_name", name, old_checkpoints.POLICY_CLASSES))
        else:
            settings = old_checkpoints.current_settings(section(self.agent, role), self._weights[role])
        if not settings or not settings.get("activation", "elu"):
            raise InputError(f"{self.path} holds the network '{role}', but the run's agent.yaml does not describe it.")
        names.append((f"agent.{role}.class_name", settings.get("class_name"), MODELS))
        if distribution := settings.get("distribution_cfg"):
            name = distribution.get("class_name") if isinstance(distribution, Mapping) else distribution
            names.append((f"agent.{role}.distribution_cfg.class_name", name, DISTRIBUTIONS))
        for field, name, allowed in names:
            if name not in allowed:
                raise InputError(
                    f"{field} is {name!r}, and a saved run may only name {', '.join(allowed)}. "
                    "Build any other network yourself and pass it to assembly_lab.evaluation.evaluate."
                )
        return settings

    def _build(self, role: str, groups: list[str], observations: TensorDict, outputs: int, device: str) -> MLPModel:
        from rsl_rl import models

        settings = self._settings(role)
        if missing := [group for group in groups if group not in observations]:
            raise InputError(
                f"The {role} reads the observation groups {missing}; the task has {list(observations.keys())}."
            )
        model_class = getattr(models, str(settings.pop("class_name")))
        try:
            model = model_class(observations, {role: groups}, role, outputs, **settings)
            model.load_state_dict(self._weights[role])
        except (RuntimeError, TypeError, ValueError) as error:
            raise self.misfit(error) from error
        return model.to(device).eval().requires_grad_(False)


@dataclass(frozen=True)
class _Actor:
    model: MLPModel
    agent: Mapping[str, object]
    device: str

    def __call__(self, observations: TensorDict, noise: Noise | None = None) -> torch.Tensor:
        if noise is None:
            return clipped(self.model(observations), self.agent)
        # The model's own sample comes from torch's generator, where it depends on the env slot.
        with torch.random.fork_rng([self.device] if "cuda" in self.device else []):
            sample = self.model(observations, stochastic_output=True)
        return clipped(self.model.output_mean + self.model.output_std * noise(sample), self.agent)

    def reset(self, dones: torch.Tensor) -> None:
        self.model.reset(dones)
