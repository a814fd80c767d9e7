"""One evaluation, from a request to its result folder."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assembly_lab.contract import Policy
from assembly_lab.errors import InputError
from assembly_lab.evaluation import manifest as manifests
from assembly_lab.evaluation.appearance import visible_shapes
from assembly_lab.evaluation.policies import build_policy
from assembly_lab.evaluation.processes import Processes, join_processes
from assembly_lab.evaluation.protocol import Protocol
from assembly_lab.evaluation.request import Request, manifest_path, repeating
from assembly_lab.evaluation.rollout import Rollout, Step
from assembly_lab.evaluation.scoring import Scorer
from assembly_lab.evaluation.setup import Setup, prepare
from assembly_lab.evaluation.simulator import launch
from assembly_lab.evaluation.simulator_log import BufferOverflow, SimulatorLog
from assembly_lab.evaluation.tracing import Tracer
from assembly_lab.results.conditions import manifest_differences
from assembly_lab.results.fields import bullets, differences, within
from assembly_lab.results.folder import MANIFEST, Result, Row, load_result, read_json
from assembly_lab.results.journal import Journal
from assembly_lab.results.scene import SCENE, write_scene

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


class Observer:
    """Watches an evaluation. Override what you need. Under ``torchrun`` each process sees its own episodes."""

    def planned(self, setup: Setup, folder: Path, episodes: Sequence[int]) -> None:
        """Called before the simulator starts, with the episodes that this process will run."""

    def started(self, rollout: Rollout) -> None:
        """Called after the first reset. This is the time to add to ``rollout.readings``."""

    def stepped(self, step: Step, rows: Sequence[Row]) -> None:
        """Called after each control step, with the rows of the episodes that it ended."""


def evaluate(
    task: str | None = None,
    policy: Policy | str | None = None,
    *,
    make_policy: Callable[[ManagerBasedRLEnv], Policy] | None = None,
    checkpoint: str | Path | None = None,
    protocol: str | Path | Protocol | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    num_envs: int | None = None,
    device: str | None = None,
    success_term: str | None = None,
    force_sensor: str | None = None,
    overrides: Sequence[str] = (),
    output: str | Path | None = None,
    resume: bool = False,
    observers: Sequence[Observer] = (),
    verbose: bool = False,
) -> Result:
    """Evaluate one frozen policy, write the result folder, and return it.

    Args:
        task: An installed task's id. By default the checkpoint's or manifest's task, else the gear task.
        policy: A callable from observation groups to actions, or ``"expert"``, ``"zero"`` or ``"random"``.
        make_policy: In place of ``policy``, for one that needs the env: it is called once, with the env.
        checkpoint: In place of ``policy``: a file, a run folder, or ``"pretrained"``, which is the default.
        protocol: A shipped name, a YAML file, a result's ``manifest.json`` or a :class:`Protocol`; default ``quick``.
        episodes: Replaces the protocol's count.
        seed: Replaces the protocol's seed.
        num_envs: Envs in each process. It changes no start.
        device: By default CUDA where there is one, else the CPU.
        success_term: The termination term that means success; default ``success``.
        force_sensor: The contact sensor whose force is reported; default ``part_contact``.
        overrides: In Isaac Lab's syntax, such as ``"env.rewards.seat.weight=2"``.
        output: A new or empty folder; by default a new one under ``results/``.
        resume: Finish the interrupted evaluation in ``output``.
        observers: Are told of each step.
        verbose: Show what the simulator prints. It is always kept in ``simulator.log``.

    Raises:
        InputError: The input is bad, or the run cannot be trusted.
    """
    arguments = locals()
    request = Request(**{f.name: arguments[f.name] for f in dataclasses.fields(Request) if f.name in arguments})
    folder = None if output is None else Path(output).expanduser()
    if resume and folder is None:
        raise InputError("Name the folder to resume: --resume FOLDER.")
    earlier = Journal(folder).manifest() if folder and resume else None
    if folder and not resume:
        Journal(folder).check_new()
    if repeated := manifest_path(request.protocol):
        request = repeating(dataclasses.replace(request, protocol=None), repeated, repeated.parent)
    if folder and resume:
        request = repeating(request, Journal(folder).partial / MANIFEST, folder, resuming=True)

    with join_processes() as processes, contextlib.ExitStack() as held:
        setup = prepare(request, processes)
        journal = Journal(folder or processes.from_first(lambda: _new_folder(setup)))
        manifest = manifests.describe(setup, journal.folder, processes.count)
        if earlier:
            _check_same_run(earlier, manifest, journal.folder)
        if recorded := earlier or (repeated and read_json(repeated)):
            setup.notes.extend(_what_changed(recorded, manifest))
        manifest["notes"] = setup.notes

        def claim() -> list[int]:
            held.enter_context(journal.claim(manifest, resume=resume))
            # Redrawing only the unfinished starts, which are the slow ones, would favour quick endings.
            finished = journal.rows() if setup.starts_controlled else {}
            return [index for index in range(setup.protocol.episodes) if index not in finished]

        share = processes.from_first(claim)[processes.rank :: processes.count]
        for observer in observers:
            observer.planned(setup, journal.folder, share)
        manifest |= _run(setup, share, journal, processes, observers, verbose)
        processes.from_first(lambda: journal.finish(manifest))
    return load_result(journal.folder)


def _run(
    setup: Setup,
    episodes: list[int],
    journal: Journal,
    processes: Processes,
    observers: Sequence[Observer],
    verbose: bool,
) -> dict[str, Any]:
    """Run this process's episodes into the journal, and return what the manifest learns from the env."""
    log = SimulatorLog(journal.log, echo=verbose)
    with log.capture(), launch(setup, share=processes.rank) as env:
        rollout = Rollout(env, setup, episodes)
        scorer = Scorer(setup, rollout)
        tracer = Tracer(setup, rollout, journal.partial)
        if processes.rank == 0:
            write_scene(journal.partial / SCENE, visible_shapes(env))
        with log.python_output_shown():
            policy = build_policy(setup, rollout)
            for observer in observers:
                observer.started(rollout)
            for step in rollout.run(policy):
                try:
                    log.check()
                except BufferOverflow as error:
                    journal.invalidate(str(error))
                    raise
                rows = scorer.update(step)
                tracer.update(step, rows)
                journal.append(rows)
                tracer.drop_beaten()
                for observer in observers:
                    observer.stepped(step, rows)
        return {"measures": scorer.measures, **manifests.describe_running(setup, env)}


