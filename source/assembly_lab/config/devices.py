"""Which device a command runs on."""

from __future__ import annotations

import re

import torch

from assembly_lab import machine
from assembly_lab.config.fields import suggestion
from assembly_lab.errors import InputError


def choose_device(asked: object = None, local_rank: int = 0) -> str:
    """``cpu`` or ``cuda:N``: what was asked for, else a usable GPU, else the CPU.

    Raises:
        InputError: The machine has no such device, or cannot use it.
    """
    gpus = machine.gpus()
    match = re.fullmatch(r"cpu|cuda(?::(\d+))?", str(asked or ("cuda" if gpus else "cpu")))
    if match and match[0] == "cpu":
        return "cpu"
    if not match or int(match[1] or 0) >= gpus:
        choices = suggestion("", ["cpu", *(f"cuda:{index}" for index in range(gpus))])
        raise InputError(f"There is no device {asked!r}. {choices} {unusable_gpu()}".rstrip())
    return f"cuda:{match[1] or local_rank % gpus}"


def unusable_gpu() -> str:
    """Why a GPU that the machine has is passed over, or nothing."""
    if machine.gpus() or not torch.cuda.device_count():
        return ""
    return f"This machine has a GPU, but its driver is too old for torch's CUDA {torch.version.cuda}, or is broken."
