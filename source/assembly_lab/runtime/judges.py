"""Applying a :class:`~assembly_lab.runtime.criterion.Criterion` to running episodes. None of it changes the env."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import torch

from assembly_lab.config.data import is_direct, manager_terms
from assembly_lab.config.fields import suggestion
from assembly_lab.errors import InputError
from assembly_lab.runtime.criterion import COMPARISONS, HOW_TO_CHOOSE, LOGGED, Criterion
from assembly_lab.runtime.logged_means import LoggedMeans, Source

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

_NEVER = 2**62


class Judgement(NamedTuple):
    """Of the episodes that a step ended. Other envs' entries mean nothing."""

    success: torch.Tensor
    first_step: torch.Tensor
    """The step after which the criterion first held; 0 if it never did, or if that cannot be known."""
    logged: torch.Tensor | None = None
    """The episode's part in the task's own figure, which in a few tasks is a fraction."""


class Judge:
    """Is told of the moments of a rollout. This one calls the user's function on the last state of each step."""

    def __init__(self, criterion: Criterion, env: ManagerBasedRLEnv) -> None:
        self._criterion, self._env = criterion, env
        self._first = torch.full((env.num_envs,), _NEVER, device=env.device)
        self._ending = 0
        self._met = torch.zeros_like(self._first, dtype=torch.bool)

    @contextlib.contextmanager
    def first_reset(self) -> Iterator[None]:
        """Open around the reset that begins the rollout."""
        yield

    def __enter__(self) -> None:
        """It is entered around ``env.step``."""

    def __exit__(self, *error: object) -> None:
        """It is left when that step has returned."""

    def before_reset(self, ending: int) -> None:
        """Called within the step, after the physics, with the number of episodes that end."""
        self._ending = ending
        assert self._criterion.function is not None
        met = self._criterion.function(self._env)
        if not (isinstance(met, torch.Tensor) and met.dtype == torch.bool and met.shape == self._met.shape):
            found = f"{met.dtype} of shape {tuple(met.shape)}" if isinstance(met, torch.Tensor) else type(met).__name__
            raise InputError(f"{self._criterion.spec} returned {found}. Return torch.bool, of shape (num_envs,).")
        self._met = met.to(self._env.device, copy=True)

    def after_step(self, done: torch.Tensor, steps: torch.Tensor) -> Judgement | None:
        """``steps`` is what each episode has taken, with this step. There is no judgement unless an episode ended."""
        self._note(self._met, steps)
        if not self._ending:
            return None
        first = self._first_steps(done)
        return Judgement(self._met if self._criterion.when == "end" else first > 0, first)

    def _note(self, met: torch.Tensor, steps: torch.Tensor) -> None:
        self._first = torch.where(met, torch.minimum(self._first, steps), self._first)

    def _first_steps(self, done: torch.Tensor) -> torch.Tensor:
        first, self._first = self._first, self._first.masked_fill(done, _NEVER)
        return first % _NEVER


class _LogReader(Judge):
    """Watches what the task logs, on the steps that end an episode."""

    _means: LoggedMeans | None = None

    def __enter__(self) -> None:
        self._means = None

    def __exit__(self, *error: object) -> None:
        if self._means:
            self._means.__exit__(None, None, None)

    def before_reset(self, ending: int) -> None:
        self._ending = ending
        if ending:
            self._means = LoggedMeans(self._env.num_envs).__enter__()

    def _source(self, key: str) -> Source | None:
        return self._means.source(self._env.extras.get("log", {}).get(key)) if self._means else None

    def _by_env(self, source: Source | None, done: torch.Tensor) -> torch.Tensor | None:
        if source is None or len(source.values) not in (self._env.num_envs, self._ending):
            return None
        values = source.values
        return values if len(values) == len(done) else values.new_zeros(len(done)).masked_scatter(done, values)


class _LoggedJudge(_LogReader):
    """Success is what the task logs. Its time is when the tensor that the task takes that from first showed it."""

    _flags: torch.Tensor | None = None

    @contextlib.contextmanager
    def first_reset(self) -> Iterator[None]:
        with LoggedMeans(self._env.num_envs) as self._means:
            yield
        source = self._source(LOGGED)
        # A direct task may log as it computes the last reward, and not in its reset.
        if not source and not is_direct(self._env.cfg):
            raise self._refusal()
        self._flags = source.flags if source else None

    def after_step(self, done: torch.Tensor, steps: torch.Tensor) -> Judgement | None:
        met = self._met if self._flags is None else self._flags >= 0.5
        if not self._ending:
            self._note(met, steps)
            return None
        source = self._source(LOGGED)
        if source is None or (logged := self._by_env(source, done)) is None:
            raise self._refusal()
        success = logged >= 0.5
        self._note(torch.where(done, success, met), steps)
        first = self._first_steps(done)
        return Judgement(success, first * (self._flags is not None and source.flags is self._flags), logged)

    def _refusal(self) -> InputError:
        env = self._env
        if LOGGED in env.extras.get("log", {}):
            return InputError(f"The task's {LOGGED} is not a mean over the episodes that have ended. {HOW_TO_CHOOSE}")
        terms = [name for name in manager_terms(env.cfg, "terminations") if not name.startswith("evaluator_")]
        listed = "" if is_direct(env.cfg) else f" Its termination terms are {', '.join(terms) or 'none'}."
        return InputError(
            f"The task has no termination term 'success', and does not log {LOGGED}. {HOW_TO_CHOOSE}{listed}"
        )


class _MetricJudge(_LogReader):
    """Isaac Lab updates a command's metrics after the reset, so the last reading is from the last step but one.

    Some metrics stay zero, and are filled in only to be logged as an episode ends.
    """

    def __init__(self, criterion: Criterion, env: ManagerBasedRLEnv) -> None:
        super().__init__(criterion, env)
        self._in_use = torch.zeros(len(criterion.thresholds), dtype=torch.bool, device=env.device)
        self._last = torch.zeros(len(criterion.thresholds), env.num_envs, device=env.device)

    def after_step(self, done: torch.Tensor, steps: torch.Tensor) -> Judgement | None:
        now, thresholds = self._metrics(), self._criterion.thresholds
        self._in_use |= (now != 0).any(dim=1)
        self._note(self._hold(now) & self._in_use.all() & ~done, steps)
        final, self._last = self._last, now
        if not self._ending:
            return None
        first = self._first_steps(done)
        for index, each in enumerate(thresholds):
            logged = self._by_env(self._source(f"Metrics/{each.command}/{each.metric}"), done)
            final[index] = final[index] if logged is None else logged
        at_end = self._hold(final) & (steps > 1)
        return Judgement(at_end if self._criterion.when == "end" else at_end | (first > 0), first)

    def _metrics(self) -> torch.Tensor:
        found = []
        for each in self._criterion.thresholds:
            metrics = self._env.command_manager.get_term(each.command).metrics
            if each.metric not in metrics:
                hint = suggestion(each.metric, metrics)
                raise InputError(f"The command {each.command} has no metric {each.metric!r}. {hint}")
            found.append(metrics[each.metric].float())
        return torch.stack(found)

    def _hold(self, values: torch.Tensor) -> torch.Tensor:
        pairs = zip(self._criterion.thresholds, values, strict=True)
        return torch.stack([COMPARISONS[each.comparison](value, each.value) for each, value in pairs]).all(dim=0)


def judge_for(criterion: Criterion, env: ManagerBasedRLEnv) -> Judge:
    return {"function": Judge, "logged": _LoggedJudge, "metric": _MetricJudge}[criterion.kind](criterion, env)
