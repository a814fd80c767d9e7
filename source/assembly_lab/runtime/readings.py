"""What the evaluator reads from any task's scene. Every reading has one row for each env."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import torch

from assembly_lab.config.data import is_direct
from assembly_lab.runtime.setup import DEFAULT_FORCE_SENSOR
from assembly_lab.runtime.simulator import reported_sensor

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

type Reading = Callable[[ManagerBasedRLEnv], torch.Tensor]

LIMIT_MARGIN = 0.005
"""A joint touches a limit within this share of its range."""
_UNLIMITED_RANGE = 1e5


def peak_force(sensor_name: str, offered: Reading | None = None) -> Reading:
    """The largest force (N) on any of a sensor's bodies over the physics ticks of the last control step.

    With filters it is the sum of the magnitudes from the filtered bodies, so that opposed bodies do not cancel.
    What the task has ``offered`` takes the place of the default sensor.
    """
    if offered and sensor_name == DEFAULT_FORCE_SENSOR:
        return offered

    def read(env: ManagerBasedRLEnv) -> torch.Tensor:
        sensor = env.scene.sensors[reported_sensor(env, sensor_name)]
        ticks = env.cfg.decimation
        if sensor.cfg.filter_prim_paths_expr or sensor.cfg.filter_shape_prim_expr:
            loads = sensor.data.force_matrix_w_history.torch[:, :ticks].norm(dim=-1).sum(dim=-1)
        else:
            loads = sensor.data.net_forces_w_history.torch[:, :ticks].norm(dim=-1)
        return loads.amax(dim=(1, 2))

    return read


def at_joint_limit(env: ManagerBasedRLEnv, joints: dict[str, str] | None) -> tuple[list[str], Reading | None]:
    """The names of the chosen joints that have limits, and whether each is at one; shape (num_envs, joints)."""
    watched, names = [], []
    for name, pattern in (_driven_joints(env) if joints is None else joints).items():
        asset = env.scene.articulations[name]
        ids = torch.tensor(asset.find_joints(pattern)[0] if asset.num_joints else [], device=env.device).long()
        span = asset.data.joint_pos_limits.torch[0, ids].diff(dim=-1)[:, 0]
        if len(ids := ids[(span > 0) & (span < _UNLIMITED_RANGE)]):
            watched.append((asset, ids))
            names += [(name, asset.joint_names[index]) for index in ids.tolist()]

    def read(env: ManagerBasedRLEnv) -> torch.Tensor:
        touching = []
        for asset, ids in watched:
            low, high = asset.data.joint_pos_limits.torch[:, ids].unbind(dim=-1)
            share = (asset.data.joint_pos.torch[:, ids] - low) / (high - low)
            touching.append((share <= LIMIT_MARGIN) | (share >= 1 - LIMIT_MARGIN))
        return torch.cat(touching, dim=1)

    return [f"{asset}/{joint}" if len(watched) > 1 else joint for asset, joint in names], read if watched else None


def _driven_joints(env: ManagerBasedRLEnv) -> dict[str, list[str]]:
    """Patterns of the joints that the actions move; of every joint, if they move no articulation.

    A gripper that only opens and shuts is meant to reach its limits, and is left out.
    """
    driven: dict[str, list[str]] = {}
    if is_direct(env.cfg):
        return driven
    for term in (env.action_manager.get_term(name).cfg for name in env.action_manager.active_terms):
        if term.asset_name in env.scene.articulations and not hasattr(term, "open_command_expr"):
            names = env.scene[term.asset_name].find_joints(getattr(term, "joint_names", ".*"))[1]
            driven[term.asset_name] = sorted({*driven.get(term.asset_name, ()), *map(re.escape, names)})
    return driven or {name: [".*"] for name in env.scene.articulations}


def state(env: ManagerBasedRLEnv) -> list[torch.Tensor]:
    """The poses of every rigid object's and articulation's bodies, and the state of every joint."""
    scene = env.scene
    values = [asset.data.body_link_pose_w.torch for asset in (scene.rigid_objects | scene.articulations).values()]
    for asset in scene.articulations.values():
        values += [asset.data.joint_pos.torch, asset.data.joint_vel.torch]
    return values or [scene.env_origins]
