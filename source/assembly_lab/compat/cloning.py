"""Letting PhysX copy the first env on a CPU, as it does on a GPU.

On a CPU, Isaac Lab 3.0.0 has ``ovphysx`` parse every env from USD, which takes about 0.1 s an env. That gives each env
a collision group of its own. PhysX's copies share one, so only distance keeps them from touching.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from unittest import mock


@contextlib.contextmanager
def native_cloning() -> Iterator[None]:
    """Create an ``ovphysx`` env inside this block, if its envs are too far apart to reach each other."""
    from isaaclab_ov.physics import ovphysx_manager

    serialize = ovphysx_manager._serialize_stage

    def first_env_only(stage: object, recipes: object, full_stage: bool, plan: object) -> object:
        return serialize(stage, recipes, ovphysx_manager.OvPhysxManager._requires_full_stage, plan)

    with mock.patch.object(ovphysx_manager, "_serialize_stage", first_env_only):
        yield
