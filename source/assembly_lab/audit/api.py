"""One audit, from its arguments to its verdict."""

from __future__ import annotations

import dataclasses
import tempfile
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from assembly_lab.audit.exact.optimum import Optimum
from assembly_lab.audit.exact.report import PICTURE, describe_exact
from assembly_lab.audit.exact.trial import Trial
from assembly_lab.audit.plan import Plan, plan_audit
from assembly_lab.audit.report import Report, describe
from assembly_lab.audit.returns import Returns
from assembly_lab.audit.search import MAX_GENERATIONS, MIN_POPULATION
from assembly_lab.audit.search import search as run_search
from assembly_lab.audit.trajectories import Trajectories, cards_of, record, take_weights
from assembly_lab.audit.verdict import why_model_objects, why_no_pass, why_no_reference
from assembly_lab.contract import Behaviour
from assembly_lab.errors import InputError, require_new_folder
from assembly_lab.evaluation import Protocol, evaluate
from assembly_lab.interrupts import interruptible
from assembly_lab.results.folder import write_whole
from assembly_lab.runtime.criterion import SuccessFunction
from assembly_lab.runtime.generators import generators_restored
from assembly_lab.runtime.request import PRETRAINED, Request
from assembly_lab.runtime.search_result import SEARCH_RESULT_FILE, SearchResult
from assembly_lab.runtime.simulator import launch
from assembly_lab.runtime.simulator_log import SimulatorLog

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

DEFAULT_STARTS = 8
DEFAULT_GENERATIONS = 3


class InconclusiveAudit(InputError):
    """Nothing beat finishing, but too little was tried for a pass. :attr:`report` holds what was measured."""

    def __init__(self, reason: str, report: Report) -> None:
        super().__init__(f"The audit has no verdict. {reason}")
        self.report = report


