"""What a real arm can sense: its encoders, a wrist sensor and its own actions.

Vectors have the world's axes. Noise and bias follow from the episode and its step, so two policies that are given one
episode meet the same errors. Their sizes are the start variables of :mod:`.uncertainty`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import quat_apply

from assembly_lab import streams
from assembly_lab.mdp.starts import start_term
from assembly_lab.quantities import simulated_error

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv

# rsl_rl's normaliser adds 0.01 to each deviation, so small quantities are scaled up.
VELOCITY_SCALE = (100.0, 100.0, 100.0, 10.0)
WRENCH_SCALE = (1.0, 1.0, 1.0, 100.0, 100.0, 100.0)


def position_noise(env: AssemblyEnv) -> torch.Tensor:
    """The encoders' error in the hand's position at this step (m), shape (num_envs, 3)."""
    return start_variables(env, ["position_noise_m"]) * normal(env, "position", env.scene.env_origins)


def hand_yaw(env: AssemblyEnv) -> torch.Tensor:
    """The hand's angle about z (rad), shape (num_envs, 1)."""
    return env.action_manager.get_term("arm").hand()[:, 3:]


def hand_velocity(env: AssemblyEnv) -> torch.Tensor:
    """Along x, y and z (m/s) and about z (rad/s). The noise has the same size in both units."""
    velocity = env.hand.velocity()
    velocity = torch.cat([velocity[:, :3], velocity[:, 5:]], dim=1)
    return velocity + start_variables(env, ["velocity_noise_m_s"]) * normal(env, "velocity", velocity)


def true_wrench_beyond_tcp(env: AssemblyEnv, distance_m: float | torch.Tensor) -> torch.Tensor:
    """The load on the hand, with a held part's weight and without its own: force (N), then torque (N m).

    The torque is about the point ``distance_m`` beyond the TCP, along the hand's axis.
    """
    force, torque = env.hand.wrench().split(3, dim=1)
    to_point = torch.nn.functional.pad((torch.ones_like(force[:, 0]) * distance_m)[:, None], (2, 0))
    torque = torque - torch.linalg.cross(quat_apply(env.hand.tcp_pose()[:, 3:], to_point), force)
    return torch.cat([force, torque], dim=1)


def wrench_beyond_tcp(env: AssemblyEnv, distance_m: float | torch.Tensor) -> torch.Tensor:
    """:func:`true_wrench_beyond_tcp`, with the sensor's bias and noise."""
    wrench = true_wrench_beyond_tcp(env, distance_m)
    bias = start_variables(env, ["force_bias_n", "torque_bias_nm"]).repeat_interleave(3, dim=1)
    noise = start_variables(env, ["force_noise_n", "torque_noise_nm"]).repeat_interleave(3, dim=1)
    bias = simulated_error(bias * start_term(env).follow("wrist_bias", slice(None), 6))
    return wrench + bias + noise * normal(env, "wrist", wrench)


def last_motion(env: AssemblyEnv) -> torch.Tensor:
    """The four motion actions that the policy sent last, whether or not they have arrived."""
    return env.action_manager.action[:, :4].clamp(-1.0, 1.0)


def start_variables(env: AssemblyEnv, names: list[str]) -> torch.Tensor:
    """Some of the variables of each env's episode, shape (num_envs, len(names)). No arm senses these."""
    return torch.stack([start_term(env).value(name) for name in names], dim=1)


def normal(env: AssemblyEnv, sensor: str, like: torch.Tensor) -> torch.Tensor:
    """Standard normal numbers, with the shape of ``like``, for a sensor's noise at this step of each episode."""
    return simulated_error(streams.normal(0, f"{sensor}_noise", start_term(env).keys, env.episode_length_buf, like))
