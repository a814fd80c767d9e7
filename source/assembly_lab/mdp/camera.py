"""What a camera student observes, and the randomisation of how things look to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
import warp as wp
from isaaclab.managers import EventTermCfg, ManagerTermBase
from isaaclab.utils.math import quat_from_euler_xyz

from assembly_lab import compat
from assembly_lab.errors import InputError
from assembly_lab.mdp.starts import start_term
from assembly_lab.quantities import Quantity
from assembly_lab.robots.arm import joint_positions

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

CAMERA = "wrist_camera"
IMAGE = Quantity(
    "wrist_image",
    "0 to 255",
    "camera",
    "The picture of the contract's camera, in rows from the top and columns from the left.",
    ("red", "green", "blue"),
)


def wrist_image(env: ManagerBasedRLEnv) -> torch.Tensor:
    """Red, green and blue from -0.5 to 0.5, shape (num_envs, 3, height, width)."""
    return IMAGE.read(lambda: env.scene[CAMERA].data.output["rgb"].torch).permute(0, 3, 1, 2) / 255 - 0.5


def joint_angles(env: ManagerBasedRLEnv) -> torch.Tensor:
    """The encoders (rad; m for a finger)."""
    return joint_positions(env.scene["robot"])


def hand_pose(env: ManagerBasedRLEnv) -> torch.Tensor:
    """The hand's task-space coordinates, which follow from the encoders."""
    return env.action_manager.get_term("arm").hand()


class Appearance(ManagerTermBase):
    """Varies each thing's colour and the camera's mounting. Both follow from the episode's start, and move nothing.

    Each of red, green and blue changes by up to ``colour``, and the mounting by up to ``shift_m`` along and
    ``turn_rad`` about each axis.
    """

    follows_start = True

    def __init__(self, cfg: EventTermCfg, env: ManagerBasedRLEnv) -> None:
        super().__init__(cfg, env)
        model, things = compat.drawn_model(env.scene[CAMERA]), cfg.params["things"]
        owners = [next((i for i, t in enumerate(things) if f"/{t}/" in label), -1) for label in model.shape_label]
        if missing := [thing for index, thing in enumerate(things) if index not in owners]:
            raise InputError(f"env.events.appearance.params.things names {missing}, which the scene does not draw.")
        owner = torch.tensor(owners, device=self.device)
        self._colours = wp.to_torch(model.shape_color)
        self._shapes = (owner >= 0).nonzero()[:, 0]
        self._shape_env, self._shape_thing = wp.to_torch(model.shape_world)[self._shapes].long(), owner[self._shapes]
        self._nominal = self._colours[self._shapes]
        self._tints = torch.zeros(self.num_envs, len(things), 3, device=self.device)
        self._all_envs = torch.arange(self.num_envs, device=self.device)

    def __call__(
        self,
        env: ManagerBasedRLEnv,
        env_ids: torch.Tensor | slice,
        things: list[str],
        colour: float,
        shift_m: float,
        turn_rad: float,
    ) -> None:
        ids, start = self._all_envs[env_ids], start_term(env)
        self._tints[ids] = colour * start.follow("colours", ids, 3 * len(things)).view(len(ids), -1, 3)
        self._colours[self._shapes] = (self._nominal + self._tints[self._shape_env, self._shape_thing]).clamp(0, 1)

        shift, turn = start.follow("camera", ids, 6).split(3, dim=1)
        env.camera_mount.displace(ids, shift_m * shift, quat_from_euler_xyz(*(turn_rad * turn).T))
