"""A task's config, with the user's overrides and what the policy was made for."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from assembly_lab.config.overrides import parse_overrides
from assembly_lab.config.resolving import resolve_to_evaluate
from assembly_lab.config.runs import Run
from assembly_lab.errors import InputError
from assembly_lab.rl.discount import share_discount
from assembly_lab.rl.readers import read_policy
from assembly_lab.rl.saved_policy import SavedPolicy
from assembly_lab.runtime.quaternions import quaternion_note
from assembly_lab.runtime.request import Request

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnvCfg


class Configured(NamedTuple):
    """A config before any protocol is put onto it."""

    env_cfg: ManagerBasedRLEnvCfg
    agent: dict[str, object]
    checkpoint: SavedPolicy | None
    notes: list[str]


def configure(request: Request, task: str, run: Run | None) -> Configured:
    """Resolve the task's config, restore what the run and a repeated manifest saved, and check the checkpoint."""
    if request.scene not in (None, "run", "task"):
        raise InputError(f"There is no scene {request.scene!r}. Choose run or task.")
    env_cfg, agent, notes = resolve_to_evaluate(
        task, request.overrides, run, request.recorded_env, own_scene=request.scene != "task"
    )
    checkpoint = read_policy(run, agent) if run else None
    if checkpoint and request.recorded_checkpoint:
        request.recorded_checkpoint.check(checkpoint)
    if checkpoint and checkpoint.scalar_first:
        notes.append(quaternion_note(env_cfg))
    share_discount(env_cfg, agent, parse_overrides(request.overrides))
    return Configured(env_cfg, agent, checkpoint, notes)
