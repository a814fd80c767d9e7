"""The policy and the observation scaler in a checkpoint of skrl's PyTorch agents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

from assembly_lab.config.data import agents_of, members
from assembly_lab.config.fields import section, value_at
from assembly_lab.config.runs import Run, checkpoint_number
from assembly_lab.contract import SHARED_STATE, agent_group
from assembly_lab.errors import InputError
from assembly_lab.rl.readers.skrl_network import Network
from assembly_lab.rl.saved_policy import (
    BUILD_IT_YOURSELF,
    Actor,
    Noise,
    SavedPolicy,
    Weights,
    bounds,
    load_tensors,
    read_file,
    refuse_nan,
    tensors,
)

if TYPE_CHECKING:
    from gymnasium.spaces import Box
    from tensordict import TensorDict

_CLASSES = ("gaussianmixin", "multivariategaussianmixin", "deterministicmixin")
_SCALER = "RunningStandardScaler"


@dataclass(frozen=True)
class _Scaler:
    mean: torch.Tensor
    std: torch.Tensor
    clip: float

    def to(self, device: str) -> _Scaler:
        return _Scaler(self.mean.to(device), self.std.to(device), self.clip)

    def __call__(self, group: torch.Tensor | TensorDict) -> object:
        """skrl scales a group as one row, in which the terms are in alphabetical order."""
        terms = {"": group} if isinstance(group, torch.Tensor) else {key: group[key] for key in sorted(group.keys())}
        rows = [term.flatten(1) for term in terms.values()]
        if (width := sum(row.shape[1] for row in rows)) != len(self.mean):
            raise RuntimeError(f"It normalises {len(self.mean)} values, not {width}.")
        scaled = ((torch.cat(rows, dim=1) - self.mean) / self.std).clamp(-self.clip, self.clip)
        parts = scaled.split([row.shape[1] for row in rows], dim=1)
        terms = {key: part.reshape(term.shape) for (key, term), part in zip(terms.items(), parts, strict=True)}
        return terms[""] if isinstance(group, torch.Tensor) else terms


@dataclass(frozen=True)
class _Agent:
    """The one agent of a checkpoint, or one of those that IPPO and MAPPO save together."""

    weights: Weights
    inputs: dict[str, _Scaler | None]
    """The group that holds its observations, and then any that holds its states, each with its scaler."""


class SkrlFile(SavedPolicy):
    """An ``agent_<n>.pt`` or a ``best_agent.pt``."""

    def __init__(self, run: Run, agent: Mapping[str, object]) -> None:
        super().__init__(run, agent)
        content, self.sha256 = read_file(self.path)
        saved, self.model = load_tensors(content, self.path), section(agent, "models.policy")
        self._reads_states = "STATES" in str(self.model) and not run.before_isaac_lab_3
        names = [] if "policy" in saved else agents_of(run.env)
        self.agents = [self._agent(members(saved.get(name)), agent_group(name), SHARED_STATE) for name in names]
        self.agents = self.agents or [self._agent(saved, "policy", "critic")]
        if (kind := str(self.model.get("class")).lower()) not in _CLASSES:
            raise InputError(f"The policy of {self.path} is a {self.model.get('class')}. {BUILD_IT_YOURSELF}")
        self.gaussian = "gaussian" in kind
        self.networks("cpu")
        self.groups = list(dict.fromkeys(group for each in self.agents for group in each.inputs))
        self.step = checkpoint_number(self.path)
        later = (checkpoint_number(path) or 0 for path in self.path.parent.iterdir())
        self._note_progress(value_at(agent, "trainer.timesteps"), "step", max(later) == self.step)

    def policy(self, observations: TensorDict, actions: Box, device: str) -> Actor:
        return self.tried(_Actor(self, actions, device), observations, actions)

    def networks(self, device: str) -> list[Network]:
        """Of each agent."""
        weights = [{key: value.to(device) for key, value in each.weights.items()} for each in self.agents]
        shared = value_at(self.agent, "models.separate") is False
        try:
            return [Network(self.model, each, shared=shared) for each in weights]
        except (ValueError, LookupError, TypeError, AttributeError, NameError, StopIteration) as error:
            reason = f"it, or the checkpoint, lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"The policy of {self.path} cannot be built from models.policy in the run's agent.yaml: {reason}. "
                f"{BUILD_IT_YOURSELF}"
            ) from error

    def _agent(self, saved: Mapping[str, object], observations: str, states: str) -> _Agent:
        if not (weights := tensors(saved.get("policy"))):
            raise InputError(
                f"{self.path} is not a checkpoint of one whole skrl agent: it holds no policy. Choose an "
                "agent_<n>.pt, from a run without store_separately."
            )
        refuse_nan(weights, self.path)
        # In skrl 1, the states were the observations. Its name for their scaler is still accepted.
        renamed = "observation_preprocessor" not in section(self.agent, "agent")
        setting = "state" if renamed else "observation"
        inputs = {observations: self._scaler(saved, setting, "observation", *["state"] * renamed)}
        if self._reads_states:
            inputs[states] = None if renamed else self._scaler(saved, "state", "state")
        return _Agent(weights, inputs)

    def _scaler(self, saved: Mapping[str, object], setting: str, *entries: str) -> _Scaler | None:
        field = f"agent.{setting}_preprocessor"
        if (name := value_at(self.agent, field)) is None:
            return None
        if name != _SCALER:
            raise InputError(f"The run's {field} is {name!r}, and a saved run may only name {_SCALER}.")
        state = next(filter(None, (tensors(saved.get(f"{entry}_preprocessor")) for entry in entries)), {})
        if not {"running_mean", "running_variance"} <= state.keys():
            raise InputError(f"{self.path} lacks the statistics of {field}, which the run's agent.yaml names.")
        options = section(self.agent, f"{field}_kwargs")
        std = state["running_variance"].float().sqrt() + _number(options, "epsilon", 1e-8)
        return _Scaler(state["running_mean"].float(), std, _number(options, "clip_threshold", 5.0))


class _Actor:
    def __init__(self, file: SkrlFile, actions: Box, device: str) -> None:
        self._file, self._networks, self._bounds = file, file.networks(device), bounds(actions, device)
        self._inputs = [{group: s and s.to(device) for group, s in each.inputs.items()} for each in file.agents]
        log_std = torch.cat([each.weights.get("log_std_parameter", torch.zeros(1)) for each in file.agents]).to(device)
        if file.model.get("clip_log_std", True):
            log_std = log_std.clamp(_number(file.model, "min_log_std", -20), _number(file.model, "max_log_std", 2))
        self._std = log_std.exp()

    def __call__(self, observations: TensorDict, noise: Noise | None = None) -> torch.Tensor:
        file, means = self._file, []
        for network, inputs in zip(self._networks, self._inputs, strict=True):
            seen = [_scaled(observations[group], scaler) for group, scaler in inputs.items()]
            means.append(network(seen[0], seen[-1]))
        actions = torch.cat(means, dim=1)
        if file.model.get("clip_mean_actions" if file.gaussian else "clip_actions"):
            actions = actions.clamp(*self._bounds)
        if noise:
            actions = actions + self._std * noise(actions)
        return actions.clamp(*self._bounds) if noise and file.model.get("clip_actions") else actions

    def reset(self, dones: torch.Tensor) -> None:
        """It has no memory."""


def _scaled(values: torch.Tensor | TensorDict, scaler: _Scaler | None) -> object:
    return scaler(values.float()) if scaler else values.float()


def _number(settings: Mapping[str, object], key: str, default: float) -> float:
    value = settings.get(key, default)
    if not isinstance(value, int | float):
        raise InputError(f"{key} in the run's agent.yaml is {value!r}, and must be a number.")
    return value
