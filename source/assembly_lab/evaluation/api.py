"""One evaluation, from a request to its result folder."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from assembly_lab.contract import Policy
from assembly_lab.errors import PROGRAM, InputError, quoted
from assembly_lab.evaluation import manifest as manifests
from assembly_lab.evaluation.resuming import check_same_run, why_start_again
from assembly_lab.evaluation.running import Observer, run_episodes
from assembly_lab.evaluation.standard import describe_test
from assembly_lab.evaluation.sweeping import plan_scenes
from assembly_lab.interrupts import interruptible
from assembly_lab.report.page import write_report
from assembly_lab.results.folder import MANIFEST, PARTIAL, Result, load_result, read_manifest
from assembly_lab.results.journal import Journal
from assembly_lab.results.schema import Manifest
from assembly_lab.runtime.criterion import SuccessFunction
from assembly_lab.runtime.processes import Processes, join_processes
from assembly_lab.runtime.protocol import Protocol
from assembly_lab.runtime.request import Request, manifest_path, repeating
from assembly_lab.runtime.rollout import IDLE
from assembly_lab.runtime.server import ServerFault
from assembly_lab.runtime.setup import Setup, prepare
from assembly_lab.runtime.simulator_log import SimulatorLog

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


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
    success: str | SuccessFunction | None = None,
    success_when: Literal["once", "end"] | None = None,
    force_sensor: str | None = None,
    prompt: str | None = None,
    chunk_steps: int | None = None,
    server_timeout: float | None = None,
    scene: Literal["run", "task"] | None = None,
    overrides: Sequence[str] = (),
    output: str | Path | None = None,
    resume: bool = False,
    observers: Sequence[Observer] = (),
    verbose: bool = False,
) -> Result:
    """Evaluate one frozen policy, write the result folder with its ``report.html``, and return it.

    Args:
        task: An installed task's id. By default the checkpoint's or manifest's task, else the gear task.
        policy: A callable from observation groups to actions, or a script's name: ``"expert"``, ``"baseline"``,
            ``"zero"`` or ``"random"``. Or the address of a policy server, ``"ws://HOST:PORT"``.
        make_policy: In place of ``policy``, for one that needs the env: it is called once, with the env.
        checkpoint: In place of ``policy``: a file, a run folder, or ``"pretrained"``, which is the default.
        protocol: A shipped name, a YAML file, a result's ``manifest.json`` or a :class:`Protocol`; default ``quick``.
        episodes: Replaces the protocol's count.
        seed: Replaces the protocol's seed.
        num_envs: Envs in each process. It changes no start.
        device: By default CUDA where there is one, else the CPU.
        success_term: The termination term that means success; default ``success``. A task without it is judged by
            what it logs as ``Metrics/success_rate``.
        success: In place of ``success_term``, a criterion that ends no episode: a function from the env to a mask, its
            ``"module:name"``, or thresholds on commands' metrics, such as ``"ee_pose.position_error<0.05"``.
        success_when: Whether that must be met ``once``, which is the default, or at the ``end``.
        force_sensor: The contact sensor, or the asset, whose force is reported; default ``part_contact``.
        prompt: For a server: the instruction that goes with each observation.
        chunk_steps: For a server: how many actions of each chunk to use; by default all.
        server_timeout: For a server: the seconds that an answer may take; default 60.
        scene: Whose parts, robot and engine to use; by default those of the checkpoint's run.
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
    request, repeated = with_manifest(request)
    if folder and resume:
        request = repeating(request, Journal(folder).partial / MANIFEST, folder, resuming=True)

    with interruptible(), join_processes() as processes:
        setup = prepare(request, processes)
        standard, *others = plan_scenes(setup, processes)
        journal = Journal(folder or processes.from_first(lambda: new_folder(setup)))
        with claimed(setup, journal, processes, earlier, repeated) as (manifest, wanted):
            turns = [each.turns(wanted, processes) for each in (standard, *others)]
            for observer in observers:
                observer.planned(setup, journal.folder, sorted({index for each in turns for index in each} - {IDLE}))
            log = SimulatorLog(journal.log, echo=verbose)
            run = functools.partial(run_episodes, journal=journal, log=log, rank=processes.rank, observers=observers)
            with log.capture():
                manifests.add_findings(manifest, run(setup, turns[0]))
                for other, chosen in zip(others, turns[1:], strict=True):
                    if set(chosen) - {IDLE}:
                        run(other.setup, chosen, traced=False)
    result = load_result(journal.folder)
    if processes.rank == 0:
        write_report(result)
    return result


def with_manifest(request: Request) -> tuple[Request, Manifest | None]:
    """If the request's protocol is a manifest: the request filled in from it, and the manifest."""
    if not (path := manifest_path(request.protocol)):
        return request, None
    described = path.parent.parent if path.parent.name == PARTIAL else path.parent
    return repeating(dataclasses.replace(request, protocol=None), path, described), read_manifest(path)


@contextlib.contextmanager
def claimed(
    setup: Setup, journal: Journal, processes: Processes, earlier: Manifest | None, repeated: Manifest | None = None
) -> Iterator[tuple[Manifest, set[int]]]:
    """Hold a result folder while its episodes run, and then finish it.

    Args:
        setup: What is to run.
        journal: The folder.
        processes: Those that share the episodes.
        earlier: The folder's own manifest, if it is being resumed.
        repeated: The manifest that is being repeated, if any.

    Yields:
        The manifest, to which the findings are to be added, and the episodes that have yet to run.
    """
    manifest = manifests.describe(setup, journal.folder, processes.count)
    manifest["test"] = describe_test(setup)
    again = None
    if earlier:
        check_same_run(earlier, manifest, setup, journal.folder)
        again = why_start_again(earlier, manifest, setup, journal)
    if recorded := earlier or repeated:
        setup.notes.extend([*filter(None, [again]), *manifests.what_changed(recorded, manifest)])
    manifest["notes"] = setup.notes

    def claim() -> set[int]:
        held.enter_context(journal.claim(manifest, resume=earlier is not None))
        for earlier_rows in journal.partial.glob("episodes-*.jsonl") if again else ():
            earlier_rows.unlink()
        wanted = set(range(setup.protocol.all_episodes)) - journal.rows(manifest).keys()
        journal.discard_traces(sorted(wanted))
        return wanted

    with contextlib.ExitStack() as held:
        try:
            yield manifest, processes.from_first(claim)
        except ServerFault as fault:
            if not (server := setup.request.server) or not (kept := len(journal.rows())):
                raise
            command = f"{PROGRAM} evaluate --resume {quoted(journal.folder)} --policy {shlex.quote(server.name)}"
            raise ServerFault(f"{fault}\nThe {kept} finished episodes are kept. Go on with: {command}") from fault
        processes.from_first(lambda: journal.finish(manifest))


def new_folder(setup: Setup, name: str | None = None) -> Path:
    """A folder under ``results/`` that does not exist yet, by default named after the policy."""
    name = re.sub(r"[^\w.-]+", "_", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{name or manifests.policy_name(setup)}")
    candidates = (Path("results", setup.task, f"{name}_{n}" if n > 1 else name) for n in itertools.count(1))
    return next(path for path in candidates if not path.exists())
