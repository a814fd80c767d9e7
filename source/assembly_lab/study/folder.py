"""The study folder, which several studies can share.

plans/NAME.json                 the jobs of the study NAME
runs/RUN/                       one training or one untrained policy, named by a digest of what defines it
    attempt_N/                  where the trainer ran, with its train.log
    training.json, curves.csv   written once a training has reached its last iteration
    test_DIGEST/                a result folder, with test_DIGEST.log beside it
    test_DIGEST.failure.json    why the last attempt gave no result
NAME.md, NAME.json, NAME.html   the table and the page
"""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from assembly_lab.errors import InputError
from assembly_lab.results.folder import FORMAT_VERSION, SUMMARY, read_json, write_json

TRAINING, CURVES = "training.json", "curves.csv"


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
    episodes: int
    success_term: str
    force_sensor: str | None
    run: str
    test: str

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

    def record_failure(self, root: Path, status: str, reason: str | None) -> None:
        """Say why there is no result: ``refused``, ``crashed``, or ``unfinished`` while an attempt runs."""
        self.folder(root).mkdir(parents=True, exist_ok=True)
        write_json(self.failure(root), {"format_version": FORMAT_VERSION, "status": status, "reason": reason})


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
        raise InputError(f"The study {name} has not been started in {root}. Give its folder with --output.")
    try:
        return [
            Job(**job | {"training": job["training"] and Training(**job["training"])})
            for job in read_json(path)["jobs"]
        ]
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Run the study again to rewrite it.") from error
