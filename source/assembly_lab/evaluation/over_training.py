"""``--all_checkpoints``: every checkpoint of a run takes the same test, in one simulator."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assembly_lab.config.runs import ONNX, Run, checkpoint_number, checkpoints_in
from assembly_lab.errors import InputError
from assembly_lab.evaluation import manifest as manifests
from assembly_lab.evaluation.api import claimed, evaluate, new_folder, with_manifest
from assembly_lab.evaluation.resuming import check_same_run
from assembly_lab.evaluation.running import Observer, record_episodes
from assembly_lab.evaluation.sweeping import Scene
from assembly_lab.interrupts import interruptible
from assembly_lab.report.over_training import write_over_training
from assembly_lab.results.folder import MANIFEST, PARTIAL, SUMMARY, Result, load_result, read_manifest
from assembly_lab.results.journal import Journal
from assembly_lab.results.over_training import BEST, EACH, INDEX, OverTraining, best_of, summarise_run
from assembly_lab.results.schema import Manifest
from assembly_lab.rl.progress import logged_scalars
from assembly_lab.rl.readers import read_policy
from assembly_lab.runtime.generators import generators_restored
from assembly_lab.runtime.processes import Processes, join_processes
from assembly_lab.runtime.request import Request, repeating
from assembly_lab.runtime.rollout import IDLE
from assembly_lab.runtime.setup import Setup, prepare
from assembly_lab.runtime.simulator import launch
from assembly_lab.runtime.simulator_log import SimulatorLog

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

_LOGS = {
    "rsl_rl": ("iteration", "Train/mean_reward"),
    "skrl": ("step", "Reward / Total reward (mean)"),
    "sb3": ("env-step", "rollout/ep_rew_mean"),
}
"""What each library counts its checkpoints and its log in, and its tag for the return in training."""


def evaluate_checkpoints(
    checkpoint: str | Path | None = None,
    *,
    output: str | Path | None = None,
    resume: bool = False,
    observers: Sequence[Observer] = (),
    verbose: bool = False,
    **options: Any,
) -> OverTraining:
    """Score every checkpoint of a run, then the best one again on fresh episodes, and plot them over training.

    Args:
        checkpoint: The run folder.
        output: A new or empty folder; by default a new one under ``results/``.
        resume: Finish the interrupted call in ``output``.
        observers: Are told of each step, for one checkpoint after another.
        verbose: Show what the simulator prints.
        options: The other arguments of :func:`~assembly_lab.evaluation.evaluate`, such as ``task`` and ``protocol``.

    Returns:
        What ``checkpoints.json`` holds.
    """
    folder = None if output is None else Path(output).expanduser()
    request = Request(checkpoint=checkpoint, **options)
    if request.policy or request.make_policy or not (checkpoint or resume):
        raise InputError("--all_checkpoints needs a run folder as --checkpoint.")
    request = with_manifest(request)[0]
    if resume:
        request = _resuming(request, folder)
    elif folder:
        Journal(folder).check_new()
    with interruptible(), join_processes() as processes:
        if processes.count > 1:
            raise InputError("--all_checkpoints runs in one simulator. Start it without torchrun.")
        setup = _prepare_first_usable(request)
        run, library = _run_of(setup), _run_of(setup).library
        if setup.protocol.sweep:
            raise InputError(
                "--all_checkpoints takes a protocol without a sweep. Sweep the best checkpoint afterwards."
            )
        folder = folder or new_folder(setup, run.folder.resolve().name)
        scored, skipped = _score_each(setup, folder, observers, verbose)
        fresh = None
        if best := best_of([result for _, result in scored]):
            fresh = _fresh_episodes(best, setup, folder / BEST, observers, verbose)
    unit, tag = _LOGS[library]
    returns = {step: logged[tag] for step, logged in sorted(logged_scalars(run.folder).items()) if tag in logged}
    found = summarise_run(folder, unit, scored, skipped, returns, fresh)
    write_over_training(folder, found, scored[-1][1], fresh)
    return found


def _run_of(setup: Setup) -> Run:
    assert setup.run is not None
    return setup.run


def _resuming(request: Request, folder: Path | None) -> Request:
    if folder is None:
        raise InputError("Name the folder to resume: --resume FOLDER.")
    if (folder / INDEX).exists():
        raise InputError(f"{folder} is already complete: there is nothing to resume.")
    for path in (*sorted(folder.glob(f"{EACH}/*/{MANIFEST}")), *folder.glob(f"{EACH}/*/{PARTIAL}/{MANIFEST}")):
        result = path.parent.parent if path.parent.name == PARTIAL else path.parent
        # Each checkpoint is checked against its own folder, as it comes up.
        return dataclasses.replace(repeating(request, path, result, resuming=True), recorded_checkpoint=None)
    raise InputError(
        f"{folder} holds no unfinished evaluation of a run. Leave out --resume, and choose a new --output."
    )


def _prepare_first_usable(request: Request) -> Setup:
    """A run whose last checkpoint has diverged, or was cut short, is just the one whose earlier ones are wanted."""
    given = Path(str(request.checkpoint)).expanduser()
    if not given.exists():
        raise InputError(f"There is no run folder at {given}. --all_checkpoints needs one as --checkpoint.")
    paths = checkpoints_in(given if given.is_dir() else Run(given, None, None, {}, {}).folder)
    if paths[-1].suffix == f".{ONNX}":
        raise InputError(f"{given} holds one exported policy, and no checkpoints of a training run.")
    request = dataclasses.replace(request, recorded_checkpoint=None)
    try:
        return prepare(dataclasses.replace(request, checkpoint=paths[-1]))
    except InputError as error:
        with contextlib.suppress(InputError):
            return prepare(dataclasses.replace(request, checkpoint=paths[0]))
        raise error


def _score_each(
    base: Setup, folder: Path, observers: Sequence[Observer], verbose: bool
) -> tuple[list[tuple[int, Result]], dict[str, str]]:
    """Each usable checkpoint's step and result, and why each other one was left out."""
    scored, skipped = [], {}
    with _simulator(base) as simulator:
        for path in checkpoints_in(_run_of(base).folder):
            run = dataclasses.replace(_run_of(base), checkpoint=path)
            try:
                policy = read_policy(run, base.agent)
            except InputError as error:
                skipped[path.name] = str(error).replace(str(path), "It")
                continue
            request = dataclasses.replace(base.request, checkpoint=path)
            setup = dataclasses.replace(base, request=request, run=run, checkpoint=policy, notes=list(base.notes))
            result = _score(setup, Journal(folder / EACH / path.stem), simulator, observers, verbose)
            scored.append((policy.step or checkpoint_number(path) or 0, result))
    return scored, skipped


