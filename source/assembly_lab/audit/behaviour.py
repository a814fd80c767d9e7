"""One way of acting that an audit sets against finishing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

from assembly_lab.contract import Episodes, Policy
from assembly_lab.runtime.rollout import Rollout

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


@dataclass(frozen=True)
class AuditedBehaviour:
    """A behaviour in an audit, whether a script or a checkpoint."""

    name: str
    description: str
    build: Callable[[Rollout], Policy]
    check: Callable[[Episodes, Episodes], torch.Tensor]
    interfere: Callable[[ManagerBasedRLEnv, torch.Tensor], None] | None = None
    scripted: bool = False
    """A script that misses its aim leaves a cheat untried. A checkpoint that never cheats is only good news."""
