"""Applying a :class:`~assembly_lab.runtime.criterion.Criterion` to running episodes. None of it changes the env."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import torch

from assembly_lab.config.data import is_direct
from assembly_lab.config.fields import suggestion
from assembly_lab.errors import InputError
from assembly_lab.runtime.criterion import COMPARISONS, HOW_TO_CHOOSE, LOGGED, Criterion
from assembly_lab.runtime.logged_means import LoggedMeans, Source

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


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
        self._first = torch.zeros(env.num_envs, dtype=torch.long, device=env.device)
        self._met = torch.zeros_like(self._first, dtype=torch.bool)

    @contextlib.contextmanager
    def first_reset(self) -> Iterator[None]:
        """Open around the reset that begins the rollout."""
        yield

    @contextlib.contextmanager
    def stepping(self) -> Iterator[None]:
        """Open around ``env.step``."""
        yield

    def before_reset(self, done: torch.Tensor) -> None:
        """Called within the step, after the physics."""
        assert self._criterion.function is not None
        met = self._criterion.function(self._env)
        if not (isinstance(met, torch.Tensor) and met.dtype == torch.bool and met.shape == self._met.shape):
            found = f"{met.dtype} of shape {tuple(met.shape)}" if isinstance(met, torch.Tensor) else type(met).__name__
            raise InputError(f"{self._criterion.spec} returned {found}. Return torch.bool, of shape (num_envs,).")
        self._met = met.to(self._env.device, copy=True)

    def after_step(self, done: torch.Tensor, steps: torch.Tensor) -> Judgement:
        """``steps`` is what each episode has taken, with this step."""
        first = self._first_steps(self._met, done, steps)
        return Judgement(self._met if self._criterion.when == "end" else first > 0, first)

    def _first_steps(self, met: torch.Tensor, done: torch.Tensor, steps: torch.Tensor) -> torch.Tensor:
        first = torch.where(met & (self._first == 0), steps, self._first)
        self._first = first.masked_fill(done, 0)
        return first


class _LogReader(Judge):
    """Watches what the task logs, on the steps that end an episode."""

    _means: LoggedMeans | None = None

    @contextlib.contextmanager
    def stepping(self) -> Iterator[None]:
        self._means = None
        with contextlib.ExitStack() as self._until_the_step_ends:
            yield

    def before_reset(self, done: torch.Tensor) -> None:
        if done.any():
            self._means = self._until_the_step_ends.enter_context(LoggedMeans(self._env.num_envs))

    def _source(self, key: str) -> Source | None:
        return self._means.source(self._env.extras.get("log", {}).get(key)) if self._means else None

    def _by_env(self, source: Source | None, done: torch.Tensor) -> torch.Tensor | None:
        if source is None or len(source.values) not in (self._env.num_envs, int(done.sum())):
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

    def after_step(self, done: torch.Tensor, steps: torch.Tensor) -> Judgement:
        met = self._met if self._flags is None else (self._flags >= 0.5) & ~done
        if not self._means:
            return Judgement(self._met, self._first_steps(met, done, steps), self._met.float())
        source = self._source(LOGGED)
        if source is None or (logged := self._by_env(source, done)) is None:
            raise self._refusal()
        success = logged >= 0.5
        first = self._first_steps(met | (success & done), done, steps)
        return Judgement(success, first * (self._flags is not None and source.flags is self._flags), logged)

    def _refusal(self) -> InputError:
        env = self._env
        if LOGGED in env.extras.get("log", {}):
            return InputError(f"The task's {LOGGED} is not a mean over the episodes that have ended. {HOW_TO_CHOOSE}")
        terms = [name for name in env.termination_manager.active_terms if not name.startswith("evaluator_")]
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

    def after_step(self, done: torch.Tensor, steps: torch.Tensor) -> Judgement:
        now, thresholds = self._metrics(), self._criterion.thresholds
        self._in_use |= (now != 0).any(dim=1)
        first = self._first_steps(self._hold(now) & self._in_use.all() & ~done, done, steps)
        final, self._last = self._last, now
        for index, each in enumerate(thresholds if self._means else ()):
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
