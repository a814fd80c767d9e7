"""Isaac Lab 3 writes a quaternion as (x, y, z, w). A policy from an earlier version expects (w, x, y, z)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import torch

from assembly_lab.config.data import active, manager_terms, plain
from assembly_lab.config.fields import section, value_at
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv, ManagerBasedRLEnvCfg
    from tensordict import TensorDict

_QUATERNION, _POSE = 4, 7
"""The widths of a quaternion, and of a position with one."""


def quaternion_note(env_cfg: ManagerBasedRLEnvCfg) -> str:
    """Which observations are reordered for such a policy.

    Raises:
        InputError: Its actions hold a quaternion.
    """
    for name, term in section(plain(env_cfg), "actions").items():
        absolute_pose = value_at(term, "controller.command_type") == "pose"
        absolute_pose &= value_at(term, "controller.use_relative_mode") is False
        if absolute_pose or "pose_abs" in str(section(term, "controller_cfg").get("target_types")):
            raise InputError(
                f"The policy is from before Isaac Lab 3, so its action {name} holds a quaternion in another order. "
                "Reorder that in a function of your own, and pass it to assembly_lab.evaluation.evaluate."
            )
    terms = ", ".join(dict.fromkeys(term for _, term, _ in _quaternion_terms(env_cfg)))
    return (
        "The policy expects quaternions as (w, x, y, z). "
        + (f"Those in {terms} are reordered for it." if terms else "No observation term is known to hold one.")
        + " Any other term that holds one must give it in that order."
    )


class ScalarFirst:
    """Gives a copy of the observations in which each known quaternion has its scalar first."""

    def __init__(self, env: ManagerBasedRLEnv) -> None:
        self._orders: dict[tuple[str, ...], torch.Tensor] = {}
        for group, term, period in _quaternion_terms(env.cfg):
            manager = env.observation_manager
            widths = [int(shape[-1]) for shape in manager.group_obs_term_dim[group]]
            index = manager.active_terms[group].index(term)
            joined = manager.group_obs_concatenate[group]
            key, first = ((group,), sum(widths[:index])) if joined else ((group, term), 0)
            if widths[index] % period:
                raise InputError(f"The observation {term} has {widths[index]} values, so its quaternions are unknown.")
            order = self._orders.setdefault(key, torch.arange(sum(widths) if joined else widths[index]).to(env.device))
            # A history, or several bodies, repeat the period.
            repeats = order[first : first + widths[index]].view(-1, period)
            repeats[:, -_QUATERNION:] = repeats[:, -_QUATERNION:].roll(1, dims=1)

    def __call__(self, observations: TensorDict) -> TensorDict:
        reordered = observations.clone(recurse=False)
        for key, order in self._orders.items():
            reordered[key] = observations[key][..., order]
        return reordered


def _quaternion_terms(env_cfg: ManagerBasedRLEnvCfg) -> Iterator[tuple[str, str, int]]:
    """Each term that ends in a quaternion, by its function's name: its group, its name and its width."""
    for group_name, group in manager_terms(env_cfg, "observations").items():
        for name, term in active(group).items():
            function = str(value_at(settings := plain(term), "func")).rpartition(":")[2]
            command = plain(active(env_cfg.commands).get(str(value_at(settings, "params.command_name"))))
            is_pose = re.search(r"(UniformPose|ReOrientation|Reorient)Command$", str(value_at(command, "class_type")))
            if function == "body_pose_w" or (function == "generated_commands" and is_pose):
                yield group_name, name, _POSE
            elif re.search(r"(^|_)quat(_[wb]|_diff)?$|^(imu|pva)_orientation$", function):
                yield group_name, name, _QUATERNION
