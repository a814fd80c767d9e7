"""What this machine has."""

from __future__ import annotations

import importlib.util
import platform
from importlib import metadata

import torch

from assembly_lab import machine

BACKENDS = {"ovphysx": "ovphysx", "newton_mjwarp": "mujoco_warp", "isaacsim_physx": "isaacsim"}
"""The module that each needs."""
_PACKAGES = ("assembly-lab", "isaaclab", "isaacsim", "ovphysx", "newton", "warp-lang", "torch", "rsl-rl-lib")
_CORES_A_RUN, _GPU_BYTES_A_RUN = 2, 10e9


def installed_backends() -> list[str]:
    return [name for name, module in BACKENDS.items() if importlib.util.find_spec(module)]


def room_for_runs(device: str) -> int:
    """How many runs the machine's cores and the GPU's free memory have room for at once."""
    runs = machine.cores() // _CORES_A_RUN
    if device != "cpu":
        runs = min(runs, int(torch.cuda.mem_get_info(device)[0] / _GPU_BYTES_A_RUN))
    return max(1, runs)


def describe(device: str) -> dict[str, str]:
    """The hardware and the versions, with no name of a user, host or folder."""
    found = {"system": f"{platform.system()} {platform.machine()}, {machine.cores()} cores", "device": device}
    if device != "cpu":
        gpu = torch.cuda.get_device_properties(device)
        found["device"] = f"{gpu.name}, {gpu.total_memory / 1e9:.0f} GB, CUDA {torch.version.cuda}"
    versions = {name: package.version for name in _PACKAGES for package in metadata.distributions(name=name)}
    return found | {"python": platform.python_version()} | versions
