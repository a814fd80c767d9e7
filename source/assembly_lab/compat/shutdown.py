"""Closing an env quickly, and the simulator's launchers last."""

from __future__ import annotations

import contextlib
import gc
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

OPEN_LAUNCHERS = contextlib.ExitStack()
"""Isaac Lab 3.0.0's launcher for Isaac Sim ends the process as it closes, so it stays open until results are out."""
_closed: weakref.WeakSet[ManagerBasedRLEnv] = weakref.WeakSet()


@contextlib.contextmanager
def closing(env: ManagerBasedRLEnv) -> Iterator[None]:
    """Close an env, without Isaac Lab 3.0.0's collection of garbage. That takes 0.7 s, and the env is still in use."""
    try:
        yield
    finally:
        _closed.add(env)
        gc.freeze()
        try:
            env.close()
        finally:
            gc.unfreeze()


def free_closed_envs() -> None:
    """Make up for that collection, before another env needs the memory."""
    if _closed:
        gc.collect()


def close_launchers(status: int) -> None:
    """Close :data:`OPEN_LAUNCHERS`, which learn the process's exit status only from a ``SystemExit``."""
    with contextlib.suppress(SystemExit), OPEN_LAUNCHERS:
        raise SystemExit(status)
