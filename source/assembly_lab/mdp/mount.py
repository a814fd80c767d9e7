"""Where a camera sits on the robot."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import combine_frame_transforms, convert_camera_frame_orientation_convention

from assembly_lab.compat.renderer import pose_camera, render_on_every_core
from assembly_lab.compat.threads import torch_threads

if TYPE_CHECKING:
    from isaaclab.assets import Articulation
    from isaaclab.sensors import Camera


class Mount:
    """Carries a camera on the link that it was spawned under, in the same way on every backend."""

    def __init__(self, camera: Camera, robot: Articulation) -> None:
        self._robot, self._link = robot, robot.body_names.index(camera.cfg.prim_path.split("/")[-2])
        offset = camera.cfg.offset
        self._nominal = torch.tensor([*offset.pos, *offset.rot], device=robot.device).repeat(robot.num_instances, 1)
        self._convention, self._pose = offset.convention, self._nominal.clone()
        self.displace(slice(None), torch.zeros_like(self._pose[:, :3]), None)
        pose_camera(camera, self._in_world)
        render_on_every_core(torch_threads)

    def displace(self, env_ids: torch.Tensor | slice, shift: torch.Tensor, turn: torch.Tensor | None) -> None:
        """Move the camera from its configured place, by a shift (m) and a quaternion in its own frame."""
        nominal = self._nominal[env_ids]
        position, quaternion = combine_frame_transforms(nominal[:, :3], nominal[:, 3:], shift, turn)
        quaternion = convert_camera_frame_orientation_convention(quaternion, self._convention, "opengl")
        self._pose[env_ids] = torch.cat([position, quaternion], dim=1)

    def _in_world(self) -> tuple[torch.Tensor, torch.Tensor]:
        link = self._robot.data.body_link_pose_w.torch[:, self._link]
        return combine_frame_transforms(link[:, :3], link[:, 3:], self._pose[:, :3], self._pose[:, 3:])
