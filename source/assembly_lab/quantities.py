"""The quantities that pass between a robot and a policy's terms, which become an export's inputs and outputs.

A term takes whatever it needs from the simulator through :meth:`Quantity.read`. In training and evaluation that is a
plain call. The exporter stands in for it, and so learns where the simulator ends and the policy begins.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass

import torch

type Source = Callable[[], torch.Tensor]
type Reader = Callable[[Quantity, Source], torch.Tensor]

BASE = "robot base"
"""The frame of the arm's base, with z up. The base stands at the env's origin, and has the world's axes."""
NO_FRAME = "none"
XYZ_M = ("x_m", "y_m", "z_m")
POSE = (*XYZ_M, "qx", "qy", "qz", "qw")
POSE_UNIT = "m, then a unit quaternion"

_reader: ContextVar[Reader | None] = ContextVar("reader", default=None)
_errors: ContextVar[bool] = ContextVar("errors", default=True)


@dataclass(frozen=True)
class Quantity:
    """A reading or a command, as an export's contract describes it."""

    name: str
    unit: str
    frame: str
    meaning: str

    elements: tuple[str, ...] = ()
    """The names along its last dimension."""

    measurable: bool = True
    """False for a reading that only a simulator has."""

    zero_at_start: bool = False
    """Whether the simulator has no value for it before an episode's first tick, so that the policy learned on zeros."""

    def read(self, source: Source) -> torch.Tensor:
        """The reading, shape (num_envs, ...). ``source`` takes it from the simulator as that is at each call."""
        reader = _reader.get()
        return source() if reader is None else reader(self, source)


def simulated_error(error: torch.Tensor) -> torch.Tensor:
    """Marks noise, a bias or a delay that training makes up. An export has zeros here: a robot brings its own."""
    return error if _errors.get() else torch.zeros(error.shape, dtype=error.dtype, device=error.device)


def read_by(reader: Reader | None) -> contextlib.AbstractContextManager[None]:
    """Within the block, ``reader`` answers every :meth:`Quantity.read`. ``None`` is the simulator."""
    return _set(_reader, reader)


def without_simulated_errors() -> contextlib.AbstractContextManager[None]:
    """Within the block, every :func:`simulated_error` is zero."""
    return _set(_errors, False)


@contextlib.contextmanager
def _set[T](variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
