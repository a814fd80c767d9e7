"""The study folder, which several studies can share.

plans/NAME.json                 the jobs of the study NAME
runs/RUN/                       one training or one untrained policy, named by a digest of what defines it and one of
                                the task's settings and code
    attempt_N/                  where the trainer ran, with its train.log
    task.json                   in a run of release 0.1.0, whose name lacks the second digest: that digest
    training.json, curves.csv   written once a training has reached its last iteration
    test_DIGEST/                a result folder, with test_DIGEST.log beside it
    test_DIGEST.failure.json    why the last attempt gave no result
NAME.md, NAME.json, NAME.html   the table and the page
"""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NotRequired, TypedDict

import pydantic

from assembly_lab.errors import InputError, quoted
from assembly_lab.results.folder import FORMAT_VERSION, SUMMARY, checked, read_json, write_json

TRAINING, CURVES, ADOPTED = "training.json", "curves.csv", "task.json"

type _FolderName = Annotated[str, pydantic.Field(pattern=r"^\w+$")]


class TrainingRecord(TypedDict):
    """``training.json``."""

    checkpoint: NotRequired[str]
    """From the run's folder."""
    num_envs: pydantic.PositiveInt
    steps_per_env: pydantic.PositiveInt
    episode_limit_steps: pydantic.NonNegativeInt


class Failure(TypedDict):
    """Why a job has no result."""

    status: str
    reason: str | None


@dataclass(frozen=True)
class Training:
    """The arguments of one ``isaaclab train``, but for its task and overrides."""

    seed: int
    num_envs: int
    max_iterations: int
    agent: str | None
    checkpoint: str | None


@dataclass(frozen=True)
class Job:
    """One seed of a variant, or one baseline."""

    name: str
    task: str
    training: Training | None
    policy: str | None
    """The untrained policy of a baseline."""
    shared_overrides: list[str]
    own_overrides: list[str]
    protocol: str
    episodes: pydantic.PositiveInt
    success_term: str
    force_sensor: str | None
    run: _FolderName
    test: _FolderName

    @property
    def label(self) -> str:
        return f"{self.name}, seed {self.training.seed}" if self.training else self.name

    @property
    def overrides(self) -> list[str]:
        return [*self.shared_overrides, *self.own_overrides]

    def folder(self, root: Path) -> Path:
        return root / "runs" / self.run

    def result(self, root: Path) -> Path:
        return self.folder(root) / self.test

    def failure(self, root: Path) -> Path:
        return self.folder(root) / f"{self.test}.failure.json"

    def done(self, root: Path) -> bool:
        return (self.result(root) / SUMMARY).is_file()

    def read_failure(self, root: Path) -> Failure:
        if not (path := self.failure(root)).is_file():
            return {"status": "not started", "reason": None}
        remedy = "Delete it, and repeat the command."
        return checked(Failure, read_json(path, remedy), path, remedy)

    def record_failure(self, root: Path, status: str, reason: str | None) -> None:
        """Say why there is no result: ``refused``, ``crashed``, or ``unfinished`` while an attempt runs."""
        self.folder(root).mkdir(parents=True, exist_ok=True)
        write_json(self.failure(root), {"format_version": FORMAT_VERSION, "status": status, "reason": reason})


def read_training(folder: Path) -> TrainingRecord:
    """The record of the finished training in a run's folder."""
    remedy = training_remedy(folder)
    return checked(TrainingRecord, read_json(folder / TRAINING, remedy), folder / TRAINING, remedy)


def training_remedy(folder: Path) -> str:
    """What to do about a damaged file in a run's folder."""
    return f"Restore it, or move {quoted(folder)} out of runs/ and run the study again, which trains that run anew."


def of_version(root: Path, job: Job, version: str) -> Job:
    """The job, with the run folder of one version of its task.

    Release 0.1.0 recorded no version. A run of it is taken to be of the first version that meets it.
    """
    if (released := job.folder(root)).is_dir():
        if not (released / ADOPTED).is_file():
            write_json(released / ADOPTED, {"format_version": FORMAT_VERSION, "version": version})
        remedy = "Delete it if the task has not been edited since that run."
        if read_json(released / ADOPTED, remedy).get("version") == version:
            return job
    return dataclasses.replace(job, run=f"{job.run}_{version}")


def write_plan(root: Path, name: str, jobs: list[Job]) -> None:
    """Record which runs make up a study."""
    try:
        (root / "plans").mkdir(parents=True, exist_ok=True)
        plan = {"format_version": FORMAT_VERSION, "jobs": [dataclasses.asdict(job) for job in jobs]}
        write_json(root / "plans" / f"{name}.json", plan)
    except OSError as error:
        raise InputError(f"Cannot write to {root}: {error.strerror}. Choose another --output.") from error


def read_plan(root: Path, name: str) -> list[Job]:
    """The jobs of a study, as it was last started in this folder."""
    path = root / "plans" / f"{name}.json"
    if not path.is_file():
        raise InputError(f"The study {name} has not been started in {quoted(root)}. Give its folder with --output.")
    remedy = "Run the study again, without --table_only, to rewrite it."
    try:
        return _PLAN.validate_python(read_json(path, remedy).get("jobs"))
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, ("jobs", *problem["loc"])))
        raise InputError(f"{path} is damaged ({where}: {problem['msg']}). {remedy}") from error


_PLAN = pydantic.TypeAdapter[list[Job]](Annotated[list[Job], pydantic.Field(min_length=1)])
