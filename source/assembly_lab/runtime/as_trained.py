"""A task as its learner meets it, which is how the audit and driving by hand run it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from assembly_lab.config.data import is_direct
from assembly_lab.config.overrides import parse_overrides
from assembly_lab.config.runs import Run, open_run
from assembly_lab.contract import Policy, TaskOffer, task_offer
from assembly_lab.errors import InputError
from assembly_lab.runtime.protocol import Protocol
from assembly_lab.runtime.request import PRETRAINED, Request
from assembly_lab.runtime.setup import Setup, prepare

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

FINISH = "finish"


def prepare_as_trained(request: Request) -> Setup:
    """A setup with the task's own starts and limit, and with the agent's gamma in the shaping terms."""
    for key, remedy in (("env.gamma", "agent.algorithm.gamma"), ("env.scene.num_envs", "--starts, in an audit")):
        if key in parse_overrides(request.overrides):
            raise InputError(f"{key} is derived from other settings here. Use {remedy}.")
    # Driving judges nothing, and the audit sees in its rollouts whether success is only the clock.
    setup = prepare(dataclasses.replace(request, policy="zero", protocol=Protocol(survival=True)))
    if is_direct(setup.env_cfg):
        raise InputError(
            f"{setup.task} is a direct task. It has no reward manager, so its reward cannot be taken apart into terms. "
            "`assembly-lab evaluate` does accept it."
        )
    return setup


def finisher(offer: TaskOffer) -> Callable[[ManagerBasedRLEnv], Policy] | None:
    """What builds the task's clean finish: its behaviour named ``finish``, or else its expert."""
    return next((behaviour.policy for behaviour in offer.behaviours if behaviour.name == FINISH), offer.expert)


def saved_run(task: str, path: str | Path) -> Run:
    """The run of a file, a run folder or ``pretrained``."""
    folder = task_offer(task).pretrained if path == PRETRAINED else Path(path).expanduser()
    if folder is None:
        raise InputError(f"{task} has no pretrained policy. Give a checkpoint file or a run folder.")
    return open_run(folder, alone=True)
