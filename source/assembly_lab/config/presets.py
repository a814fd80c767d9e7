"""A task's presets: the only source of functions and classes other than its defaults and the command line."""

from __future__ import annotations

import contextlib
import copy
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import gymnasium as gym

from assembly_lab.config.data import members, plain
from assembly_lab.config.fields import within
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnvCfg

SELECTORS = ("presets", "physics", "renderer")
DEFAULT = "default"
DEFAULT_AGENT = "rsl_rl_cfg_entry_point"
AGENTS = (DEFAULT_AGENT, "skrl_cfg_entry_point", "sb3_cfg_entry_point", "rl_games_cfg_entry_point")
"""A registration's keys for its agents, in the order in which one is looked for."""

type Alternatives = Mapping[str, object]
"""Each preset's name to what it puts in one field."""


class TaskPresets:
    """Where a task's configs offer presets.

    Args:
        task: An installed task's id.
        agent_entry: The registration's key for the agent, or ``None`` for no agent.
    """

    def __init__(self, task: str, agent_entry: str | None = None) -> None:
        from isaaclab_tasks.utils.hydra import collect_presets
        from isaaclab_tasks.utils.parse_cfg import load_cfg_from_registry

        self.task, self._agent_entry = task, agent_entry
        with _refusing(f"Cannot configure {task}."):
            self._env_cfg = load_cfg_from_registry(task, "env_cfg_entry_point")
            agent_cfg = load_cfg_from_registry(task, agent_entry) if agent_entry else {}
        self.groups: dict[str, Alternatives] = collect_presets(self._env_cfg, "env")
        """By dotted field."""
        self.groups |= collect_presets(agent_cfg, "agent")
        chains = dict(_chains(self._env_cfg, "env"))
        self.groups |= chains
        self.chained = set(chains)
        """The fields at which one preset leads to another. Isaac Lab cannot select these by the field's name."""

    @classmethod
    def with_agent(cls, task: str, agent_entry: str | None = None) -> TaskPresets:
        """With this agent if the task registers it, else with the first that it has of :data:`AGENTS`."""
        registered = [key for key in gym.spec(task).kwargs if key.endswith("_cfg_entry_point")]
        return cls(task, next((key for key in (agent_entry, *AGENTS) if key in registered), None))

    def resolve(self, selections: Sequence[str]) -> tuple[ManagerBasedRLEnvCfg, object]:
        """New env and agent configs, with the presets that these overrides select."""
        from isaaclab.envs import DirectMARLEnvCfg, DirectRLEnvCfg, ManagerBasedRLEnvCfg
        from isaaclab_tasks.utils import resolve_task_config

        with _refusing(f"Cannot configure {self.task} with {' '.join(selections) or 'its defaults'}."):
            env_cfg, agent_cfg = resolve_task_config(self.task, self._agent_entry, overrides=list(selections))
        if not isinstance(env_cfg, ManagerBasedRLEnvCfg | DirectRLEnvCfg | DirectMARLEnvCfg):
            raise InputError(f"{self.task} has no rewards or endings, so it cannot be scored.")
        return env_cfg, agent_cfg

    def fields_of(self, name: str) -> list[str]:
        """The fields that ``presets=name`` sets."""
        return [field for field, alternatives in self.groups.items() if name in alternatives]

    def choose(self, pick: Callable[[str, Alternatives], str]) -> dict[str, str]:
        """Ask ``pick`` for a preset's name at each field of the env, from the outside in, and return its answers.

        A field that lies inside an alternative is asked about only if that alternative was picked.
        """
        return dict(_choose(self._env_cfg, "env", lambda field, found: pick(field, self._at(field, found))))

    def _at(self, field: str, found: Alternatives) -> Alternatives:
        return self.groups[field] if field in self.chained else found


def selected_name(selections: Sequence[str], field: str, alternatives: Alternatives) -> str | None:
    """The preset that these overrides select at a field, if they select one."""
    from isaaclab_tasks.utils.preset_target import PresetTarget

    pairs = [selection.split("=", 1) for selection in selections]
    names = [text for key, text in reversed(pairs) if key == field]
    names += [name.strip() for key, text in pairs if key in SELECTORS for name in text.split(",")]
    current = (name if name in alternatives else PresetTarget.all_legacy_aliases().get(name) for name in names)
    return next((name for name in current if name in alternatives), None)


def are_alike(first: object, second: object) -> bool:
    """Whether two alternatives are the same settings under two names."""
    return bool(plain(first) == plain(second))


def with_defaults(alternative: object) -> object:
    """A copy of an alternative, with the default of each preset that it holds itself."""
    from isaaclab_tasks.utils.hydra import resolve_presets

    return resolve_presets({"value": copy.deepcopy(alternative)})["value"]


def _choose(node: object, field: str, pick: Callable[[str, Alternatives], str]) -> Iterator[tuple[str, str]]:
    from isaaclab_tasks.utils.hydra import collect_presets

    groups = collect_presets(node, field) if members(node) else {}
    for where, alternatives in groups.items():
        if not within(where, groups.keys() - {where}):
            name = pick(where, alternatives)
            yield where, name
            yield from _choose(alternatives.get(name), where, pick)


def _chains(node: object, field: str) -> Iterator[tuple[str, Alternatives]]:
    """The outer alternatives of each preset that holds further ones. ``collect_presets`` gives the inner ones."""
    from isaaclab_tasks.utils import PresetCfg

    if not isinstance(node, PresetCfg):
        for key, item in members(node).items():
            yield from _chains(item, f"{field}.{key}")
    elif any(isinstance(alternative, PresetCfg) for alternative in members(node).values()):
        yield field, {name: with_defaults(alternative) for name, alternative in members(node).items()}


@contextlib.contextmanager
def _refusing(context: str) -> Iterator[None]:
    """Keep Isaac Lab's chatter off standard output, and report its complaints as bad input."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    except ValueError as error:
        raise InputError(f"{context} {error}") from error
