"""Checkpoints of rsl_rl 2, 3 and 4, renamed so that the classes of rsl_rl 5 load them. No weight changes."""

from __future__ import annotations

import re
from collections.abc import Mapping

import torch

from assembly_lab.config.fields import section
from assembly_lab.rl.saved_policy import Weights, tensors

ONE_MODEL = "model_state_dict"
"""Before version 4, all the networks were one module."""
POLICY_CLASSES = ("ActorCritic", "ActorCriticRecurrent", "StudentTeacher", "StudentTeacherRecurrent")
_STD = {"std": "distribution.std_param", "log_std": "distribution.log_std_param"}
_NOISE_SETTINGS = ("stochastic", "init_noise_std", "noise_std_type", "state_dependent_std")
_NORMALISERS = {
    "actor": ("obs_norm_state_dict",),
    "student": ("obs_norm_state_dict",),
    "critic": ("privileged_obs_norm_state_dict", "critic_obs_norm_state_dict"),
}
"""Where version 2 saved each network's normaliser, which was the runner's."""


def split_networks(saved: Mapping[str, object]) -> dict[str, dict[str, torch.Tensor]]:
    """The networks of a checkpoint of version 2 or 3, by role.

    Raises:
        ValueError: It has weights that none of rsl_rl's own classes has.
    """
    weights, networks = tensors(saved[ONE_MODEL]), {}
    left = {key for key in weights if not re.match(r"teacher|memory_t\.|(log_)?std$", key)}
    for role, entries in _NORMALISERS.items():
        names = {role: "mlp", f"memory_{role[0]}": "rnn", f"{role}_obs_normalizer": "obs_normalizer"}
        own = {key: key.partition(".") for key in weights if key.partition(".")[0] in names}
        left -= own.keys()
        network = {f"{names[head]}.{rest}": weights[key] for key, (head, _, rest) in own.items()}
        if network:
            network |= {f"obs_normalizer.{k}": v for entry in entries for k, v in tensors(saved.get(entry)).items()}
            if "obs_normalizer._mean" in network:
                network.setdefault("obs_normalizer.count", torch.tensor(0))
            noise = {} if role == "critic" else {key: weights[key] for key in _STD if key in weights}
            networks[role] = with_distribution(network | noise)
    if left:
        raise ValueError(", ".join(sorted({key.partition(".")[0] for key in left})))
    return networks


def with_distribution(weights: Weights) -> dict[str, torch.Tensor]:
    """A network's weights, with the standard deviation where version 5 keeps it."""
    return {_STD.get(key, key): value for key, value in weights.items()}


def settings_of_one_model(agent: Mapping[str, object], role: str, weights: Weights) -> dict[str, object]:
    """The settings of a network of version 2 or 3.

    They are read from its weights wherever those show them. Isaac Lab has saved flags that rsl_rl then ignored.
    """
    layers = sorted((int(match[1]), key) for key in weights if (match := re.fullmatch(r"mlp\.(\d+)\.weight", key)))
    own = section(agent, "policy") or section(agent, role)
    settings: dict[str, object] = {
        "class_name": "MLPModel",
        "hidden_dims": [len(weights[key]) for _, key in layers[:-1]],
        "activation": own.get("activation"),
        "obs_normalization": "obs_normalizer._mean" in weights,
        "distribution_cfg": None if role == "critic" else _distribution(own, weights),
    }
    if (recurrent := weights.get("rnn.rnn.weight_hh_l0")) is not None:
        gates, width = recurrent.shape
        settings |= {
            "class_name": "RNNModel",
            "rnn_type": "lstm" if gates == 4 * width else "gru",
            "rnn_hidden_dim": width,
            "rnn_num_layers": sum(key.startswith("rnn.rnn.weight_hh_l") for key in weights),
        }
    return settings


def current_settings(settings: Mapping[str, object], weights: Weights) -> dict[str, object]:
    """The settings of a network of version 4 or 5, as version 5 takes them."""
    current = {key: value for key, value in settings.items() if key not in _NOISE_SETTINGS}
    if settings.get("stochastic") is True and not settings.get("distribution_cfg"):
        current["distribution_cfg"] = _distribution(settings, weights)
    return current


def _distribution(settings: Mapping[str, object], weights: Weights) -> dict[str, object]:
    for kind, key in (("scalar", _STD["std"]), ("log", _STD["log_std"])):
        if key in weights:
            return {"class_name": "GaussianDistribution", "std_type": kind}
    return {"class_name": "HeteroscedasticGaussianDistribution", "std_type": settings.get("noise_std_type", "scalar")}
