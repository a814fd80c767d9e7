"""One job: the stock trainer, then the evaluator on its final checkpoint, each in a process of its own."""

from __future__ import annotations

import csv
import io
import itertools
import os
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from assembly_lab.config.devices import choose_device
from assembly_lab.config.runs import open_run
from assembly_lab.errors import InputError
from assembly_lab.results.folder import FORMAT_VERSION, MANIFEST, PARTIAL, write_json, write_whole
from assembly_lab.runtime.commands import EVALUATE, TRAIN, call, cause, flags
from assembly_lab.study.folder import CURVES, TRAINING, Job, Training, read_training
from assembly_lab.study.libraries import LIBRARIES
from assembly_lab.study.versions import TaskVersion


def run_job(
    root: Path,
    job: Job,
    version: TaskVersion,
    test_overrides: Sequence[str],
    device: str | None,
    on_a_cpu: Mapping[str, str],
) -> None:
    """Do what is left of a job. A failure is recorded in its folder, and not raised.

    Args:
        root: The study folder, as an absolute path.
        job: The job.
        version: Its task, as the study found it.
        test_overrides: The overrides of its evaluation.
        device: By default CUDA where the job finds one, else the CPU.
        on_a_cpu: Environment variables to set if the device is the CPU.
    """
    job.folder(root).mkdir(parents=True, exist_ok=True)
    with FileLock(job.folder(root) / "lock"):  # Another study may be at the same run.
        if job.done(root):
            return
        job.record_failure(root, "unfinished", None)
        try:
            device = choose_device(device)
            environment = {**os.environ, **(on_a_cpu if device == "cpu" else {})}
            version.check_unedited()
            if job.training and not (job.folder(root) / TRAINING).is_file():
                _say(job, f"training in {job.folder(root)}")
                _train(job.folder(root), job, job.training, device, environment)
            version.check_unedited()
            _say(job, "evaluating")
            _evaluate(root, job, test_overrides, device, environment)
        except Exception as error:
            reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            job.record_failure(root, "crashed", reason.replace(f"{root}{os.sep}", ""))
            _say(job, f"crashed. {reason}")
        else:
            job.failure(root).unlink()
            _say(job, "done")


def _train(folder: Path, job: Job, training: Training, device: str, environment: dict[str, str]) -> None:
    attempt = next(path for n in itertools.count(1) if not (path := folder / f"attempt_{n}").exists())
    attempt.mkdir()
    library = next((name for name in LIBRARIES if (training.agent or "").startswith(name)), "rsl_rl")
    options = flags(rl_library=library, task=job.task, device=device, **vars(training))
    log, began = attempt / "train.log", time.monotonic()
    # On a task that is not built on ours, --device does not reach the agent.
    status = call([*TRAIN, *options, f"agent.device={device}", *job.overrides], log, environment, attempt)
    saved = next(attempt.rglob(LIBRARIES[library].checkpoint), None)
    # The stock trainer ends with status 0 after Ctrl-C. A simulator can crash as it closes after a whole training.
    if saved is None or (status and b"\nTraining time: " not in log.read_bytes()):
        raise InputError(f"The trainer ended with status {status}: {cause(log)} See {log}.")
    run = open_run(saved.parent)
    steps_per_env, iterations, scalars, whole = LIBRARIES[library].read(run, training)
    if not whole:
        raise InputError(f"Training stopped at {run.checkpoint.name}, before iteration {iterations[-1]}. See {log}.")

    table = io.StringIO()
    writer = csv.DictWriter(table, ["iteration", *sorted({tag for row in scalars.values() for tag in row})])
    writer.writeheader()
    writer.writerows({"iteration": iteration, **scalars.get(iteration, {})} for iteration in iterations)
    write_whole(folder / CURVES, table.getvalue().encode())
    record = {
        "format_version": FORMAT_VERSION,
        "checkpoint": run.checkpoint.relative_to(folder).as_posix(),
        "num_envs": training.num_envs,
        "steps_per_env": steps_per_env,
        "episode_limit_steps": round(run.env["episode_length_s"] / (run.env["sim"]["dt"] * run.env["decimation"])),
        "device": device,
        "wall_time_s": round(time.monotonic() - began, 1),
    }
    write_json(folder / TRAINING, record)


def _evaluate(root: Path, job: Job, overrides: Sequence[str], device: str, environment: dict[str, str]) -> None:
    result, log = job.result(root), job.folder(root) / f"{job.test}.log"
    checkpoint = job.folder(root) / read_training(job.folder(root))["checkpoint"] if job.training else None
    same = {
        key: getattr(job, key) for key in ("task", "policy", "protocol", "episodes", "success_term", "force_sensor")
    }
    command = [*EVALUATE, *flags(device=device, output=result)]
    if (result / PARTIAL / MANIFEST).is_file():
        call([*command, *overrides, "--resume"], log, environment)
    if job.done(root):
        return
    if result.exists():  # It cannot be resumed.
        result.rename(next(path for n in itertools.count(1) if not (path := result.with_suffix(f".old{n}")).exists()))
    # Every variant is scored in the study's scene, whatever it was trained in.
    status = call([*command, *flags(checkpoint=checkpoint, scene="task", **same), *overrides], log, environment)
    if not job.done(root):
        raise InputError(f"The evaluation ended with status {status}: {cause(log)} See {log}.")


def _say(job: Job, what: str) -> None:
    print(f"[{time.strftime('%H:%M:%S')}] {job.label}: {what}", file=sys.stderr, flush=True)
