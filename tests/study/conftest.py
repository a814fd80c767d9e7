"""The study command, and study folders whose runs are made up."""

import csv
import json
import sys
from pathlib import Path

import pytest

from assembly_lab.cli import main
from assembly_lab.results.folder import FORMAT_VERSION, MANIFEST, write_json
from assembly_lab.study.folder import CURVES, TRAINING, Job, Training, write_plan

sys.path.append(str(Path(__file__).parents[1] / "report"))
from made_up import episode, stuck, write_result

EPISODES, ITERATIONS = 32, 40


@pytest.fixture
def study(capfd, tmp_path, monkeypatch):
    """Run ``assembly-lab study`` in this process and an empty folder, for its status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*words):
        return main(["study", *map(str, words), "--output", "out"]), "".join(capfd.readouterr())

    return run


@pytest.fixture
def made_up_study(tmp_path):
    """Write the study ``made_up`` in ``out``, from each seed's successes of 32; ``None`` is a crash."""

    def write(variants, baselines=(), *, failure=None, changes=()):
        root, jobs = tmp_path / "out", []
        runs = [(name, seed, wins) for name, seeds in variants.items() for seed, wins in enumerate(seeds, 1)]
        for name, seed, wins in [*runs, *((name, None, wins) for name, wins in dict(baselines).items())]:
            who = (Training(seed, 128, ITERATIONS, None, None), None) if seed else (None, "zero")
            job = Job(name, "Task", *who, [], [], "quick", EPISODES, "success", None, f"run{len(jobs)}", "test")
            jobs.append(job)
            if wins is None:
                job.record_failure(root, "crashed", "Out of memory.")
                continue
            write_result(job.result(root), EPISODES, lambda i, _, n=wins: episode() if i < n else failure or stuck())
            manifest = job.result(root) / MANIFEST
            write_json(manifest, json.loads(manifest.read_text()) | dict(changes).get(name, {}))
            if seed:
                _write_training(job.folder(root), wins / EPISODES, begins=5 * seed)
        write_plan(root, "made_up", jobs)
        return root

    return write


def _write_training(folder, rate, begins):
    """Success climbs to ``rate`` over five iterations."""
    record = {"num_envs": 128, "steps_per_env": 16, "episode_limit_steps": 150}
    write_json(folder / TRAINING, {"format_version": FORMAT_VERSION, **record})
    with (folder / CURVES).open("w", newline="") as file:
        rows = [[i, rate * min(1, max(0, (i + 1 - begins) / 5))] for i in range(ITERATIONS)]
        csv.writer(file).writerows([["iteration", "Metrics/success_rate"], *rows])
