"""What terms read: one instant of a task's parts and sensors, in every env.

Vectors have the world's axes, and every tensor's first dimension is the env.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cache, cached_property
from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import matrix_from_quat, quat_box_minus

from assembly_lab.quantities import BASE, Quantity

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv

PART_CONTACT = "part_contact"
"""The scene's name for the sensor of the contact between a part and the fixture."""


@cache
def _true_forces(sensor: str) -> Quantity:
    meaning = (
        f"What the contact sensor `{sensor}` gives: for each physics tick of the last step, newest first, the force on "
        "the part from each body that the sensor filters."
    )
    return Quantity(f"{sensor}_forces", "N", BASE, meaning, ("x_n", "y_n", "z_n"), measurable=False)


class BodyState:
    """Where one part is, and how it moves."""

    def __init__(self, pose: torch.Tensor, pose_before: torch.Tensor, step_dt: float) -> None:
        self.pose = pose
        """Position (m) and (x, y, z, w) quaternion in the world, shape (num_envs, 7)."""
        self.rotation: torch.Tensor = matrix_from_quat(pose[:, 3:])
        self.axis = self.rotation[:, :, 2]

        motion = [pose[:, :3] - pose_before[:, :3], quat_box_minus(pose[:, 3:], pose_before[:, 3:])]
        self.velocity = torch.cat(motion, dim=1) / step_dt
        """Linear (m/s), then angular (rad/s), from the motion over the last control step.

        The velocity that PhysX reports is no use here: for a gripped part it holds the solver's residual, which
        reads as much as 2 rad/s while the part stays put.
        """
        self.speed, self.spin = self.velocity.view(-1, 2, 3).norm(dim=2).T


class TaskState(ABC):
    """The base of ``env.state``. A task adds its own geometry, and says how far along each stage is."""

    load_sensors: tuple[str, ...] = (PART_CONTACT,)
    """The contact sensors that :attr:`peak_force` covers."""

    def __init__(self, env: AssemblyEnv, bodies: dict[str, BodyState]) -> None:
        self._env = env
        self.bodies = bodies
        """Each of ``cfg.part_names``."""
        self.peak_force = self.loads().amax(dim=1)
        """The largest of the :meth:`loads` (N)."""

    def loads(self) -> torch.Tensor:
        """The load (N) on each sensor at each tick, (num_envs, n). Magnitudes add, so opposed bodies do not cancel."""
        return torch.cat([self.contact_forces(sensor).norm(dim=-1).sum(dim=-1) for sensor in self.load_sensors], dim=1)

    def contact_forces(self, sensor: str) -> torch.Tensor:
        """The force (N) from each body that a contact sensor filters, at each tick of the last control step.

        The shape is (num_envs, ticks, bodies, 3), with the newest tick first.
        """
        return _true_forces(sensor).read(lambda: self._env.scene[sensor].data.force_matrix_w_history.torch[:, :, 0])

    @cached_property
    def wrist_wrench(self) -> torch.Tensor:
        """See :meth:`assembly_lab.robots.hand.Hand.wrench`. The scene needs the ``wrist`` sensor."""
        return self._env.hand.wrench()

    @property
    @abstractmethod
    def progress(self) -> dict[str, torch.Tensor]:
        """Each stage's potential, from 0 to 1."""


class OnePartState(TaskState):
    """For a task with one part: the fields of its :class:`BodyState`, and its contact with the fixture."""

    def __init__(self, env: AssemblyEnv, bodies: dict[str, BodyState]) -> None:
        super().__init__(env, bodies)
        (part,) = bodies.values()
        self.pose, self.rotation, self.axis = part.pose, part.rotation, part.axis
        self.velocity, self.speed, self.spin = part.velocity, part.speed, part.spin
        self.forces = self.contact_forces(PART_CONTACT)

    @property
    def mean_force(self) -> torch.Tensor:
        """The fixture's force on the part (N), averaged over the last control step, shape (num_envs, 3)."""
        return self.forces.sum(dim=2).mean(dim=1)
