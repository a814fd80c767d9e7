"""From a task's id, the user's overrides and a run to the configs that are to be used."""

from __future__ import annotations

import copy
import dataclasses
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from assembly_lab.config import agents, isaac_lab_2
from assembly_lab.config.data import members, plain
from assembly_lab.config.fields import Difference, brief, bullets, section, value_at, within
from assembly_lab.config.mismatches import Kind
from assembly_lab.config.overrides import assign, split_overrides
from assembly_lab.config.presets import TaskPresets
from assembly_lab.config.restore import Restoration
from assembly_lab.config.runs import Run
from assembly_lab.config.sources import RESTORED, Purpose, Saved
from assembly_lab.config.table import WORLD, Role
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnvCfg
    from isaaclab_rl.rsl_rl import RslRlBaseRunnerCfg

__all__ = ["Purpose", "Resolved", "check_run_fits", "resolve", "resolve_to_evaluate"]


class Resolved(NamedTuple):
    """A task's configs, not yet validated."""

    env_cfg: ManagerBasedRLEnvCfg
    agent_cfg: RslRlBaseRunnerCfg
    """Plain settings in an evaluation, and for a library whose agents are YAML files."""
    notes: list[str]
    """Each setting that was restored, and each in which the configs are not the run's."""


def resolve(
    task: str,
    overrides: Sequence[str],
    *,
    run: Run | None = None,
    purpose: Purpose = Purpose.RESUME,
    agent_entry: str | None = None,
    play_mode: bool = False,
) -> Resolved:
    """The configs for ``isaaclab train`` or ``play``, in place of Isaac Lab's ``resolve_task_config``.

    Args:
        task: An installed task's id.
        overrides: What the user typed, which wins over the run.
        run: The run of the checkpoint that is to be loaded, if any.
        purpose: What that checkpoint is wanted for.
        agent_entry: The registration's key for the agent.
        play_mode: Whether to apply the config's ``play_mode``, as Isaac Lab does: before the typed values.

    Raises:
        InputError: An override is mistyped or impossible, or the run's settings cannot be had on this task.
    """
    presets = TaskPresets(task.rpartition(":")[2], agent_entry)
    for_hydra = [word for word in overrides if re.match(r"[+~]*hydra[./]", word)]
    selections, typed = split_overrides(presets, [word.lstrip("+") for word in overrides if word not in for_hydra])
    if run is None:
        env_cfg, agent_cfg = presets.resolve([*selections, *for_hydra])
        _apply(env_cfg, agent_cfg, typed, play_mode)
        return Resolved(env_cfg, agent_cfg, [])

    saved = _saved(run, purpose)
    acting = agents.acting_settings(plain(run.agent))
    if purpose is Purpose.TEACH:
        saved, groups = _as_teacher(saved, run, *presets.resolve(selections))
        acting = agents.teaching_settings(plain(run.agent), groups)
    restoration = Restoration(presets, [saved], [*selections, *for_hydra], typed)
    env_cfg, agent_cfg = restoration.env_cfg, restoration.agent_cfg
    restored = agents.restore_acting(agent_cfg, acting)
    goes_on = purpose is Purpose.RESUME and not restoration.sources[0].foreign
    learning = agents.restore_learning(agent_cfg, plain(run.agent)) if goes_on else []
    restored += [Difference(m.field, m.live, m.saved) for m in learning if m.can_restore]
    _apply(env_cfg, agent_cfg, typed, play_mode)

    departures = agents.agent_differences(agent_cfg, acting)
    departures += [Difference(m.field, m.live, m.saved) for m in learning if not (m.can_restore or m.field in typed)]
    if purpose is Purpose.TEACH:
        _refuse_another_teacher(run, [*_interface_departures(restoration), *departures])
    notes = list(restoration.notes())
    notes += [
        f"Restored {d.field}={brief(d.right)} from the run (the task has {brief(d.left)})."
        for d in restored
        if not within(d.field, typed)
    ]
    notes += [f"Using {d.field}={brief(d.left)}, but the run was trained with {brief(d.right)}." for d in departures]
    return Resolved(env_cfg, agent_cfg, notes)


