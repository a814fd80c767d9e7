"""Keeping torch's threads off the cores that the physics needs.

After any parallel operation, the OpenMP threads of torch 2.11 spin for about 20 ms, which on two cores slows a step by
a quarter. Only variables that were set before torch was imported can shorten that. ``torch.set_num_threads`` does not
stop them, and discards the convolutions that torch has prepared, so this calls OpenMP itself.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from contextvars import ContextVar

_SOFT_PAUSE = 1
_outside: ContextVar[int] = ContextVar("outside", default=0)


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """End torch's other threads, and start none within the block. They come back when they are next needed."""
    import torch

    openmp, threads = _openmp(), torch.get_num_threads()
    token = _outside.set(torch_threads())
    openmp.omp_pause_resource_all(_SOFT_PAUSE)
    openmp.omp_set_num_threads(1)
    try:
        yield
    finally:
        openmp.omp_set_num_threads(threads)
        _outside.reset(token)


def torch_threads() -> int:
    """How many threads torch has outside :func:`one_torch_thread`."""
    import torch

    return _outside.get() or torch.get_num_threads()


@functools.cache
def _openmp() -> ctypes.CDLL:
    """A library's handle also finds the symbols of those that it links to."""
    import torch

    return ctypes.CDLL(torch._C.__file__)