@interruptible()
def audit(
    task: str | None = None,
    overrides: Sequence[str] = (),
    *,
    starts: int = DEFAULT_STARTS,
    seed: int = 0,
    skip: Sequence[str] = (),
    behaviours: Sequence[Behaviour] = (),
    checkpoints: Sequence[str | Path] = (),
    finish: str | Path | None = None,
    search: bool = False,
    generations: int = DEFAULT_GENERATIONS,
    exact: bool = False,
    output: str | Path | None = None,
    device: str | None = None,
    success_term: str | None = None,
    success: str | SuccessFunction | None = None,
    success_when: Literal["once", "end"] | None = None,
    force_sensor: str | None = None,
    verbose: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Audit a task's reward, and return what ``assembly-lab audit --json`` prints.

    Args:
        task: An installed task's id; by default the gear task.
        overrides: In Isaac Lab's syntax, such as ``"presets=sparse"``.
        starts: Each behaviour runs once from each.
        seed: Chooses the starts and the search's candidates.
        skip: Scripted behaviours to leave out, or ``"all"``.
        behaviours: To run beside the task's own.
        checkpoints: Files or run folders. Each counts on the starts where it fails or passes the safe force.
        finish: A checkpoint to take as the clean finish, in place of the task's expert. If the task has no scripted
            cheats, the usual ones are derived from it.
        search: Also search for high return without success.
        generations: The search's budget.
        exact: Also solve the task's small model, and try its optimum as one more behaviour.
        output: A new or empty folder for the search's result and the model's picture; by default under ``results/``.
        device: By default CUDA where there is one, else the CPU.
        success_term: The termination term that means success; default ``success``.
        success: In its place, a criterion that ends no episode, as in :func:`~assembly_lab.evaluation.evaluate`.
        success_when: Whether that must be met ``once`` or at the ``end``.
        force_sensor: The contact sensor whose force counts; default ``part_contact``.
        verbose: Show what the simulator prints.
        progress: Is told the control steps done, and the most that there will be.

    Raises:
        InputError: The input is bad, or the behaviours did not do enough for a verdict.
    """
    if not 1 <= generations <= MAX_GENERATIONS:
        raise InputError(f"--generations is {generations}, and must be from 1 to {MAX_GENERATIONS}.")
    request = Request(
        task,
        seed=seed,
        device=device,
        overrides=overrides,
        success_term=success_term,
        success=success,
        success_when=success_when,
        force_sensor=force_sensor,
    )
    min_envs = MIN_POPULATION if search else 1
    plan = plan_audit(
        request,
        starts=starts,
        skip=skip,
        checkpoints=checkpoints,
        finish=finish,
        behaviours=behaviours,
        min_envs=min_envs,
        exact=exact,
    )
    if len(plan.behaviours) == 1 and not (search or exact):
        raise InputError("Nothing is left to compare with finishing. Skip less, or add --search or --checkpoint.")
    folder = _claim(output, plan.setup.task, "search" if search else "exact") if search or exact else None

    with tempfile.TemporaryDirectory() as scratch:
        log = SimulatorLog(Path(scratch, "simulator.log"), echo=verbose)
        with log.capture(), launch(plan.setup) as env, log.python_output_shown():
            total = env.max_episode_length * (1 + bool(plan.guide) + search * (generations + 1))
            steps = iter(range(1, total + 1))

            def stepped() -> None:
                log.check()
                progress(next(steps), total)

            weights = take_weights(env)
            if trial := _solve(env, plan, weights) if exact else None:
                plan = dataclasses.replace(plan, behaviours=[*plan.behaviours, trial.behaviour()])
            recorded, reference = _record(env, plan, stepped)
            bootstrap, survival = not env.cfg.is_finite_horizon, plan.setup.offer.survival
            returns = Returns(plan.behaviours, recorded, weights, plan.gamma, bootstrap, survival)
            if reason := why_no_reference(returns, plan.setup.success_term):
                raise InputError(reason)
            if search:
                perturbation, best, trajectories = run_search(env, plan, returns, generations, stepped, reference)
                returns.add(best, trajectories)
            report = describe(plan, returns, cards_of(env, plan.setup.offer), env.step_dt)
            if folder and trial:
                report["exact"] = describe_exact(trial, recorded[-1].episodes, folder / PICTURE)
            if search:
                report["search"] = {
                    "generations": generations,
                    "population": env.num_envs,
                    "env_steps": (generations + 1) * env.num_envs * env.max_episode_length,
                    "detour": perturbation.model_dump(),
                    "folder": str(folder),
                }

    if folder and search:
        where = (
            None if finish is None else PRETRAINED if finish == PRETRAINED else str(Path(finish).expanduser().resolve())
        )
        found = SearchResult(
            task=plan.setup.task, overrides=list(overrides), seed=seed, perturbation=perturbation, finish=where
        )
        _save(found, plan.setup.request, starts, folder, verbose)
    if any(behaviour["beats_finishing"] for behaviour in report["behaviours"]):
        return report
    if reason := why_model_objects(report["exact"]) or why_no_pass(returns):
        report["passed"] = False
        raise InconclusiveAudit(reason, report)
    return report


def _solve(env: ManagerBasedRLEnv, plan: Plan, weights: dict[str, float]) -> Trial:
    """The optimum of the task's small model, ready to run in the envs after those of the plan's behaviours."""
    assert plan.setup.offer.small_model and plan.setup.success_term
    optimum = Optimum(env, plan.setup.offer.small_model(env), weights, plan.gamma, plan.setup.success_term)
    return Trial(optimum, first_env=plan.starts * len(plan.behaviours))


def _record(
    env: ManagerBasedRLEnv, plan: Plan, stepped: Callable[[], None]
) -> tuple[list[Trajectories], Trajectories | None]:
    """Each behaviour's episodes; and, where they pair a task's own starts, the finish's in every env."""
    if plan.guide is None:
        return record(env, plan.setup, plan.behaviours, range(plan.starts), stepped), None
    with generators_restored(env.device):
        rehearsal = plan.guide.rehearse(env, plan.setup, plan.starts, stepped)
    reference = None if plan.setup.starts_controlled else rehearsal
    with generators_restored(env.device):
        found = record(env, plan.setup, plan.behaviours, range(plan.starts), stepped, reference, plan.guide.remaining)
    return [dataclasses.replace(found[0], reference=None), *found[1:]], reference


def _save(found: SearchResult, request: Request, starts: int, folder: Path, verbose: bool) -> None:
    """Write the search's result, and an evaluation of it from the audit's starts."""
    write_whole(folder / SEARCH_RESULT_FILE, found.model_dump_json(indent=2).encode() + b"\n")
    evaluate(
        found.task,
        make_policy=found,
        protocol=Protocol(episodes=starts),
        seed=found.seed,
        device=request.device,
        success_term=request.success_term,
        success=request.success,
        success_when=request.success_when,
        force_sensor=request.force_sensor,
        overrides=found.overrides,
        output=folder / "result",
        verbose=verbose,
    )


def _claim(output: str | Path | None, task: str, name: str) -> Path:
    """The output folder, refused now rather than after the work."""
    folder = Path(output or Path("results", task, f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{name}")).expanduser()
    require_new_folder(folder, create=True)
    return folder
