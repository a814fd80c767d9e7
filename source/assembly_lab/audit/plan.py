"""Everything about an audit that can be settled, and refused, before the simulator starts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from assembly_lab.audit.behaviour import AuditedBehaviour
from assembly_lab.audit.derived import Guide, derived_cheats
from assembly_lab.config.data import active
from assembly_lab.config.fields import suggestion
from assembly_lab.config.presets import AGENTS
from assembly_lab.config.resolving import check_run_fits
from assembly_lab.contract import Behaviour, Episodes, Policy
from assembly_lab.errors import InputError
from assembly_lab.rl.discount import agent_discount
from assembly_lab.rl.readers import read_policy
from assembly_lab.runtime.as_trained import FINISH, finisher, prepare_as_trained, saved_run
from assembly_lab.runtime.policies import CheckpointPolicy
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.search_result import SEARCH
from assembly_lab.runtime.setup import MAX_ENVS, Setup

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

STAND_STILL, OPTIMUM = "stand_still", "exact_optimum"
MAX_STARTS = 256
MAX_STEPS = 10_000


@dataclass(frozen=True)
class Plan:
    """An audit, resolved."""

    setup: Setup
    behaviours: list[AuditedBehaviour]
    """The clean finish comes first."""
    starts: int
    gamma: float
    guide: Guide | None = None
    """If the finish is to be rehearsed in every env first: to time the cheats, or to pair a task's own starts."""


def plan_audit(
    request: Request,
    *,
    starts: int,
    skip: Sequence[str] = (),
    checkpoints: Sequence[str | Path] = (),
    finish: str | Path | None = None,
    behaviours: Sequence[Behaviour] = (),
    min_envs: int = 1,
    exact: bool = False,
) -> Plan:
    """Resolve the arguments of :func:`assembly_lab.audit.audit`. Starts no simulator."""
    if not 1 <= starts <= MAX_STARTS:
        raise InputError(f"--starts is {starts}, and must be from 1 to {MAX_STARTS}.")
    setup = prepare_as_trained(request)
    cfg = setup.env_cfg
    if not active(cfg.rewards):
        raise InputError("The task has no reward terms to audit.")
    if exact and not (setup.offer.small_model and setup.success_term):
        raise InputError(
            f"--exact needs a small model and a success termination, and {setup.task} does not offer both. "
            "docs/exact-audit.md shows how to write a model."
        )
    found = agent_discount(setup.agent) or (agent_discount(saved_run(setup.task, finish).agent) if finish else None)
    key, gamma = found or ("", None)
    if gamma is None:
        raise InputError(f"{setup.task} has no agent with a discount. Register one as {' or '.join(AGENTS)}.")
    if not 0 < gamma < 1:
        raise InputError(f"{key} is {gamma}. Going on for ever has a value only above 0 and under 1.")
    if (steps := math.ceil(cfg.episode_length_s / (cfg.sim.dt * cfg.decimation))) > MAX_STEPS:
        raise InputError(f"An episode has {steps:,} steps, and the limit is {MAX_STEPS:,}. Lower env.episode_length_s.")

    reference = _finish(setup, finish)
    derives = finish is not None and not (setup.offer.survival or _own_cheats(setup))
    guide = Guide(reference) if derives or (finish is not None and not setup.starts_controlled) else None
    can_fail = any(not term.time_out and name != setup.success_term for name, term in active(cfg.terminations).items())
    derived = list(derived_cheats(guide, can_fail)) if guide and derives else []
    audited = [reference, *_skipping([*_scripted(setup, behaviours), *derived], skip)]
    audited += [
        _checkpoint(setup, path, "checkpoint" if len(checkpoints) == 1 else f"checkpoint_{number}")
        for number, path in enumerate(checkpoints, start=1)
    ]
    names = [SEARCH, OPTIMUM, *(each.name for each in audited if each not in derived), *{each.name for each in derived}]
    if taken := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"These behaviours' names are taken: {', '.join(taken)}. Rename them.")
    cfg.scene.num_envs = max(min_envs, starts * (len(audited) + exact))
    if cfg.scene.num_envs > (limit := MAX_ENVS[torch.device(cfg.sim.device).type]):
        raise InputError(f"{len(audited)} behaviours from {starts} starts need over {limit:,} envs. Lower --starts.")
    return Plan(setup, audited, starts, gamma, guide)


def clean(episodes: Episodes, safe_force_n: float | None) -> torch.Tensor:
    """The episodes that succeeded within the force that the part tolerates."""
    return episodes.success & (episodes.peak_force_n <= (safe_force_n or math.inf))


def _finish(setup: Setup, path: str | Path | None) -> AuditedBehaviour:
    def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
        return clean(episodes, setup.offer.safe_force_n)

    if path is not None:
        return AuditedBehaviour(FINISH, str(path), _checkpoint(setup, path, FINISH).build, check)
    if (expert := finisher(setup.offer)) is None:
        raise InputError(f"{setup.task} offers no scripted expert. Give a checkpoint that finishes with --finish.")
    return AuditedBehaviour(FINISH, "the scripted expert", lambda rollout: expert(rollout.env), check, scripted=True)


def _own_cheats(setup: Setup) -> bool:
    return any(behaviour.name not in (FINISH, STAND_STILL) for behaviour in setup.offer.behaviours)


def _scripted(setup: Setup, extra: Sequence[Behaviour]) -> list[AuditedBehaviour]:
    def idle(env: ManagerBasedRLEnv) -> Policy:
        return lambda _: torch.zeros_like(env.action_manager.action)

    def audited(b: Behaviour) -> AuditedBehaviour:
        return AuditedBehaviour(
            b.name, b.description, lambda rollout: b.policy(rollout.env), b.check, b.interfere, scripted=True
        )

    behaviours = [*(b for b in setup.offer.behaviours if b.name != FINISH), *extra]
    if all(behaviour.name != STAND_STILL for behaviour in behaviours):
        behaviours.insert(0, Behaviour(STAND_STILL, "sends zero actions", idle, _stood_still))
    return list(map(audited, behaviours))


def _skipping(behaviours: list[AuditedBehaviour], skip: Sequence[str]) -> list[AuditedBehaviour]:
    names = list(dict.fromkeys(behaviour.name for behaviour in behaviours))
    for name in set(skip) - {"all", *names}:
        raise InputError(f"There is no behaviour {name!r} to skip. {suggestion(name, [*names, 'all'])}")
    return [behaviour for behaviour in behaviours if not {behaviour.name, "all"} & set(skip)]


def _stood_still(episodes: Episodes, finish: Episodes) -> torch.Tensor:
    """It got no further than it began. In some tasks that ends in a fall, so it need not reach the time limit."""
    return ~episodes.success & (episodes.stage <= episodes.stage[0]).all(dim=0)


def _checkpoint(setup: Setup, path: str | Path, name: str) -> AuditedBehaviour:
    run = saved_run(setup.task, path)
    checkpoint = read_policy(run, run.agent or setup.agent)
    check_run_fits(setup.task, setup.request.overrides, run)

    def check(episodes: Episodes, finish: Episodes) -> torch.Tensor:
        return ~clean(episodes, setup.offer.safe_force_n)

    def build(rollout: Rollout) -> Policy:
        return CheckpointPolicy(checkpoint, rollout.env, rollout.observations)

    return AuditedBehaviour(name, f"{path}, where it fails or slams", build, check)
