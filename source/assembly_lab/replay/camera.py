"""Pictures of recorded poses, from the ray tracer behind Isaac Lab's Warp renderer. It needs no GPU or display."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import newton
import numpy as np
import warp as wp
from newton.sensors import SensorTiledCamera
from PIL import Image
from scipy.spatial.transform import Rotation

from assembly_lab import machine
from assembly_lab.compat.renderer import render_on_every_core
from assembly_lab.replay.recording import FIELD_OF_VIEW_RAD, Recording

_OVERSAMPLING = 1.5
_BACKGROUND_ABGR = 0xFFF6F2EF
_STILL = 2e-4
"""A change in any position (m) or quaternion below which the last picture serves again."""
_MAX_AT_ONCE = 8


def pictures(recording: Recording, width: int, height: int) -> Iterator[Image.Image]:
    """One picture for each frame."""
    wp.config.log_level = wp.LOG_WARNING
    poses, builder = recording.poses, newton.ModelBuilder()
    for _ in range(poses.shape[1]):
        builder.add_link(mass=1.0, inertia=wp.mat33(np.eye(3)))
    drawn_only = builder.ShapeConfig(density=0.0, has_shape_collision=False, has_particle_collision=False)
    for shape in recording.shapes:
        mesh = newton.Mesh(shape.vertices, shape.faces.ravel(), compute_inertia=False)
        builder.add_shape_mesh(shape.body, mesh=mesh, cfg=drawn_only, color=tuple(shape.colour))
    # Several frames are drawn at once, each in a world of its own, so that each can have a core.
    render_on_every_core(machine.cores)
    worlds, copies = min(machine.cores(), _MAX_AT_ONCE), newton.ModelBuilder()
    copies.replicate(builder, worlds)
    model = copies.finalize(skip_all_validations=True)
    state, sensor = model.state(), SensorTiledCamera(model, load_textures=False)

    eye, target = recording.camera()
    back = (eye - target) / np.linalg.norm(eye - target)
    right = np.cross([0.0, 1e-6, 1.0], back)
    right /= np.linalg.norm(right)
    turn = Rotation.from_matrix(np.stack([right, np.cross(back, right), back], axis=1)).as_quat()
    camera = wp.array([[[*eye, *turn]] * worlds], dtype=wp.transformf)
    light = -(back + 0.5 * right + [0.0, 0.0, 0.7])
    sensor.utils.create_default_light(enable_shadows=False, direction=wp.vec3f(light / np.linalg.norm(light)))
    size = (round(_OVERSAMPLING * width), round(_OVERSAMPLING * height))
    rays = sensor.utils.compute_camera_rays_pinhole(*size, camera_fovs=FIELD_OF_VIEW_RAD)
    colours, clear = sensor.utils.create_color_image_output(*size), sensor.ClearData(clear_color=_BACKGROUND_ABGR)

    for batch in itertools.batched(_stills(poses), worlds):
        state.body_q.assign(np.resize([pose for pose, _ in batch], (worlds * poses.shape[1], 7)))
        model.bvh_refit_shapes(state)
        sensor.update(state, camera, rays, color_image=colours, clear_data=clear)
        drawn = colours.numpy().view(np.uint8).reshape(worlds, size[1], size[0], 4)[..., :3]
        for pixels, (_, frames) in zip(drawn, batch, strict=False):
            yield from [Image.fromarray(pixels).resize((width, height), Image.Resampling.LANCZOS)] * frames


def _stills(poses: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """The poses that need a picture, each with the number of frames that it serves."""
    first = 0
    for index, pose in enumerate(poses):
        if np.abs(pose - poses[first]).max(initial=0) > _STILL:
            yield poses[first], index - first
            first = index
    yield poses[first], len(poses) - first
