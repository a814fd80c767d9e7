"""Handing a study's unfinished jobs to one of Hydra's launchers."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from assembly_lab.compat.hydra_sweeps import Hydra, own_hydra
from assembly_lab.config.fields import suggestion
from assembly_lab.errors import InputError
from assembly_lab.results.folder import SUMMARY
from assembly_lab.study.file import Launcher
from assembly_lab.study.folder import TRAINING, Job, of_version, write_plan
from assembly_lab.study.job import run_job
from assembly_lab.study.plan import check
from assembly_lab.study.resources import job_device, with_resources
from assembly_lab.study.versions import TaskVersion, task_version

_CONFIG = "assembly_lab_study"
_GROUP = "hydra/launcher"
_SHARING_CORES = {"ASSEMBLY_LAB_PHYSX_THREADS": "0", "OMP_NUM_THREADS": "1"}

type _Checked = tuple[TaskVersion, list[str]] | InputError
"""A variant's task and the overrides of its evaluation, or why it cannot run."""


def launch(
    root: Path, study: str, jobs: list[Job], launcher: Launcher, overrides: Sequence[str], device: str | None
) -> None:
    """Record the study's plan, and run every job that has no result yet on the task as it is now.

    Args:
        root: The study folder.
        study: The study's name.
        jobs: All of its jobs, in order.
        launcher: The study file's launcher.
        overrides: Hydra's own, such as ``hydra/launcher=joblib``. Naming another launcher drops the file's settings.
        device: By default a GPU on a cluster, and otherwise CUDA where there is one.
    """
    root = root.resolve()
    name = next((o.partition("=")[2] for o in reversed(overrides) if o.startswith(f"{_GROUP}=")), launcher.name)
    own = (launcher.model_extra or {}) if name == launcher.name else {}
    device = job_device(name, own, list(overrides), device)
    settings = with_resources(name, own, list(overrides), device)
    with _hydra(root, name, settings) as hydra:
        hydra.compose_config(_CONFIG, list(overrides), RunMode.MULTIRUN)

    checked = {job.name: _check(job) for job in {job.name: job for job in jobs}.values()}
    jobs = [_on_this_version(root, job, checked[job.name]) for job in jobs]
    write_plan(root, study, jobs)

    # The parent's environment says what the user set; a launcher may put its own values in a worker's.
    on_a_cpu = {} if name == "basic" else {key: os.environ.get(key, value) for key, value in _SHARING_CORES.items()}
    work: dict[Path, Callable[[], None]] = {}
    for job in (job for job in jobs if not job.done(root)):
        if isinstance(verdict := checked[job.name], InputError):
            job.record_failure(root, "refused", str(verdict))
        else:
            work.setdefault(job.result(root), functools.partial(run_job, root, job, *verdict, device, on_a_cpu))
    if work:
        # Only a job's number goes through Hydra's grammar.
        task = functools.partial(_run_numbered, list(work.values()))
        with _hydra(root, name, settings) as hydra:
            hydra.multirun(_CONFIG, task, [*overrides, f"job=range({len(work)})"])


def _check(job: Job) -> _Checked:
    """A variant with a mistake is refused before it trains."""
    try:
        overrides = check(job)
        return task_version(job.task, job.overrides, job.training.agent if job.training else None), overrides
    except InputError as error:
        print(f"{job.name} is refused, and will not run. {error}", file=sys.stderr)
        return error


def _on_this_version(root: Path, job: Job, checked: _Checked) -> Job:
    if isinstance(checked, InputError):
        # What release 0.1.0 finished is still shown. A new folder must not pass for one of its runs.
        return job if job.done(root) else dataclasses.replace(job, run=f"{job.run}_refused")
    placed = of_version(root, job, checked[0].digest)
    earlier = (
        path for path in root.glob(f"runs/{job.run}*") if any(path.glob(f"*/{SUMMARY}")) or (path / TRAINING).exists()
    )
    if not placed.folder(root).exists() and (path := next(earlier, None)):
        print(f"{job.label}: the task has changed since {path} was made, so it runs again.", file=sys.stderr)
    return placed


def _run_numbered(work: Sequence[Callable[[], None]], config: DictConfig) -> None:
    work[config.job]()


@contextlib.contextmanager
def _hydra(root: Path, launcher: str, settings: dict[str, object]) -> Iterator[Hydra]:
    """Hydra, with the study's config and launcher."""
    folder = str(root / "launcher" / f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{os.getpid()}").replace("${", r"\${")
    choices = {_GROUP: launcher, "hydra/job_logging": "none", "hydra/hydra_logging": "none"}
    node = {
        "defaults": ["_self_", *({f"override {group}": choice} for group, choice in choices.items())],
        "job": 0,
        "hydra": {"sweep": {"dir": folder}, "job": {"chdir": False}, "output_subdir": None, "launcher": settings},
    }
    try:
        ConfigStore.instance().store(_CONFIG, node)
        with own_hydra("study") as hydra:
            if launcher not in (installed := hydra.config_loader.get_group_options(_GROUP)):
                raise InputError(
                    f"Hydra has no launcher {launcher!r}. {suggestion(launcher, installed)} "
                    "Install hydra-submitit-launcher for submitit_slurm, or hydra-ray-launcher for ray."
                )
            yield hydra
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(f"Hydra cannot launch the study with {launcher}: {error}") from error