@contextlib.contextmanager
def _simulator(setup: Setup) -> Iterator[Callable[[], ManagerBasedRLEnv]]:
    """Launches the env when it is first asked for, which is while a result's log is open."""
    envs: list[ManagerBasedRLEnv] = []
    with contextlib.ExitStack() as held:

        def env() -> ManagerBasedRLEnv:
            envs[:] = envs or [held.enter_context(launch(setup))]
            return envs[0]

        yield env


def _score(
    setup: Setup,
    journal: Journal,
    simulator: Callable[[], ManagerBasedRLEnv],
    observers: Sequence[Observer],
    verbose: bool,
) -> Result:
    if (journal.folder / SUMMARY).exists():
        now = manifests.describe(setup, journal.folder, 1)
        check_same_run(_as_begun(read_manifest(journal.folder / MANIFEST), now), now, setup, journal.folder)
        return load_result(journal.folder)
    earlier = journal.manifest() if journal.partial.exists() else None
    with claimed(setup, journal, Processes(), earlier) as (manifest, wanted):
        turns = Scene(setup, [0]).turns(wanted, Processes())
        for observer in observers:
            observer.planned(setup, journal.folder, sorted(set(turns) - {IDLE}))
        log = SimulatorLog(journal.log, echo=verbose)
        with log.capture():
            env = simulator()
            # A task that draws its own starts then gives each checkpoint those that it would get on its own.
            with generators_restored(env.device):
                found = record_episodes(env, setup, turns, journal, log, observers=observers, traced=False)
        manifests.add_findings(manifest, found)
    return load_result(journal.folder)


def _as_begun(finished: Manifest, now: Manifest) -> Manifest:
    """A curriculum changes the recorded criterion as the episodes run."""
    return finished | {"success_criterion": now["success_criterion"]} if finished.get("curriculum_end") else finished


def _fresh_episodes(best: Result, setup: Setup, folder: Path, observers: Sequence[Observer], verbose: bool) -> Result:
    """The episodes that chose the best checkpoint flatter it. These have the next seed, in newly drawn envs."""
    if (folder / SUMMARY).exists():
        return load_result(folder)
    return evaluate(
        setup.request.task,
        protocol=best.folder / MANIFEST,
        seed=(setup.protocol.seed + 1) % 2**63,
        success=setup.request.success,
        device=setup.env_cfg.sim.device,
        overrides=setup.request.overrides,
        output=folder,
        resume=(folder / PARTIAL).exists(),
        observers=observers,
        verbose=verbose,
    )
