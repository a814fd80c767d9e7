"""The progress bar of an evaluation."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from assembly_lab.errors import PROGRAM, quoted
from assembly_lab.evaluation.running import Observer
from assembly_lab.results.folder import Row
from assembly_lab.results.over_training import EACH
from assembly_lab.runtime.rollout import Rollout, Step
from assembly_lab.runtime.setup import Setup


class ProgressBar(Observer):
    """Shows the setup's notes, then the episodes that have ended. Stop :attr:`bar` when the evaluation ends."""

    def __init__(self, console: Console, *, all_checkpoints: bool = False) -> None:
        self._console, self._of_run = console, all_checkpoints
        self._said: set[str] = set()
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
        )
        self.bar = Progress(*columns, console=console, redirect_stdout=False, redirect_stderr=False)
        self.how_to_resume = ""

    def planned(self, setup: Setup, folder: Path, episodes: Sequence[int]) -> None:
        whole = folder.parents[folder.parent.name == EACH] if self._of_run else folder
        server = f" --policy {shlex.quote(setup.request.server.name)}" if setup.request.server else ""
        code = f" --success {shlex.quote(setup.criterion.spec)}" if setup.criterion and setup.criterion.function else ""
        self.how_to_resume = f"Finish it with: {PROGRAM} evaluate --resume {quoted(whole)}{server}{code}"
        cfg = setup.env_cfg
        heading = f"{setup.task}: {len(episodes)} episodes in {cfg.scene.num_envs} envs on {cfg.sim.device}"
        for line in (heading, *(f"Note: {note}" for note in setup.notes)):
            if line not in self._said:  # The checkpoints of one run share most of them.
                self._console.print(line)
                self._said.add(line)
        self._label = folder.name if self._of_run else "Episodes"
        self._task = self.bar.add_task("Starting the simulator", total=len(episodes))
        self.bar.start()

    def started(self, rollout: Rollout) -> None:
        self.bar.update(self._task, description=self._label)

    def stepped(self, step: Step, rows: Sequence[Row]) -> None:
        self.bar.advance(self._task, len(rows))
