"""A Stable-Baselines3 ``MlpPolicy``, or the SAC policy of a goal task, and its ``VecNormalize`` statistics.

The zip file holds the weights as tensors and the settings as JSON, in which whatever is not plain data is a pickle. The
statistics are a pickle too. None of them is unpickled into objects.
"""

from __future__ import annotations

import base64
import io
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch.nn import functional

from assembly_lab.config.fields import section, value_at
from assembly_lab.config.runs import Run, checkpoints_in
from assembly_lab.errors import InputError
from assembly_lab.mdp.goals import goal_features
from assembly_lab.rl.readers import inert_pickle
from assembly_lab.rl.readers.inert_pickle import array, attribute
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
    from tensordict import TensorDict

MAX_UNPACKED_BYTES = 1_000_000_000
_ACTIVATIONS = ("CELU", "ELU", "GELU", "LeakyReLU", "Mish", "ReLU", "SELU", "SiLU", "Sigmoid", "Softplus", "Tanh")
_KNOWN_WEIGHTS = re.compile(r"log_std|(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.(weight|bias)")
_SAC_WEIGHTS = re.compile(r"(actor\.(latent_pi\.\d+|mu|log_std)|critic(_target)?\.qf\d+\.\d+)\.(weight|bias)")
_GOAL_FEATURES = "<class 'assembly_lab.rl.hindsight.GoalFeatures'>"
_SAC_LOG_STD = (-20.0, 2.0)


@dataclass(frozen=True)
class _Normaliser:
    mean: np.ndarray
    std: np.ndarray
    clip: float


class Sb3File(SavedPolicy):
    """A ``model.zip``, or one of the checkpoints that are saved on the way to it."""

    def __init__(self, run: Run, agent: Mapping[str, object]) -> None:
        super().__init__(run, agent)
        content, self.sha256 = read_file(self.path)
        data, weights = self._unzip(content)
        self.weights = tensors(load_tensors(weights, self.path))
        module, options = value_at(data, "policy_class.__module__"), section(data, "policy_kwargs")
        self.is_sac = module == "stable_baselines3.sac.policies"
        features, width = (
            options.get("features_extractor_class"),
            value_at(options, "features_extractor_kwargs.goal_width"),
        )
        self.goal_width = width if self.is_sac and features == _GOAL_FEATURES and isinstance(width, int) else 0
        boxes = {of: "Box" in str(section(data, f"{of}_space").get(":type:")) for of in ("observation", "action")}
        is_mlp = boxes["action"] and (self.goal_width or (features is None and boxes["observation"]))
        is_mlp = is_mlp and (self.is_sac or module == "stable_baselines3.common.policies")
        head, known = ("actor.mu", _SAC_WEIGHTS) if self.is_sac else ("action_net", _KNOWN_WEIGHTS)
        if not (is_mlp and f"{head}.weight" in self.weights and all(map(known.fullmatch, self.weights))):
            raise InputError(
                f"{self.path} is not an MlpPolicy of PPO, A2C or SAC with continuous actions. {BUILD_IT_YOURSELF}"
            )
        refuse_nan(self.weights, self.path)
        self.activation = self._activation(
            options.get("activation_fn") or str(torch.nn.ReLU if self.is_sac else torch.nn.Tanh)
        )
        self.squashes = self.is_sac or options.get("squash_output") is True
        self.gaussian = not data.get("use_sde")
        try:
            space = inert_pickle.load(base64.b64decode(str(section(data, "action_space")[":serialized:"])))
            self.low, self.high = array(attribute(space, "low")), array(attribute(space, "high"))
        except Exception as error:  # A damaged pickle can raise almost anything.
            raise InputError(f"Cannot read the action space in {self.path}: {error}. Copy it again.") from error
        self.normaliser = self._read_normaliser()
        self.step = steps if isinstance(steps := data.get("num_timesteps"), int) else None
        self._note_progress(data.get("_total_timesteps"), "env-step", _is_last(run))

    def policy(self, observations: TensorDict, actions: Box, device: str) -> Actor:
        return self.tried(_Actor(self, device), observations, actions)

    def _unzip(self, content: bytes) -> tuple[dict[str, object], bytes]:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(archive.getinfo(name).file_size for name in ("data", "policy.pth")) > MAX_UNPACKED_BYTES:
                    raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
                return dict(json.loads(archive.read("data"))), archive.read("policy.pth")
        except Exception as error:  # As do zipfile and its decompressors.
            raise InputError(
                f"{self.path} is truncated, or is not a checkpoint of Stable-Baselines3 ({error}). Copy it again."
            ) from error

    def _activation(self, saved: object) -> torch.nn.Module:
        """The JSON has the class as it prints, beside the pickle."""
        for name in _ACTIVATIONS:
            if saved == str(kind := getattr(torch.nn, name)):
                return kind()
        raise InputError(f"{self.path} has the activation {saved}, and not one of torch's usual. {BUILD_IT_YOURSELF}")

    def _read_normaliser(self) -> _Normaliser | None:
        name = self.path.stem.replace("model", "model_vecnormalize", 1) if "model" in self.path.stem else ""
        path = self.path.with_name(f"{name or f'{self.path.stem}_vecnormalize'}.pkl")
        if not path.is_file():
            if not self.agent.get("normalize_input"):
                return None
            raise InputError(
                f"{self.path} was trained on normalised observations, and their statistics, {path.name}, are not "
                "beside it. Isaac Lab saves them only as training ends, for model.zip. Evaluate that, with its "
                "model_vecnormalize.pkl."
            )
        content, self.other_files[path.name] = read_file(path)
        try:
            saved = inert_pickle.load(content)
            if not attribute(saved, "norm_obs"):
                return None
            mean, variance = (array(attribute(attribute(saved, "obs_rms"), key)) for key in ("mean", "var"))
            epsilon, clip = (float(str(attribute(saved, key))) for key in ("epsilon", "clip_obs"))
        except Exception as error:
            raise InputError(
                f"{path} is truncated, or is not what VecNormalize saves ({error}). Copy it again."
            ) from error
        return _Normaliser(mean, np.sqrt(variance + epsilon), clip)


