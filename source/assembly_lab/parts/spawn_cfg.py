"""Spawner configs. They name their functions by string, so that USD is not imported before the launch."""

from __future__ import annotations

from dataclasses import MISSING

from isaaclab.assets import RigidObjectCfg
from isaaclab.sim.spawners.spawner_cfg import SpawnerCfg
from isaaclab.utils import configclass


@configclass
class GeneratedCfg(SpawnerCfg):
    """Something built by a function of ``assembly_lab.parts.spawners``."""

    func: str = MISSING  # type: ignore[assignment]
    parts: object = None
    """The dimensions. A task copies its ``parts`` here when its config is validated."""
    activate_contact_sensors: bool = False


@configclass
class RobotSpawnCfg(GeneratedCfg):
    """A fixed-base arm. PhysX solves whatever touches it with the arm's iteration counts."""

    position_iterations: int = 8
    velocity_iterations: int = 1


@configclass
class TrainGearCfg(GeneratedCfg):
    """One gear of a train."""

    index: int = 0


def spawner(name: str) -> str:
    """The import string of a spawn function."""
    return f"assembly_lab.parts.spawners:{name}"


def generated_body(
    prim: str, function: str, position: tuple[float, float, float] = (0.0, 0.0, 0.0), sensed: bool = False
) -> RigidObjectCfg:
    """A rigid body in each env, built by a spawn function."""
    return RigidObjectCfg(
        prim_path=f"{{ENV_REGEX_NS}}/{prim}",
        spawn=GeneratedCfg(func=spawner(function), activate_contact_sensors=sensed),
        init_state=RigidObjectCfg.InitialStateCfg(pos=position),
    )


TABLE_CFG = generated_body("Table", "table")
"""Its top is at z = 0."""
