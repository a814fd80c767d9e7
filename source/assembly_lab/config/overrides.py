"""Isaac Lab's overrides, refusing the mistakes that Isaac Lab lets through."""

from __future__ import annotations

import ast
import importlib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from assembly_lab.config.data import PARTS_SOURCE, declared_type, is_config, members, plain, term_parameters
from assembly_lab.config.fields import brief, suggestion
from assembly_lab.config.presets import SELECTORS, TaskPresets
from assembly_lab.config.table import ENGINE, Role, Roles
from assembly_lab.config.values import what_is_needed
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnvCfg

NETWORKS = ("actor", "critic", "student", "teacher")
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_NETWORK_FIELD = re.compile(rf"agent\.({'|'.join(NETWORKS)})")
_NETWORK_SETTINGS = {"RNNModel": ["rnn_type", "rnn_hidden_dim", "rnn_num_layers"], "CNNModel": ["cnn_cfg"]}


def find_task(task: str, *, typed: bool = True) -> str:
    """Return the id of an installed task.

    Args:
        task: An id, or ``module:id`` to import the module that registers it.
        typed: Whether the user gave it. A name that comes from a file imports nothing.
    """
    import isaaclab_tasks  # noqa: F401  Registers Isaac Lab's own tasks.
    from isaaclab.cli import load_external_tasks

    load_external_tasks()
    module, _, name = task.rpartition(":")
    if module and typed:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise InputError(f"Cannot import {module}, which --task {task} names: {error}") from error
    tasks = [key for key, spec in gym.registry.items() if "env_cfg_entry_point" in spec.kwargs]
    if name not in tasks:
        hint = suggestion(name, sorted(tasks, key=lambda key: (key.startswith("Isaac"), key)), limit=5)
        raise InputError(f"No installed task is called {name!r}. {hint} `isaaclab list_envs` lists them all.")
    return name


def parse_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    """Each override's key to its value, read as Isaac Lab reads it."""
    parsed = {}
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals or not (key in SELECTORS or key.startswith(("env.", "agent."))):
            raise InputError(
                f"{override!r} is not an override. Write env.KEY=VALUE, agent.KEY=VALUE, presets=NAME or physics=NAME."
            )
        try:
            parsed[key] = _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            parsed[key] = text
    return parsed


def resolve_configs(
    task: str, overrides: Sequence[str], agent_entry: str | None = None
) -> tuple[ManagerBasedRLEnvCfg, dict[str, object]]:
    """The task's env config and its agent's settings, with the overrides applied and no run restored.

    Args:
        task: An installed task's id.
        overrides: In Isaac Lab's syntax.
        agent_entry: The registration's key for the agent; by default its rsl_rl one.
    """
    presets = TaskPresets.with_agent(task, agent_entry)
    selections, values = split_overrides(presets, overrides)
    env_cfg, agent_cfg = presets.resolve(selections)
    agent = plain(members(agent_cfg))
    assign({"env": env_cfg, "agent": agent}, values)
    return env_cfg, agent


def split_overrides(presets: TaskPresets, overrides: Sequence[str]) -> tuple[list[str], dict[str, object]]:
    """The overrides that select a preset, and the value that each of the others gives its field."""
    selections, values = [], {}
    for override in overrides:
        ((key, value),) = parse_overrides([override]).items()
        if key in SELECTORS or (key in presets.groups and isinstance(value, str)):
            selections.append(override)
        else:
            values[key] = value
    return selections, values


def overrides_with_roles(task: str, overrides: Sequence[str], role: Roles, roles: Collection[Role]) -> list[str]:
    """The overrides that set fields with these roles. A preset that also sets others is named field by field."""
    kept = []
    for override in overrides:
        key, _, text = override.partition("=")
        if key != "presets":
            kept += [override] if role(key) in roles else []
            continue
        presets, whole = TaskPresets.with_agent(task), []
        for name in filter(None, map(str.strip, text.split(","))):
            fields = presets.fields_of(name)
            wanted = [field for field in fields if role(field) in roles]
            if ENGINE in fields:  # What else an engine's name selects is there to make that engine work.
                whole += [name] if Role.ENGINE in roles else []
            elif wanted == fields:
                whole.append(name)
            else:
                kept += [f"{field}={name}" for field in wanted if field not in presets.chained]
        kept += [f"presets={','.join(whole)}"] if whole else []
    return kept


def assign(configs: dict[str, object], values: Mapping[str, object]) -> None:
    """Set dotted fields of the ``env`` and ``agent`` configs, refusing a mistyped name and an impossible value."""
    # Which other fields exist depends on a term's function and a network's class. Measured parts set many fields.
    first = [key for key in values if key.endswith((".func", ".class_name", PARTS_SOURCE))]
    for keys in (first, [key for key in values if key not in first]):
        for key in keys:
            _assign(configs, key, values[key])
        if load_source := getattr(members(configs.get("env")).get("parts"), "load_source", None):
            load_source()


def _assign(configs: dict[str, object], key: str, value: object) -> None:
    names = key.split(".")
    nodes: list[object] = [configs]
    for depth, name in enumerate(names):
        where, valid = ".".join(names[:depth]), [str(f) for f in members(nodes[-1]) if not str(f).startswith("_")]
        if name not in valid and depth and depth == len(names) - 1:
            valid = list(dict.fromkeys([*valid, *_new_keys(where, nodes[-2], nodes[-1], name)]))
        if name not in valid:
            raise InputError(f"The override {key} is mistyped: {where} has no {name!r}. {suggestion(name, valid)}")
        nodes.append(members(nodes[-1]).get(name))
    *_, parent, current = nodes
    if needed := what_is_needed(key, current, value, declared_type(parent, names[-1])):
        like = "" if current is None else f", like {brief(plain(current))}"
        raise InputError(f"The override {key} needs {needed}{like}; it was given {brief(repr(value))}.")
    if isinstance(parent, dict):
        parent[names[-1]] = value
    else:
        setattr(parent, names[-1], value)


def _new_keys(where: str, owner: object, node: object, name: str) -> list[str]:
    """The keys that a section does not have yet, and can be given."""
    if _NETWORK_FIELD.fullmatch(where):
        return _NETWORK_SETTINGS.get(str(members(node).get("class_name")), [])
    if not isinstance(node, dict):
        return []
    if where == "agent.obs_groups":
        return [*NETWORKS, "rnd_state"]
    if where.endswith(".params"):
        return list(term_parameters(owner))
    # Isaac Lab matches these keys against the robot's joints, and refuses one that matches none.
    by_joint = where.startswith(("env.scene.", "env.actions.")) and is_config(owner)
    return [name] if by_joint and not any(map(is_config, node.values())) else []
