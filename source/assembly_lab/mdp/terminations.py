"""Endings. Each yields to those listed before it in the config, so an episode has exactly one outcome."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import torch
from isaaclab.managers import ManagerTermBase, TerminationTermCfg

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv

MIN_HOLD_STEPS = 5


def unless_ended(env: AssemblyEnv, ending: torch.Tensor) -> torch.Tensor:
    """Mask an ending by the terminations that have already fired on this step."""
    return ending & ~env.termination_manager.terminated


def invalid_state(env: AssemblyEnv, max_speed_m_s: float) -> torch.Tensor:
    """The physics broke down: a state or force is not finite, or the part moves impossibly fast."""
    state, robot = env.state, env.scene["robot"].data
    values = [state.peak_force[:, None], robot.joint_pos.torch, robot.joint_vel.torch]
    values += [value for body in state.bodies.values() for value in (body.pose, body.velocity)]
    too_fast = torch.stack([body.speed > max_speed_m_s for body in state.bodies.values()]).any(dim=0)
    return ~torch.cat(values, dim=1).isfinite().all(dim=1) | too_fast


def force_limit(env: AssemblyEnv, limit_n: float) -> torch.Tensor:
    """The part's contact with the fixture passed the force limit on some physics tick."""
    return unless_ended(env, env.state.peak_force > limit_n)


def time_out(env: AssemblyEnv) -> torch.Tensor:
    """The time limit passed with no other ending."""
    return unless_ended(env, env.episode_length_buf >= env.max_episode_length)


class HeldSuccess(ManagerTermBase):
    """The base of a success term: every part of a criterion holds on consecutive control steps."""

    def __init__(self, cfg: TerminationTermCfg, env: AssemblyEnv) -> None:
        super().__init__(cfg, env)
        self.steps_needed = max(MIN_HOLD_STEPS, math.ceil(cfg.params["hold_s"] / env.step_dt - 1e-6))
        self._steps_held = torch.zeros(self.num_envs, dtype=torch.long, device=self.device)
        self._succeeded = torch.zeros(self.num_envs, dtype=torch.bool, device=self.device)
        self.parts: dict[str, torch.Tensor] = {}
        """Each part of the criterion at the end of the last step."""

    def hold(self, **parts: torch.Tensor) -> torch.Tensor:
        """Count this step, and return where the criterion has now held for long enough."""
        self.parts = parts
        self._steps_held.add_(1).mul_(torch.stack(list(parts.values())).all(dim=0))
        self._succeeded[:] = unless_ended(self._env, self._steps_held >= self.steps_needed)
        return self._succeeded

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        ended = self._succeeded[env_ids].float()
        self._env.extras["log"] |= {"Metrics/success_rate": ended, "Metrics/ended_episodes": float(len(ended))}
        self._steps_held[env_ids] = 0
        self._succeeded[env_ids] = False


def success_parts(env: AssemblyEnv) -> dict[str, torch.Tensor]:
    """Each part of the task's success criterion at the end of the last step."""
    return env.termination_manager.get_term_cfg("success").func.parts
