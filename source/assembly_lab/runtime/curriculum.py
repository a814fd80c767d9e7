"""Testing a policy under the conditions with which its task's curriculum ends.

Turning a curriculum off would leave the easy values that it starts from. Terms whose end is written in the config are
applied before the launch. The others run with the training clock far in the future, and one that does not come to
rest there is refused.
"""

from __future__ import annotations

import shlex
from collections.abc import Collection
from typing import TYPE_CHECKING

import torch

from assembly_lab.config.data import active, is_direct, members, plain
from assembly_lab.config.fields import differences, within
from assembly_lab.errors import InputError
from assembly_lab.runtime.start_event import START_EVENT

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv, ManagerBasedRLEnvCfg
    from isaaclab.managers import CurriculumTermCfg

_END_OF_TRAINING, _MUCH_LATER = 10**9, 2 * 10**9 + 1
"""Control steps. Both fit a 32-bit counter."""


def skip_to_end(env_cfg: ManagerBasedRLEnvCfg, chosen: Collection[str]) -> None:
    """Write the final values that the config states, and remove the terms that have nothing left to do.

    Args:
        env_cfg: Changed in place.
        chosen: The keys of the user's overrides, which win.
    """
    if is_direct(env_cfg):
        return
    for name, event in active(env_cfg.events).items():
        # Isaac Lab's lift tasks use this to favour the starts that the policy solves half the time.
        if event.params.get("success_monitor"):
            _write(env_cfg, f"events.{name}.params.success_monitor", None, chosen)
    terms, finished = active(env_cfg.curriculum), set()
    for name, term in terms.items():
        how = term.params.get("modify_params") or {}
        if _leaves_the_full_task(term):
            finished.add(name)
        elif _name(term.func) == "modify_reward_weight":
            _write(env_cfg, f"rewards.{term.params['term_name']}.weight", term.params["weight"], chosen)
            finished.add(name)
        elif _name(term.func) == "modify_term_cfg" and "final_value" in how:
            _write(env_cfg, term.params["address"], how["final_value"], chosen)
            finished |= {name, how.get("difficulty_term_str", name)}
    for name in finished & terms.keys():
        members(env_cfg.curriculum)[name] = None
    if not active(env_cfg.curriculum):
        env_cfg.curriculum = None


def run_to_end(env: ManagerBasedRLEnv, chosen: Collection[str]) -> dict[str, object]:
    """Move the training clock to the end, and return each field that the remaining terms changed, with its value.

    Raises:
        InputError: A term does not follow the clock to a final value, or overwrites one of the overrides ``chosen``.
    """
    terms = {} if is_direct(env.cfg) else active(env.curriculum_manager.cfg)
    if not terms:
        return {}
    configured = _conditions(env)
    for name, term in terms.items():
        try:
            first, last, later = (_after(env, term, step) for step in (0, _END_OF_TRAINING, _MUCH_LATER))
        except Exception as error:  # A term that reads the last episode's outcome has none to read yet.
            raise _refusal(name, f"cannot be run apart from training ({type(error).__name__}: {error})") from error
        if not differences(first, last):
            raise _refusal(name, "does not follow the training clock, so its final conditions are unknown")
        if unsettled := [d.field for d in differences(last, later)]:
            raise _refusal(name, f"never stops changing {', '.join(unsettled)}")
        if typed := [d.field for d in differences(configured, last) if within(d.field, chosen)]:
            raise _refusal(name, f"would overwrite {', '.join(typed)}")
    env.common_step_counter = _END_OF_TRAINING
    return {d.field: d.right for d in differences(configured, _conditions(env))}


def _leaves_the_full_task(term: CurriculumTermCfg) -> bool:
    """Whether the task is at its full difficulty without the term. Ours all are, and others can say so."""
    ours = str(getattr(term.func, "__module__", "")).startswith("assembly_lab.")
    return ours or bool(getattr(term.func, "off_in_evaluation", False))


def _name(func: object) -> str:
    return getattr(func, "__name__", "")


def _write(env_cfg: ManagerBasedRLEnvCfg, address: str, value: object, chosen: Collection[str]) -> None:
    """Set a dotted field, in which ``name[0]`` is an item of a list. A term that is switched off stays so."""
    if not within(f"env.{address}", chosen):
        _replaced(env_cfg, address.replace("[", ".").replace("]", "").split("."), value)


def _replaced(node: object, keys: list[str], value: object) -> object:
    if not keys:
        return value
    key, *rest = keys
    if isinstance(node, list | tuple):
        return type(node)(_replaced(item, rest, value) if str(i) == key else item for i, item in enumerate(node))
    if key in members(node):
        members(node)[key] = _replaced(members(node)[key], rest, value)
    elif node is not None:
        raise InputError(f"The curriculum changes the field {key!r}, which the task's config does not have.")
    return node


def _after(env: ManagerBasedRLEnv, term: CurriculumTermCfg, step: int) -> dict[str, object]:
    """The conditions, and what the term logs, once it has run at a step of training."""
    env.common_step_counter = step
    logged = term.func(env, torch.arange(env.num_envs, device=env.device), **term.params)
    return _conditions(env) | {"what it logs": repr(logged)}


def _conditions(env: ManagerBasedRLEnv) -> dict[str, object]:
    """The live config. Each manager works on a copy of its own section."""
    managers = {
        "actions": env.action_manager,
        "commands": env.command_manager,
        "events": env.event_manager,
        "observations": env.observation_manager,
        "rewards": env.reward_manager,
        "terminations": env.termination_manager,
    }
    live: dict[str, object] = {"episode_length_s": env.cfg.episode_length_s}
    live |= {name: _settings(manager.cfg) for name, manager in managers.items()}
    start = getattr(active(env.event_manager.cfg).get(START_EVENT), "func", None)
    difficulty = getattr(start, "difficulty", None)
    return {"env": live, "the starts' difficulty": None if difficulty is None else difficulty.mean().item()}


def _settings(node: object) -> object:
    """As plain data, without the terms' functions, which are by now objects that hold the whole env."""
    if fields := members(node):
        return {key: _settings(item) for key, item in fields.items() if key != "func" and not callable(item)}
    return node.tolist() if isinstance(node, torch.Tensor) else plain(node)


def _refusal(name: str, reason: str) -> InputError:
    return InputError(
        f"A policy is tested under the conditions at the end of training, and the curriculum term {name} {reason}. "
        f"Set what it changes to the final values with overrides, and add {shlex.quote(f'env.curriculum.{name}=null')}."
    )
