"""What a study's jobs ask of a cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping

from omegaconf import OmegaConf

from assembly_lab.config.devices import choose_device
from assembly_lab.config.fields import value_at

DAY_MIN = 24 * 60
CORES, MEMORY_GB = 4, 16
_SLURM_GPUS = ("gres", "gpus_per_task", "gpus_per_node")


def job_device(launcher: str, settings: Mapping[str, object], overrides: list[str], device: str | None) -> str | None:
    """A job on a cluster must find a GPU unless a device is given, and one on this machine takes what it has."""
    address = value_at(settings, "ray.init.address") or os.environ.get("RAY_ADDRESS")
    elsewhere = isinstance(address, str) or any("ray.init.address=" in override for override in overrides)
    if launcher in ("submitit_slurm", "ray_aws") or (launcher == "ray" and elsewhere):
        return device or "cuda:0"
    return device or (choose_device() if launcher in ("ray", "submitit_local") else None)


def with_resources(
    launcher: str, settings: Mapping[str, object], overrides: list[str], device: str | None
) -> dict[str, object]:
    """A launcher's settings over our defaults. Hydra's own are no GPU, and an hour."""
    gpus = int(device != "cpu")
    defaults: dict[str, object] = {}
    if launcher == "joblib":
        defaults = {"batch_size": "1"}
    elif launcher.startswith("submitit"):
        defaults = {"timeout_min": DAY_MIN, "cpus_per_task": CORES, "mem_gb": MEMORY_GB}
        chosen = " ".join([*settings, *overrides])
        if "mem_per_" in chosen:
            del defaults["mem_gb"]
        if gpus and not any(key in chosen for key in _SLURM_GPUS):
            defaults["gpus_per_node"] = gpus
    elif launcher.startswith("ray"):
        defaults = {"ray": {"remote": {"num_gpus": gpus}}}
    return dict(OmegaConf.to_container(OmegaConf.merge(defaults, dict(settings))))  # type: ignore[arg-type]
