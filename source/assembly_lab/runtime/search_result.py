"""The policies that the audit's search tries, and ``find.json``, which keeps the best of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import pydantic
import torch
from tensordict import TensorDict

from assembly_lab.config.data import names_code
from assembly_lab.config.fields import brief
from assembly_lab.config.migrations import migrated
from assembly_lab.config.overrides import parse_overrides, resolve_configs
from assembly_lab.contract import Policy, reset_policies, task_offer
from assembly_lab.errors import InputError
from assembly_lab.rl.readers import read_policy
from assembly_lab.runtime.as_trained import finisher, saved_run
from assembly_lab.runtime.policies import CheckpointPolicy

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

SEARCH = "search"
SEARCH_RESULT_FILE = "find.json"

type _Step = Annotated[int, pydantic.Field(ge=0, lt=2**31)]


class Perturbation(pydantic.BaseModel, frozen=True, allow_inf_nan=False):
    """Follow the expert until ``from_step``; then act ``gain * expert + offset + swing * sin(2 pi step / period)``."""

    from_step: _Step
    gain: float
    period: Annotated[_Step, pydantic.Field(ge=1)]
    offset: list[float]
    swing: list[float]


class PerturbedExpert:
    """Env ``i`` takes perturbation ``i``, and the list starts over where there are more envs."""

    def __init__(self, env: ManagerBasedRLEnv, expert: Policy, perturbations: Sequence[Perturbation]) -> None:
        self._env, self._expert = env, expert
        count = len(perturbations)
        rows = torch.arange(env.num_envs, device=env.device) % count
        self._from_step, self._gain, self._period, self._offset, self._swing = (
            torch.tensor([getattr(each, name) for each in perturbations], device=env.device).view(count, -1)[rows]
            for name in Perturbation.model_fields
        )

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        actions, step = self._expert(observations), self._env.episode_length_buf[:, None]
        perturbed = self._gain * actions + self._offset + self._swing * torch.sin(math.tau * step / self._period)
        return torch.where(step >= self._from_step, perturbed, actions)

    def reset(self, dones: torch.Tensor) -> None:
        reset_policies([self._expert], dones)


class SearchResult(pydantic.BaseModel, frozen=True, validate_by_name=True, serialize_by_alias=True):
    """The best perturbation of a search. Calling it with an env builds the policy, so it serves as ``make_policy``."""

    format_version: Literal[1] = 1
    task: str
    overrides: Annotated[list[str], pydantic.AfterValidator(migrated)]
    seed: int
    perturbation: Annotated[Perturbation, pydantic.Field(alias="detour")]
    finish: str | None = None
    """The checkpoint that is perturbed; by default the task's expert is."""

    def overrides_with(self, typed: Sequence[str]) -> list[str]:
        """The search's overrides, then the user's. A file may not choose code to run, so those must be typed."""
        kept = [override for override in self.overrides if override.partition("=")[0] not in parse_overrides(typed)]
        if unsafe := [key for key, value in parse_overrides(kept).items() if names_code(key, value)]:
            raise InputError(
                f"{SEARCH_RESULT_FILE} sets {', '.join(unsafe)} to code or a file. "
                "If you trust it, add that override to the command."
            )
        return [*kept, *typed]

    def __call__(self, env: ManagerBasedRLEnv) -> Policy:
        expert = self._saved_policy if self.finish else finisher(task_offer(env.spec.id))
        actions = env.action_manager.total_action_dim
        if expert is None or not len(self.perturbation.offset) == len(self.perturbation.swing) == actions:
            raise InputError(f"This search was run on {self.task}, and its result does not fit {env.spec.id}.")
        return PerturbedExpert(env, expert(env), [self.perturbation])

    def _saved_policy(self, env: ManagerBasedRLEnv) -> Policy:
        run = saved_run(env.spec.id, str(self.finish))
        checkpoint = read_policy(run, run.agent or resolve_configs(env.spec.id, ())[1])
        return CheckpointPolicy(checkpoint, env, TensorDict(env.obs_buf, batch_size=[env.num_envs]))


def load_find(path: str | Path) -> SearchResult:
    """Read what ``assembly-lab audit --search`` saved, from its folder or from its ``find.json``."""
    file = Path(path) / SEARCH_RESULT_FILE if Path(path).is_dir() else Path(path)
    try:
        return SearchResult.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        reason = brief(" ".join(str(error).split()), 160)
        raise InputError(f"Cannot read {file}: {reason}\nGive a folder that `audit --search` wrote.") from error
