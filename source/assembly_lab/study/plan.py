"""From a study to its jobs, each with the folder that its definition gives it."""

from __future__ import annotations

import dataclasses
import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import gymnasium as gym

from assembly_lab.config.data import PARTS_SOURCE, plain
from assembly_lab.config.fields import suggestion, within
from assembly_lab.config.overrides import find_task, overrides_with_roles, parse_overrides, resolve_configs
from assembly_lab.config.presets import DEFAULT, DEFAULT_AGENT, TaskPresets
from assembly_lab.config.runs import open_run
from assembly_lab.config.table import Role, Roles
from assembly_lab.contract import task_offer
from assembly_lab.errors import InputError
from assembly_lab.rl.checkpoint import read_checkpoint
from assembly_lab.runtime.protocol import load_protocol, shipped_protocols
from assembly_lab.runtime.request import PRETRAINED, Request
from assembly_lab.runtime.setup import prepare
from assembly_lab.study.file import Study, Variant
from assembly_lab.study.folder import Job, Training
from assembly_lab.study.libraries import LIBRARIES
from assembly_lab.study.versions import digest

_CLOCK = ("env.decimation", "env.sim.dt")


def plan(study: Study, beside: Path, overrides: Sequence[str] = ()) -> list[Job]:
    """The jobs, seed by seed so that a partial study is balanced, and then the baselines.

    Args:
        study: The checked file.
        beside: The folder against which the file's relative paths are read.
        overrides: Shared overrides to add to the file's.
    """
    shared = [*study.overrides, *overrides]
    file = _path(beside, study.protocol)
    is_a_name = study.protocol in shipped_protocols() or not (file.suffix or file.is_file())
    source = study.protocol if is_a_name else str(file)
    protocol_file = load_protocol(source)
    teachers = {name: _teacher(study, variant, beside) for name, variant in study.variants.items()}

    def job(name: str, variant: Variant, seed: int | None = None, policy: str | None = None) -> Job:
        task = variant.task or study.task
        protocol = protocol_file.for_task(task)
        protocol = protocol.changed({"episodes": study.episodes or protocol.episodes}, "The study")
        definition: list[object] = [task, _in_order([*shared, *variant.overrides]), policy]
        training = None
        if seed is not None:
            budget = (variant.num_envs or study.num_envs, variant.max_iterations or study.max_iterations)
            teacher = teachers[name]
            training = Training(seed, *budget, variant.agent, str(teacher) if teacher else None)
            content = hashlib.sha256(teacher.read_bytes()).hexdigest() if teacher else None
            definition.append(dataclasses.asdict(training) | {"checkpoint": content})
        scoring = (study.success_term, study.force_sensor)
        test = [protocol.model_dump(exclude_defaults=True), _in_order(_outside_training(shared)), scoring]
        folders = (f"{policy or f'seed{seed}'}_{digest(definition)}", f"test_{digest(test)}")
        common = [*_located(study.overrides, beside), *_located(overrides, Path())]
        own = _located(variant.overrides, beside)
        return Job(name, task, training, policy, common, own, source, protocol.episodes, *scoring, *folders)

    return [
        *(job(name, variant, seed) for seed in study.seeds for name, variant in study.variants.items()),
        *(
            job(name, study.variants[baseline.variant] if baseline.variant else Variant(), policy=baseline.policy)
            for name, baseline in study.baselines.items()
        ),
    ]


def check(job: Job) -> list[str]:
    """Refuse a job that would be trained or scored wrongly, and return the overrides of its evaluation.

    A variant's own overrides reach the evaluation only where they describe the policy: its actions, observations,
    sensors and reward. The rest, such as easier starts, other parts or another engine, is how it was trained.
    """
    agent = job.training.agent if job.training else None
    agents = [key for key in gym.spec(find_task(job.task, typed=False)).kwargs if key.startswith(tuple(LIBRARIES))]
    if job.training and (agent or DEFAULT_AGENT) not in agents:
        raise InputError(
            f"{job.task} has no rsl_rl or sb3 agent {agent or 'by default'}. {suggestion(agent or '', agents)}"
        )
    if job.training and job.training.checkpoint:
        read_checkpoint(Path(job.training.checkpoint))  # On some tasks the trainer would unpickle whatever it holds.
    trained, _ = resolve_configs(job.task, job.overrides, agent)
    overrides = [*_outside_training(job.shared_overrides), *_of_the_policy(job, Roles(plain(trained)))]

    # The policy keeps its control rate on the test's time step, if that divides its period.
    dt = resolve_configs(job.task, overrides, agent)[0].sim.dt
    ticks = trained.sim.dt * trained.decimation / dt
    if dt != trained.sim.dt:
        whole = math.isclose(ticks, round(ticks), rel_tol=1e-3)
        clock = (round(ticks), dt) if whole else (trained.decimation, trained.sim.dt)
        overrides += [f"{field}={value!r}" for field, value in zip(_CLOCK, clock, strict=True)]
    test = Request(job.task, job.policy or "zero", protocol=job.protocol, episodes=job.episodes, overrides=overrides)
    prepare(dataclasses.replace(test, success_term=job.success_term, force_sensor=job.force_sensor))
    return overrides


def _of_the_policy(job: Job, role: Roles) -> list[str]:
    own = overrides_with_roles(job.task, job.own_overrides, role, {Role.INTERFACE, Role.REWARD})
    # A preset that changes the robot to suit its actions cannot be split. It stays whole, and is another test.
    presets = TaskPresets.with_agent(job.task)
    split = {name for key, _, name in (o.partition("=") for o in own) if key in presets.groups}
    whole = [name for name in sorted(split) if {Role.INTERFACE, Role.SCENE} <= set(map(role, presets.fields_of(name)))]
    return [*own, *(f"presets={name}" for name in whole if name != DEFAULT)]


def _teacher(study: Study, variant: Variant, beside: Path) -> Path | None:
    if variant.checkpoint != PRETRAINED:
        return open_run(_path(beside, variant.checkpoint)).checkpoint if variant.checkpoint else None
    task = find_task(variant.task or study.task, typed=False)
    task = task_offer(task).teacher_task or task
    if (folder := task_offer(task).pretrained) is None:
        raise InputError(f"{task} has no pretrained policy. Give the variant's `checkpoint` as a path.")
    return open_run(folder).checkpoint


def _path(beside: Path, text: str) -> Path:
    return (beside / Path(text).expanduser()).resolve()


def _key(override: str) -> str:
    return override.partition("=")[0]


def _outside_training(overrides: list[str]) -> list[str]:
    return [o for o in overrides if not (within(_key(o), ["agent"]) or Roles()(_key(o)) is Role.TRAINING)]


def _located(overrides: Sequence[str], beside: Path) -> list[str]:
    """With the folder of the user's parts made absolute, as each job trains in a folder of its own."""

    def located(override: str) -> str:
        folder = parse_overrides([override])[_key(override)] if _key(override).endswith(PARTS_SOURCE) else None
        return override if folder is None else f"{_key(override)}={_path(beside, str(folder))}"

    return list(map(located, overrides))


def _in_order(overrides: list[str]) -> list[str]:
    """Order matters only among the overrides of one key, and a stable sort keeps that."""
    return sorted(overrides, key=_key)
