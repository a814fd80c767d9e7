"""Configs as plain data, and the line between data and code."""

from __future__ import annotations

import inspect
import pkgutil
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, overload

import yaml

from assembly_lab.config.migrations import migrated
from assembly_lab.config.yaml_file import BoundedLoader, read_yaml
from assembly_lab.errors import InputError

OPAQUE = "<object>"
"""Stands for a value that is not plain data, such as a tensor."""
PARTS_SOURCE = ".parts.source"
"""Ends the field that names a folder of measured parts. A file may set it: the folder holds only checked numbers and
triangles, and their digest is saved beside the field."""

_CODE_OR_FILE_FIELD = re.compile(r"(^|_)(func|fn|class|class_type|class_name|launcher_type|path|file|dir|url)(_|$)")
_CODE_OR_FILE_TEXT = re.compile(r"[:/]|lambda\b")


class _InertLoader(BoundedLoader):
    """Reads the Python tags that Isaac Lab writes, and imports or calls nothing that they name."""


def _construct(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> object:
    if isinstance(node, yaml.SequenceNode) and tag in ("tuple", "object/apply:builtins.slice"):
        items = tuple(loader.construct_sequence(node, deep=True))
        return items if tag == "tuple" else f"slice{items}"
    return OPAQUE


_InertLoader.add_multi_constructor("tag:yaml.org,2002:python/", _construct)


def read_saved_config(path: Path) -> dict[str, object]:
    """Read a run's ``env.yaml`` or ``agent.yaml``."""
    data = read_yaml(path, "saved config", _InertLoader)
    if not data or not isinstance(data, dict):
        raise InputError(f"{path} does not hold a run's saved settings. Restore the file that training wrote.")
    return migrated(data)


@overload
def plain(value: Mapping[str, object]) -> dict[str, object]: ...
@overload
def plain(value: object) -> object: ...
def plain(value: object) -> object:
    """A config, live or saved, as dicts, lists and scalars, so that the two can be compared."""
    if isinstance(value, slice | str):  # Asking a lazy string for an attribute would import its module.
        return str(value)
    if hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if value is None or type(value) in (bool, int, float) else OPAQUE


def names_code(field: str, value: object) -> bool:
    """Whether setting ``field`` to ``value`` could choose code to run or a file to load."""
    if isinstance(value, Mapping):
        return any(names_code(f"{field}.{key}", item) for key, item in value.items())
    if isinstance(value, list | tuple | set):
        return any(names_code(field, item) for item in value)
    if not isinstance(value, str) or field.endswith(PARTS_SOURCE):
        return False
    return bool(_CODE_OR_FILE_FIELD.search(field.rpartition(".")[2]) or _CODE_OR_FILE_TEXT.search(value))


def is_config(value: object) -> bool:
    """Whether a value is an instance of a config class."""
    return hasattr(type(value), "__dataclass_fields__")


def declared_type(node: object, key: str) -> str:
    """A config class's annotation of one field, as text; empty if it has none."""
    declared = getattr(getattr(type(node), "__dataclass_fields__", {}).get(key), "type", "")
    return declared.__name__ if isinstance(declared, type) else str(declared)


def term_parameters(term: object) -> dict[str, bool]:
    """Each keyword that a manager term's function takes after the env, to whether it is required."""
    func = members(term).get("func")
    if isinstance(func, str):
        try:
            func = pkgutil.resolve_name(str(func))
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"Cannot import the function {func}: {error}. Write it as module:name.") from error
    if not callable(func):
        return {}
    found = inspect.signature(func.__call__ if isinstance(func, type) else func).parameters
    return {name: p.default is p.empty for name, p in found.items() if name not in ("self", "env", "env_ids")}


def members(node: object) -> dict[str, Any]:
    """The live fields of a config class, or the dict itself; empty for anything else."""
    if isinstance(node, dict):
        return node
    return vars(node) if is_config(node) else {}


def active(node: object) -> dict[str, Any]:
    """The members that are not switched off with ``None``."""
    return {name: item for name, item in members(node).items() if item is not None}


def is_direct(env_cfg: object) -> bool:
    """Whether a config, live or saved, is of the direct workflow, in which the env's own code replaces the managers."""
    fields = members(env_cfg)
    return "observation_noise_model" in fields and ("action_space" in fields or "action_spaces" in fields)


def agents_of(env_cfg: object) -> list[str]:
    """The agents of a multi-agent task's config, live or saved, in the order of their actions; else none."""
    names = members(env_cfg).get("possible_agents") if is_direct(env_cfg) else None
    return [str(name) for name in names] if isinstance(names, list | tuple) else []


def manager_terms(env_cfg: object, manager: str) -> dict[str, Any]:
    """The active terms of ``observations``, ``terminations`` or such a section. A direct task has none."""
    return {} if is_direct(env_cfg) else active(members(env_cfg).get(manager))
