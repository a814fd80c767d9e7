"""Train a task from scratch, and make the final checkpoint the shipped one.

uv run python scripts/rebuild_checkpoint.py AssemblyLab-Seat-Gear-Franka
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import assembly_lab.tasks  # noqa: F401
from assembly_lab.config.runs import open_run
from assembly_lab.contract import task_offer
from assembly_lab.rl.checkpoint import Checkpoint
from assembly_lab.runtime.commands import TRAIN, flags

LOCAL_PATHS = re.compile(r"^(\s*(?:log_dir|cooked_collider_cache_dir|dataset_export_dir_path):).*$", re.MULTILINE)
RESUMED_FROM = re.compile(r"^(load_checkpoint: ).*/([^/\n]+)/?$", re.MULTILINE)
STAGES = {
    "AssemblyLab-Seat-Gear-Franka": ["", "--num_envs 192 --max_iterations 130 presets=wide"],
    "AssemblyLab-Place-Vial-SO101": [
        "--num_envs 128 --max_iterations 70 presets=tight,wide agent.algorithm.imitation_iterations=70",
        "--num_envs 256 --max_iterations 50",
        "--num_envs 128 --max_iterations 1 env.parts=default",  # A run is scored in its own rack by default.
    ],
}
"""The arguments of each run, which goes on from the one before. Any other task has one run, with its defaults."""


def train(task: str) -> Path:
    """Run Isaac Lab's trainer for each stage, and return the last run folder."""
    run = Path()
    for index, stage in enumerate(STAGES.get(task, [""])):
        stamp = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
        options = flags(task=task, device="cpu", run_timestamp=stamp, checkpoint=run if index else None)
        subprocess.run([*TRAIN, *options, *stage.split()], check=True)
        run = next(Path("logs/rsl_rl").glob(f"*/{stamp}"))
    return run


def ship(task: str, folder: Path) -> None:
    """Copy the final checkpoint and its settings, less the paths of the machine that trained it."""
    run, target = open_run(folder), task_offer(task).pretrained
    if target is None or run.task != task:
        sys.exit(f"{folder} is a run of {run.task}, which is not the shipped task {task}.")
    if unfinished := Checkpoint(run, run.agent).unfinished:
        sys.exit(f"{unfinished} The shipped checkpoint stays as it is.")
    shutil.rmtree(target, ignore_errors=True)
    (target / "params").mkdir(parents=True)
    for file in (run.checkpoint, folder / "run.json"):
        shutil.copy(file, target)
    for file in folder.glob("params/*.yaml"):
        text = LOCAL_PATHS.sub(r"\1 null", file.read_text())
        (target / "params" / file.name).write_text(RESUMED_FROM.sub(r"\1\2", text))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("--run", type=Path, help="ship this finished run instead of training one")
    arguments = parser.parse_args()
    ship(arguments.task, arguments.run or train(arguments.task))
