"""Making the ``ovphysx`` backend work on a machine with no GPU and few cores."""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from assembly_lab import machine
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.sim import SimulationCfg

OVPHYSX_LIBRARIES = {"libGL.so.1": "libgl1", "libX11.so.6": "libx11-6", "libgomp.so.1": "libgomp1"}
"""The system's libraries that it links to and a server may lack, with their Debian packages."""


def prepare_simulator(physics: object) -> None:
    """Call between the launch and the creation of an env, with the config of its physics."""
    _allow_pinned_memory_without_cuda()
    if is_ovphysx(physics):
        require_libraries(OVPHYSX_LIBRARIES)
        _fit_physx_threads()


def require_libraries(packages: Mapping[str, str]) -> None:
    """Name those that are missing. ``ovphysx`` would only say that a version probe failed with code 99."""
    for library in packages:
        try:
            ctypes.CDLL(library)
        except OSError as error:
            raise InputError(
                f"The ovphysx backend needs {library}, even with no display: {error}. On Debian or Ubuntu, run "
                f"`apt-get install {' '.join(packages.values())}`."
            ) from error


def is_ovphysx(physics: object) -> bool:
    """Whether a physics config selects ``ovphysx``. No other backend needs that package."""
    from isaaclab_ov.physics import OvPhysxCfg

    return isinstance(physics, OvPhysxCfg)


def is_ovphysx_on_cpu(sim: SimulationCfg) -> bool:
    """Whether a simulation runs ``ovphysx`` on a CPU."""
    return is_ovphysx(sim.physics) and sim.device == "cpu"


def _allow_pinned_memory_without_cuda() -> None:
    """Isaac Lab 3.0.0 asks Warp 1.17 for pinned host memory, which cannot be had without a CUDA driver."""
    import warp as wp

    if not wp.is_cuda_available():
        cpu = wp.get_device("cpu")
        cpu.pinned_allocator = cpu.default_allocator


@functools.cache
def _fit_physx_threads() -> None:
    """Isaac Lab 3.0.0 always gives PhysX 8 workers, which spin against each other on fewer cores."""
    from isaaclab_ov._runtime import import_ovphysx

    ovphysx = import_ovphysx()
    config = ovphysx.PhysXConfig
    threads = int(os.environ.get("ASSEMBLY_LAB_PHYSX_THREADS", min(8, machine.cores())))

    def fitted(**options: object) -> object:
        return config(**{**options, "num_threads": threads})

    ovphysx.PhysXConfig = fitted
