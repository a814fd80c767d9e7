"""Noticing when a task or a policy draws from a global random generator, which no episode's number decides."""

from __future__ import annotations

import contextlib
import pickle
import random
from collections.abc import Iterator

import numpy as np
import torch


class GeneratorWatch:
    """Is entered around the task's code. After :meth:`begin`, it also watches what runs in between: the policy."""

    def __init__(self, device: str) -> None:
        self._device = device
        self.task_drew = self.any_drew = False
        self._last: tuple[object, ...] | None = None

    def begin(self) -> None:
        self._last = self._states()

    def __enter__(self) -> None:
        if not self.task_drew:
            self.any_drew |= self._moved()

    def __exit__(self, *error: object) -> None:
        if not self.task_drew and self._moved():
            self.task_drew = self.any_drew = True

    def _moved(self) -> bool:
        before, self._last = self._last, self._states()
        return before not in (None, self._last)

    def _states(self) -> tuple[object, ...]:
        on_cpu = torch.get_rng_state().numpy().tobytes()
        return on_cpu, _cuda_offset(self._device), pickle.dumps(np.random.get_state()), random.getstate()


@contextlib.contextmanager
def generators_restored(device: str) -> Iterator[None]:
    """Put every global generator back as it was, so that the next block draws what this one did."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    with torch.random.fork_rng([device] if "cuda" in device else []):
        yield
    np.random.set_state(numpy_state)
    random.setstate(python_state)


def torch_has_drawn(device: str) -> bool:
    """Whether torch's generators have moved on since they were seeded."""
    seeded = torch.Generator().manual_seed(torch.initial_seed())
    return not torch.equal(torch.get_rng_state(), seeded.get_state()) or _cuda_offset(device) > 0


def _cuda_offset(device: str) -> int:
    place = torch.device(device)
    return torch.cuda.default_generators[place.index or 0].get_offset() if place.type == "cuda" else 0
