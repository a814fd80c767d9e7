"""The wrist camera, and what a student that sees through it observes."""

from __future__ import annotations

import isaaclab.sim as sim_utils
import torch
from isaaclab.managers import EventTermCfg, ObservationGroupCfg, ObservationTermCfg
from isaaclab.sensors import CameraCfg
from isaaclab.utils import configclass
from isaaclab.utils.math import quat_from_matrix
from isaaclab_newton.renderers import NewtonWarpRendererCfg

from assembly_lab.envs.env_cfg import CAMERA_CPU_ENVS, GPU_ENVS, HAS_GPU, AssemblyEnvCfg
from assembly_lab.mdp import camera
from assembly_lab.mdp.actions import targets
from assembly_lab.robots.arm import ROBOT_PATH

type Vector = tuple[float, float, float]


def wrist_camera(hand_path: str, eye: Vector, lookat: Vector, up: Vector, width_over_distance: float) -> CameraCfg:
    """A 64x48 colour camera on a link. Points are in the link's frame (m); the last argument sets the field of view."""
    forward = torch.nn.functional.normalize(torch.tensor(lookat) - torch.tensor(eye), dim=0)
    left = torch.nn.functional.normalize(torch.linalg.cross(torch.tensor(up), forward), dim=0)
    turn = quat_from_matrix(torch.stack([forward, left, torch.linalg.cross(forward, left)], dim=1))
    return CameraCfg(
        prim_path=f"{ROBOT_PATH}/{hand_path}/camera",
        offset=CameraCfg.OffsetCfg(pos=eye, rot=tuple(round(value, 6) for value in turn.tolist()), convention="world"),
        spawn=sim_utils.PinholeCameraCfg(
            focal_length=10.0, horizontal_aperture=10.0 * width_over_distance, clipping_range=(0.005, 1.0)
        ),
        width=64,
        height=48,
        update_latest_camera_pose=True,
        renderer_cfg=NewtonWarpRendererCfg(enable_textures=False, enable_backface_culling=True),
    )


@configclass
class ProprioceptionCfg(ObservationGroupCfg):
    """What a real arm knows of itself: its encoders, and the targets that it was given."""

    joints = ObservationTermCfg(func=camera.joint_angles)
    hand_pose = ObservationTermCfg(func=camera.hand_pose, scale=10.0)
    target_lead = ObservationTermCfg(func=targets.target_lead)


@configclass
class ImageCfg(ObservationGroupCfg):
    rgb = ObservationTermCfg(func=camera.wrist_image, scale=1.0)


def add_wrist_camera(
    cfg: AssemblyEnvCfg, eye: Vector, lookat: Vector, up: Vector, width_over_distance: float, things: list[str]
) -> None:
    """Put a :func:`wrist_camera` on the arm's hand, and add a student's observations. ``policy`` stays the teacher's.

    Each episode varies the camera's mounting, and the colours of ``things``, which are prims of the env.
    """
    arm = cfg.arm()
    cfg.scene.num_envs = GPU_ENVS if HAS_GPU else CAMERA_CPU_ENVS
    setattr(cfg.scene, camera.CAMERA, wrist_camera(arm.hand_path, eye, lookat, up, width_over_distance))
    cfg.observations.proprioception = ProprioceptionCfg()
    cfg.observations.image = ImageCfg()
    params = {"things": things, "colour": 0.2, "shift_m": 0.002, "turn_rad": 0.02}
    vars(cfg.events)["appearance"] = EventTermCfg(func=camera.Appearance, mode="reset", params=params)