def _new_folder(setup: Setup) -> Path:
    name = re.sub(r"[^\w.-]+", "_", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{manifests.policy_name(setup)}")
    candidates = (Path("results", setup.task, f"{name}_{n}" if n > 1 else name) for n in itertools.count(1))
    return next(path for path in candidates if not path.exists())


def _what_changed(recorded: dict[str, Any], manifest: dict[str, Any]) -> list[str]:
    conditions, choices = manifest_differences(recorded, manifest)
    changed = conditions + [d for d in choices if within(d.field, ("software", "device"))]
    return [f"These differ from the earlier manifest:\n{bullets(changed)}"] if changed else []


def _check_same_run(earlier: dict[str, Any], manifest: dict[str, Any], folder: Path) -> None:
    free = ["created", "notes", "overrides", "protocol", "num_envs", "processes", "device", "software"]
    free += ["policy.checkpoint", "policy.checkpoint_from_result", "env.scene.num_envs", "env.sim.device"]
    free += ["policy.name"] if manifest["policy"]["sha256"] else []
    if changed := [d for d in differences(earlier, manifest) if not within(d.field, free)]:
        raise InputError(
            f"{folder} was begun with other settings, and its episodes cannot be mixed with these:\n"
            f"{bullets(changed)}\nResume it with nothing but --resume {folder}, or choose another --output."
        )
