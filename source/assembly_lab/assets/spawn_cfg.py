"""Spawner configs. They name their functions by string, so that USD is not imported before the launch."""

from __future__ import annotations

from dataclasses import MISSING
from typing import Any

from isaaclab.assets import RigidObjectCfg
from isaaclab.sim.spawners.spawner_cfg import SpawnerCfg
from isaaclab.utils import configclass


@configclass
class GeneratedCfg(SpawnerCfg):
    """Something built by a function of ``assembly_lab.assets.spawners``."""

    func: str = MISSING  # type: ignore[assignment]
    parts: Any = None
    """The dimensions. A task copies its ``parts`` here when its config is validated."""
    activate_contact_sensors: bool = False


@configclass
class RobotSpawnCfg(GeneratedCfg):
    """A fixed-base arm. PhysX solves whatever touches it with the arm's iteration counts."""

    position_iterations: int = 8
    velocity_iterations: int = 1


def spawner(name: str) -> str:
    """The import string of a spawn function."""
    return f"assembly_lab.assets.spawners:{name}"


TABLE_CFG = RigidObjectCfg(prim_path="{ENV_REGEX_NS}/Table", spawn=GeneratedCfg(func=spawner("table")))
"""Its top is at z = 0. It is kinematic because GPU PhysX cannot report contacts with a static collider."""