def resolve_to_evaluate(
    task: str, overrides: Sequence[str], run: Run | None, manifest: Saved | None = None, *, own_scene: bool = True
) -> Resolved:
    """The env config for an evaluation, and the agent's plain settings: the run's if there is one, else the task's.

    Args:
        task: An installed task's id.
        overrides: What the user typed, which wins over the rest.
        run: The run of the checkpoint that is to be evaluated, if any.
        manifest: The settings of an evaluation that is being repeated, which win over the run's.
        own_scene: Whether the run's parts, robot and engine are to be used where the manifest has no say.
    """
    presets = TaskPresets.with_agent(task, run.agent_entry_point if run else None)
    selections, typed = split_overrides(presets, overrides)
    saved, notes = [manifest] if manifest else [], []
    if run and (run.env or run.before_isaac_lab_3):
        decided = {*(manifest.roles if manifest else ()), *(() if own_scene else WORLD)}
        roles = RESTORED[Purpose.EVALUATE] - decided
        saved.append(dataclasses.replace(_saved(run, Purpose.EVALUATE), env=_env(run, presets), roles=roles))
    if run and not run.env:
        notes.append(f"{run.checkpoint} has no params/ beside it, so it is taken to be made for the task's settings.")
    elif run and run.before_isaac_lab_3:
        notes.append(isaac_lab_2.NOTE)
    restoration = Restoration(presets, saved, selections, typed)
    agent = copy.deepcopy(run.agent) if run and run.agent else plain(members(restoration.agent_cfg))
    assign({"env": restoration.env_cfg, "agent": agent}, typed)
    return Resolved(restoration.env_cfg, agent, [*notes, *restoration.notes()])


def check_run_fits(task: str, overrides: Sequence[str], run: Run) -> None:
    """Refuse a run that was made for other actions, observations or scene than these overrides give the task.

    It is for an env that several policies share, which none of them can restore. A scene that the user typed stands.
    """
    presets = TaskPresets.with_agent(task)
    selections, typed = split_overrides(presets, overrides)
    if not (run.env or run.before_isaac_lab_3):
        return
    saved = Saved("run", run.task, _env(run, presets), WORLD | {Role.INTERFACE})
    restoration = Restoration(presets, [saved], selections, typed)
    assign({"env": restoration.env_cfg}, {key: value for key, value in typed.items() if within(key, ["env"])})
    cause = f"All behaviours share one env, and {run.checkpoint} was trained with other settings."
    if departures := _interface_departures(restoration):
        raise InputError(f"{cause} Leave out the overrides that set these, or this checkpoint:\n{_listed(departures)}")
    if needed := restoration.as_overrides():
        raise InputError(f"{cause} Add to the command:\n{bullets(map(shlex.quote, needed), limit=len(needed))}")


def _env(run: Run, presets: TaskPresets) -> dict[str, object]:
    return isaac_lab_2.carried_over(plain(run.env), presets) if run.before_isaac_lab_3 else plain(run.env)


def _saved(run: Run, purpose: Purpose) -> Saved:
    roles = RESTORED[purpose]
    return Saved("run", run.task, plain(run.env), roles, reported=roles, lends_scene=purpose is Purpose.TEACH)


def _as_teacher(saved: Saved, run: Run, env_cfg: ManagerBasedRLEnvCfg, agent_cfg: object) -> tuple[Saved, list[str]]:
    """A teacher decides only the observation groups that it reads. The student's task may call them something else."""
    recorded = section(saved.env, "observations")
    theirs = _names(value_at(run.agent, "obs_groups.actor")) or ["actor" if "actor" in recorded else "policy"]
    ours = _names(value_at(plain(agent_cfg), "obs_groups.teacher"))
    if len(ours) != len(theirs) or any(name in recorded for name in ours):
        ours = theirs
    groups = {name: recorded.get(own) for name, own in zip(ours, theirs, strict=True)}
    others = [f"env.observations.{name}" for name in members(env_cfg.observations) if name not in groups]
    env = {**saved.env, "observations": groups}
    return dataclasses.replace(saved, env=env, left_out=[*saved.left_out, *others]), ours


def _names(value: object) -> list[str]:
    return [str(name) for name in value] if isinstance(value, list | tuple) else []


def _apply(env_cfg: ManagerBasedRLEnvCfg, agent_cfg: object, typed: Mapping[str, object], play_mode: bool) -> None:
    configs = {"env": env_cfg, "agent": agent_cfg}
    # Play may switch the curriculum off, and with it the fields that a training's command line names.
    early = {key: value for key, value in typed.items() if play_mode and key.startswith("env.curriculum.")}
    assign(configs, early)
    if play_mode:
        env_cfg.play_mode()
    assign(configs, {key: value for key, value in typed.items() if key not in early})


def _interface_departures(restoration: Restoration) -> list[Difference]:
    (source,) = restoration.sources
    return [
        Difference(mismatch.field, mismatch.live, mismatch.saved)
        for mismatch in restoration.departures(source)
        if source.role(mismatch.field) is Role.INTERFACE and mismatch.kind is not Kind.UNKNOWN
    ]


def _refuse_another_teacher(run: Run, departures: list[Difference]) -> None:
    if departures:
        raise InputError(
            f"The teacher {run.checkpoint} would not get the settings of its training:\n{_listed(departures)}\n"
            "Leave out the overrides that set them, or train a teacher with those and give it with --checkpoint."
        )


def _listed(departures: list[Difference]) -> str:
    return bullets(f"{d.field} is {brief(d.left)}, and was {brief(d.right)}" for d in departures)
