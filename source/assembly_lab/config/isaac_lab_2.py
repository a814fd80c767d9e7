"""Carrying the settings of a run of Isaac Lab 1 or 2 over to the same task in Isaac Lab 3.

Such an ``env.yaml`` describes assets and physics by classes that are gone, names functions by modules that have moved,
and writes quaternions as (w, x, y, z). Restored as it is, it would stand the robot on its head. Only what gives the
policy's inputs and outputs their meaning is kept.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from assembly_lab.config.data import members, plain
from assembly_lab.config.fields import section, value_at
from assembly_lab.config.presets import DEFAULT, TaskPresets, with_defaults
from assembly_lab.config.table import ENGINE

NOTE = (
    "The run is from before Isaac Lab 3. Its actions, observations, time step, default joint positions, gains and "
    "reward weights are restored. The assets and all other physics are the task's."
)
_IMPORT_PATH = re.compile(r"[\w.]+:(\w+)")


def carried_over(old: Mapping[str, object], presets: TaskPresets) -> dict[str, object]:
    """The task's own settings on PhysX, with those of the old run that still mean what they did."""
    engines = {name: plain(with_defaults(each)) for name, each in presets.groups.get(ENGINE, {}).items()}
    # Newton numbers a branching robot's joints in another order.
    physx = [name for name in (DEFAULT, "physx", *engines) if name in engines and "newton" not in str(engines[name])]
    env = members(plain(presets.resolve([f"presets={name}" for name in physx[:1] if name != DEFAULT])[0]))
    offered = [env, *(plain(each) for group in presets.groups.values() for each in group.values())]
    if old:
        env["decimation"], env["sim"]["dt"] = old["decimation"], value_at(old, "sim.dt")
    if "action_scale" in old and "action_scale" in env:  # Of a direct task.
        env["action_scale"] = old["action_scale"]
    for key in ("actions", "observations"):
        if key in old:
            paths = {path.partition(":")[2]: path for path in _import_paths([offered, env.get(key)])}
            env[key] = _updated(old[key], paths)
    for name, asset in env["scene"].items():
        _keep_pose_and_gains(members(asset), section(old, f"scene.{name}"))
    for name, term in members(env.get("rewards")).items():
        if term and (weight := value_at(old, f"rewards.{name}.weight")) is not None:
            term["weight"] = weight
    return env


def _keep_pose_and_gains(asset: dict[str, object], old: Mapping[str, object]) -> None:
    if (pose := value_at(old, "init_state.joint_pos")) and "joint_pos" in section(asset, "init_state"):
        members(asset["init_state"])["joint_pos"] = pose
    for name, actuator in section(asset, "actuators").items():
        theirs = members(section(old, "actuators").get(name))
        if theirs and theirs.get("joint_names_expr") == value_at(actuator, "joint_names_expr"):
            members(actuator).update({key: theirs[key] for key in ("stiffness", "damping") if key in theirs})


def _import_paths(node: object) -> Iterator[str]:
    if isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _import_paths(item)
    elif isinstance(node, str) and _IMPORT_PATH.fullmatch(node):
        yield node


def _updated(node: object, paths: Mapping[str, str], key: str = "") -> object:
    """With the task's own function wherever it has one of the same name, and without ids that names decide."""
    if isinstance(node, dict):
        derived = [name.removesuffix("names") + "ids" for name in node if name.endswith("_names") and node[name]]
        return {name: _updated(item, paths, name) for name, item in node.items() if name not in derived}
    if isinstance(node, list):
        return [*node[1:], node[0]] if key == "rot" and len(node) == 4 else [_updated(item, paths) for item in node]
    match = _IMPORT_PATH.fullmatch(node) if isinstance(node, str) else None
    return paths.get(match[1], node) if match else node
