"""Taking some envs out of the simulation. Isaac Lab 3.0.0 has no call for that.

``ovphysx`` 0.6 can disable a rigid object, but not an articulation. That can only fall asleep, and Isaac Lab wakes it
with each write of its joints' targets. All of this is for a CPU, where every body that is awake costs time.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

import warp as wp

from assembly_lab.compat.cpu import is_ovphysx_on_cpu

if TYPE_CHECKING:
    import torch
    from isaaclab.envs import ManagerBasedRLEnv, ManagerBasedRLEnvCfg

SLEEP_THRESHOLD: ContextVar[float] = ContextVar("sleep_threshold", default=0.0)
"""What a spawner is to give an articulation. With 0 it never sleeps."""
AWAKE_S = 0.4
"""How long PhysX keeps an articulation awake after a write."""
_ANY_ENERGY = 1e6
_DISABLED = "rigid_body_disable_simulation"
_TARGETS = ("ARTICULATION_DOF_ACTUATION_FORCE", "ARTICULATION_DOF_POSITION_TARGET", "ARTICULATION_DOF_VELOCITY_TARGET")


@contextlib.contextmanager
def ready_to_rest(cfg: ManagerBasedRLEnvCfg) -> Iterator[None]:
    """Articulations that are spawned in this block fall asleep, even in motion, once nothing drives them."""
    token = SLEEP_THRESHOLD.set(_ANY_ENERGY if _can_sleep(cfg) else 0.0)
    try:
        yield
    finally:
        SLEEP_THRESHOLD.reset(token)


def rest_objects(env: ManagerBasedRLEnv, resting: torch.Tensor) -> None:
    """Stop the envs in a mask, and let the others go on.

    Their rigid objects freeze, and touch nothing. Their articulations get no more targets, and so fall asleep.
    """
    if not is_ovphysx_on_cpu(env.cfg.sim):
        return
    flags = wp.from_torch(resting.byte())
    for body in env.scene.rigid_objects.values():
        body.root_view.set_attribute(_DISABLED, flags)
    awake = wp.from_torch((~resting).nonzero()[:, 0].int())
    for articulation in env.scene.articulations.values():
        view = articulation.root_view
        vars(view).pop("set_attribute", None)
        if resting.any() and _can_sleep(env.cfg):
            view.set_attribute = functools.partial(_write_targets_of, awake, view.set_attribute)


def _can_sleep(cfg: ManagerBasedRLEnvCfg) -> bool:
    """With a longer control step, one that is in use could fall asleep between two writes."""
    return is_ovphysx_on_cpu(cfg.sim) and cfg.sim.dt * cfg.decimation < AWAKE_S / 2


def _write_targets_of(
    envs: wp.array, write: Callable[..., None], name: object, values: wp.array, **rows: wp.array | None
) -> None:
    if not rows and getattr(name, "name", None) in _TARGETS:
        rows = {"indices": envs}
    write(name, values, **rows)
