"""Bringing what an earlier release saved up to date. Runs and manifests name our functions by import path."""

from __future__ import annotations

import re
from typing import cast

MOVED = {
    "assets.spawners:panda_arm": "robots.franka.spawner:spawn",
    "assets.spawners:so101_arm": "robots.so101.spawner:spawn",
    "assets.spawners": "parts.spawners",
    "mdp.distillation": "rl.distillation",
    "mdp.env": "envs.env",
    "mdp.hybrid": "mdp.actions.hybrid",
    "mdp.impedance": "mdp.actions.impedance",
    "mdp.joint_actions": "mdp.actions.joint",
    "mdp.newton_manager": "compat.newton_manager",
    "mdp.ppo": "rl.ppo",
    "mdp.servo": "mdp.actions.servo",
    "mdp.targets": "mdp.actions.targets",
    "mdp.warm_start": "rl.warm_start",
    "tasks.gear.expert": "tasks.gear.scripted.expert",
    "tasks.gear.exploits": "tasks.gear.scripted.exploits",
    "tasks.gear.observations": "tasks.gear.mdp.observations",
    "tasks.gear.rewards": "tasks.gear.mdp.rewards",
    "tasks.gear.stages": "tasks.gear.mdp.stages",
    "tasks.gear.starts": "tasks.gear.mdp.starts",
    "tasks.gear.success": "tasks.gear.mdp.success",
    "tasks.vial.expert": "tasks.vial.scripted.expert",
    "tasks.vial.exploits": "tasks.vial.scripted.exploits",
    "tasks.vial.observations": "tasks.vial.mdp.observations",
    "tasks.vial.rewards": "tasks.vial.mdp.rewards",
    "tasks.vial.stages": "tasks.vial.mdp.stages",
    "tasks.vial.starts": "tasks.vial.mdp.starts",
    "tasks.vial.success": "tasks.vial.mdp.success",
}
"""Under ``assembly_lab``: where a name, or all of a module, was in release 0.1.0, and where it is now."""

_IMPORT_PATH = re.compile(r"\bassembly_lab\.([\w.]+):(\w+)")


def migrated[T](saved: T) -> T:
    """Saved settings, a manifest or a list of overrides, with every import path and field as this release has it."""
    return cast(T, _migrated(saved))


def _migrated(saved: object) -> object:
    if isinstance(saved, dict):
        return {key: _migrated(value) for key, value in _without_hand(_with_part_names(saved)).items()}
    if isinstance(saved, list | tuple):
        return type(saved)(map(_migrated, saved))
    return _IMPORT_PATH.sub(_current, saved) if isinstance(saved, str) else saved


def _with_part_names(section: dict[str, object]) -> dict[str, object]:
    """In release 0.1.0, the env config of one of our tasks had a single ``part_name``."""
    if not {"state_type", "part_name"} <= section.keys():
        return section
    others = {key: value for key, value in section.items() if key != "part_name"}
    return others | {"part_names": [section["part_name"]]}


def _without_hand(section: dict[str, object]) -> dict[str, object]:
    """In release 0.1.0, the parameters of the event ``appearance`` named the link that carries the camera."""
    is_appearance = {"hand", "things", "shift_m"} <= section.keys()
    return {key: value for key, value in section.items() if key != "hand"} if is_appearance else section


def _current(path: re.Match[str]) -> str:
    module, name = path.groups()
    return "assembly_lab." + MOVED.get(f"{module}:{name}", f"{MOVED.get(module, module)}:{name}")
