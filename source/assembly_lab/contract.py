"""What a task may offer to the evaluator and the audit, which never import a task themselves.

A task opts in by adding ``assembly_lab_entry_point="module:NAME"`` to the keyword arguments of its Gymnasium
registration, where ``NAME`` is a :class:`TaskOffer`. Every field is optional.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym

if TYPE_CHECKING:
    import torch
    from isaaclab.envs import ManagerBasedRLEnv

OFFER_KEY = "assembly_lab_entry_point"

type Policy = Callable[[Any], torch.Tensor]
"""Observation groups in, actions of shape (num_envs, action_dim) out.

A policy with memory also has ``reset(dones)``, which is called after each step with a (num_envs,) mask.
"""


@dataclass(frozen=True)
class TaskOffer:
    """A task's knowledge of itself."""

    expert: Callable[[ManagerBasedRLEnv], Policy] | None = None
    """Builds the scripted expert, which acts through the task's own actions."""

    stages: tuple[str, ...] = ()
    """The stages of the job, in order."""

    stage: Callable[[ManagerBasedRLEnv], torch.Tensor] | None = None
    """Index into :attr:`stages` of the stage that each env is attempting now, shape (num_envs,)."""

    criterion: Callable[[ManagerBasedRLEnv], dict[str, torch.Tensor]] | None = None
    """Each named part of the success criterion, as it stands now; (num_envs,) masks."""

    measures: Callable[[ManagerBasedRLEnv], dict[str, torch.Tensor]] | None = None
    """Further quantities whose peak over an episode is reported; (num_envs,) each, with the unit in the name."""

    safe_force_n: float | None = None
    """The contact force that the part tolerates."""

    limit_joints: dict[str, str] | None = None
    """The joints for which touching a limit counts, as an articulation's name to a pattern. ``None`` means all."""

    pretrained: Path | None = None
    """The run folder of the shipped checkpoint."""


def task_offer(task: str) -> TaskOffer:
    """Return the offer of a registered task, or an empty one if it makes none."""
    entry_point = gym.spec(task).kwargs.get(OFFER_KEY)
    return pkgutil.resolve_name(entry_point) if entry_point else TaskOffer()