def _is_last(run: Run) -> bool:
    try:
        return checkpoints_in(run.folder)[-1].name == run.checkpoint.name
    except InputError:
        return True


class _Actor:
    def __init__(self, file: Sb3File, device: str) -> None:
        self._file = file
        self._weights = {key: value.to(device) for key, value in file.weights.items()}
        body = "actor.latent_pi" if file.is_sac else "mlp_extractor.policy_net"
        found = (re.fullmatch(rf"{body}\.(\d+)\.weight", key) for key in file.weights)
        self._hidden = [f"{body}.{n}" for n in sorted(int(match[1]) for match in found if match)]
        self._low, self._high = (torch.tensor(end, device=device).float() for end in (file.low, file.high))
        if normaliser := file.normaliser:
            self._mean, self._std = (torch.tensor(each, device=device) for each in (normaliser.mean, normaliser.std))

    def __call__(self, observations: TensorDict, noise: Noise | None = None) -> torch.Tensor:
        values = observations["policy"]
        if normaliser := self._file.normaliser:
            if values.shape[1:] != self._mean.shape:
                raise RuntimeError(f"It normalises {tuple(self._mean.shape)} values, not {tuple(values.shape[1:])}.")
            values = ((values - self._mean) / self._std).clamp(-normaliser.clip, normaliser.clip)
        values = values.float().flatten(1)
        if width := self._file.goal_width:
            values = goal_features(*values.tensor_split([-2 * width, -width], dim=1))
        for layer in self._hidden:
            values = self._file.activation(self._linear(layer, values))
        sac = self._file.is_sac
        actions = self._linear("actor.mu" if sac else "action_net", values)
        if noise:
            log_std = self._linear("actor.log_std", values).clamp(*_SAC_LOG_STD) if sac else self._weights["log_std"]
            actions = actions + log_std.exp() * noise(actions)
        if self._file.squashes:
            return self._low + (actions.tanh() + 1) / 2 * (self._high - self._low)
        return actions.clamp(self._low, self._high)

    def reset(self, dones: torch.Tensor) -> None:
        """It has no memory."""

    def _linear(self, layer: str, values: torch.Tensor) -> torch.Tensor:
        return functional.linear(values, self._weights[f"{layer}.weight"], self._weights[f"{layer}.bias"])
