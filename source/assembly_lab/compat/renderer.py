"""Reaching the scene that a camera draws, carrying the camera on a link, and drawing with more than one core."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import torch
    import warp as wp
    from isaaclab.sensors import Camera
    from newton import Model

_CPU_BUILD = {"optimization_level": 3, "cpu_compiler_flags": "-march=native -menable-no-nans"}
"""The same pixels in two thirds of the time. With no NaNs to allow for, each min and max is one instruction."""

_wanted: ContextVar[Callable[[], torch.Tensor] | None] = ContextVar("wanted", default=None)


def drawn_model(camera: Camera) -> Model:
    """The Newton model that the Warp renderer draws. Isaac Lab 3.0.0's colour events only draw colours at random."""
    return camera._renderer.backend.model


def pose_camera(camera: Camera, poses: Callable[[], tuple[torch.Tensor, torch.Tensor]]) -> None:
    """Have a camera take every env's position and quaternion (OpenGL's axes) from ``poses``.

    Under Isaac Sim, Isaac Lab 3.0.0 reads them from Fabric, which a headless step does not refresh.
    """
    import warp as wp

    def world_poses(indices: wp.array | None = None) -> tuple[SimpleNamespace, ...]:
        chosen = slice(None) if indices is None else wp.to_torch(indices).long()
        return tuple(SimpleNamespace(warp=wp.from_torch(each[chosen].contiguous())) for each in poses())

    camera._view.get_world_poses = world_poses


def render_on_every_core(threads: Callable[[], int]) -> None:
    """Warp 1.17 runs a kernel on one core, so Newton 1.6's renderer leaves the others idle. Give each some envs."""
    import warp as wp
    from newton._src.sensors.warp_raytrace import render_context

    render_context.wp = SimpleNamespace(**vars(wp) | {"launch": functools.partial(_launch_in_threads, threads)})


@contextlib.contextmanager
def drawing_only(envs: Callable[[], torch.Tensor]) -> Iterator[None]:
    """Within the block, :func:`render_on_every_core` leaves the pictures of envs outside this mask as they were."""
    token = _wanted.set(envs)
    try:
        yield
    finally:
        _wanted.reset(token)


def _launch_in_threads(
    cores: Callable[[], int], kernel: wp.Kernel, dim: int, inputs: list[Any], **options: object
) -> None:
    import warp as wp

    named = dict(zip((argument.label for argument in kernel.adj.args), inputs, strict=False))
    shapes_only = "out_color" in named and not named["bvh_particles_size"] and not named["triangle_mesh_id"]
    if not shapes_only or options["device"] != "cpu":
        wp.launch(kernel, dim, inputs, **options)
        return
    if kernel.module.options["optimization_level"] is None:
        wp.set_module_options(_CPU_BUILD, kernel.module)
    worlds, roots = named["world_count"], named["bvh_shapes_group_roots"].numpy()

    def recorded(first: int, end: int) -> tuple[wp.Launch, dict[str, object]]:
        """The launch for some envs, with the arrays that it points to. The last root is of what all envs share."""
        arguments = named | {
            name: array[first * len(array) // worlds : end * len(array) // worlds]
            for name, array in named.items()
            if name.startswith("out_") and array is not None
        }
        arguments["world_count"] = end - first
        arguments["camera_transforms"] = named["camera_transforms"][:, first:end]
        arguments["bvh_shapes_group_roots"] = wp.array([*roots[first:end], roots[-1]], dtype=wp.int32, device="cpu")
        size = dim // worlds * (end - first)
        return wp.launch(kernel, size, list(arguments.values()), record_cmd=True, **options), arguments

    wanted, threads = _wanted.get(), cores()
    envs = wanted().nonzero()[:, 0].tolist() if wanted else list(range(worlds))
    share = math.ceil(len(envs) / threads)
    # Neighbours that fall to the same thread are drawn in one launch.
    runs = itertools.groupby(enumerate(envs), lambda pair: (pair[1] - pair[0], pair[0] // share))
    parts = [recorded(run[0][1], run[-1][1] + 1) for run in (list(group) for _, group in runs)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda part: part[0].launch(), parts))
