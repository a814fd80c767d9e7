"""The kinds of gripper. A part is held by the friction of the fingers, and by nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

if TYPE_CHECKING:
    from isaaclab.assets import Articulation


@dataclass(frozen=True)
class ParallelGripper:
    """Two fingers that slide along the hand's y. Each joint reads its pad's distance from the TCP (m).

    They are the robot's last two joints.
    """

    joints: str
    """A pattern for the two."""
    max_opening_m: float
    """Between the pads."""
    stiffness_n_m: float
    """Of each finger's drive."""
    fingers: tuple[str, ...] = ()
    """The names of their links, which are children of the hand. A task that senses their contacts needs them."""
    pad_reach_m: float = 0.0
    """From the TCP to the fingertips."""

    def fingers_at(self, width_m: float, env_ids: torch.Tensor) -> torch.Tensor:
        """The joints' positions, shape (len(env_ids), 2), with the pads ``width_m`` apart."""
        return torch.full((len(env_ids), 2), width_m / 2, device=env_ids.device)

    def squeeze(self, robot: Articulation, env_ids: torch.Tensor, width_m: float, force_n: float) -> None:
        """Aim the fingers as far inside a part of that width as makes each of them press with ``force_n``."""
        targets = robot.actuators.target_command.position.torch
        targets[env_ids, -2:] = self.fingers_at(width_m, env_ids) - force_n / self.stiffness_n_m

    def open(self, robot: Articulation, env_ids: torch.Tensor) -> None:
        """Aim the fingers fully apart."""
        self.squeeze(robot, env_ids, self.max_opening_m, 0.0)


@dataclass(frozen=True)
class HingedJaw:
    """A fixed finger on the hand, and a jaw that closes on it from the hand's +x. The jaw is shut at 0 rad."""

    joint: str
    link: str
    """The jaw's, a child of the hand."""
    fixed_face_x_m: float
    """Of the fixed finger's tip, in the hand's frame."""
    lever_m: float
    """From the hinge to the jaw's tip."""
