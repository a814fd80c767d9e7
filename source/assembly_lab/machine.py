"""What this process can use of the machine that it runs on."""

from __future__ import annotations

import contextlib
import gc
import os
from collections.abc import Iterator


def cores() -> int:
    """How many cores the process may run on. Slurm, ``taskset`` and containers give it fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gpus() -> int:
    """How many GPUs torch can use. Its ``device_count`` alone also counts those whose driver is too old."""
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector while torch and the simulator load, which makes a million objects and no garbage."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.freeze()  # With the next line, this makes them old without a visit to each.
            gc.unfreeze()
            gc.enable()
