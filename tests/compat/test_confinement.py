"""Upstream's private names are used, and its code is patched, only in ``compat/``."""

import ast
from pathlib import Path

import pytest

import assembly_lab

PACKAGE = Path(assembly_lab.__file__).parent
PUBLIC_BY_DESIGN = {"_asdict", "_replace", "_fields", "_make"}
"""A named tuple's own methods."""
FOR_SUBCLASSES = {"_env", "_asset"}
"""Where Isaac Lab's base classes of terms put the env and the asset for the terms that users write."""
SETTINGS = ("wp.config.", "torch.backends.")
"""Made to be assigned to."""
UPSTREAM_METHODS = {"step", "reset", "compute", "update", "apply", "forward", "generator", "write_data_to_sim"}
"""Methods of envs, managers, assets and learners that it is tempting to replace on one object."""


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name != "_"


def defined_names(tree):
    """The private names that a module defines: functions, classes, variables, and what it sets on ``self``."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and on_self(node):
            yield node.attr


def on_self(node):
    return isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")


def root_name(node):
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def breaches(tree, ours):
    """Each use of a private name that is not among ``ours``, and each patch, as (line, what)."""
    imported, functions = set(), {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if not path.startswith(("assembly_lab", "__future__", "os", "sys")):
                    imported.add(alias.asname or alias.name.partition(".")[0])
                    if any(map(is_private, path.split("."))) or path.startswith("unittest.mock"):
                        yield node.lineno, path
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            inherited = on_self(node) and node.attr in FOR_SUBCLASSES
            through_super = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "super"
            known = node.attr in PUBLIC_BY_DESIGN or inherited or (node.attr in ours and not through_super)
            patched = isinstance(node.ctx, ast.Store) and root_name(node) in imported
            patched &= not ast.unparse(node).startswith(SETTINGS)
            if patched or (is_private(node.attr) and not known):
                yield node.lineno, ast.unparse(node)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "setattr", "hasattr"):
            target, name = node.args[0], getattr(node.args[1], "value", None)
            patched = ast.unparse(node.func) == "setattr" and root_name(target) in imported
            if patched or (isinstance(name, str) and is_private(name) and name not in ours):
                yield node.lineno, ast.unparse(node)
        elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Attribute):
            # Another object's method, replaced by a function of this module.
            value = node.value
            replaces = isinstance(value, ast.Lambda) or (isinstance(value, ast.Name) and value.id in functions)
            if replaces and not on_self(target) and root_name(target) != "sys" and target.attr in UPSTREAM_METHODS:
                yield node.lineno, ast.unparse(node)


def test_nothing_outside_compat_reaches_into_upstream():
    trees = {
        path: ast.parse(path.read_text())
        for path in sorted(PACKAGE.rglob("*.py"))
        if PACKAGE / "compat" not in path.parents
    }
    ours = {name for tree in trees.values() for name in defined_names(tree)}
    found = [
        f"{path.relative_to(PACKAGE)}:{line}: {what}"
        for path, tree in trees.items()
        for line, what in breaches(tree, ours)
    ]
    assert not found, "Move these to compat/, with their cause and a test:\n" + "\n".join(found)


@pytest.mark.parametrize(
    "code",
    [
        "env.reward_manager._episode_sum_buf",
        "self._sim_step_counter",
        "getattr(env, '_reset_idx')",
        "super()._mine()",
        "from hydra._internal.hydra import Hydra",
        "from isaaclab.utils import _secret",
        "import warp as wp\nwp.launch = 1",
        "from isaaclab import sim\nsetattr(sim, 'spawn', 1)",
        "from unittest import mock",
        "def mine(): ...\nenv.step = mine",
    ],
)
def test_the_scan_finds(code):
    assert list(breaches(ast.parse(code), ours={"_mine"}))
