"""Streaming episodes to a dataset's folder, a few at a time."""

from __future__ import annotations

import csv
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from assembly_lab.record.episodes import Episode
from assembly_lab.results.folder import EPISODES

MOST_FRAMES, MOST_SECONDS = 2048, 30.0
"""Finished episodes wait in memory until either is passed."""


class Saver:
    """Writes in a thread of its own, which Ctrl-C does not reach, so that no file is left half written."""

    def __init__(self, folder: Path, write: Callable[[Sequence[Episode]], None]) -> None:
        self._folder, self._write = folder, write
        self.saved = 0
        """How many episodes are on the disk."""
        self._waiting: list[Episode] = []
        self._thread, self._since = ThreadPoolExecutor(1), time.monotonic()
        self._writing: Future[None] = self._thread.submit(lambda: None)

    def add(self, episodes: Sequence[Episode]) -> None:
        for episode in episodes:
            self._waiting.append(episode)
            if sum(map(len, self._waiting)) >= MOST_FRAMES:
                self._hand_over()
        if time.monotonic() - self._since > MOST_SECONDS:
            self._hand_over()

    def close(self) -> None:
        """Write what is still waiting."""
        with self._thread:
            self._hand_over()
            self._writing.result()

    def _hand_over(self) -> None:
        self._writing.result()
        episodes, self._waiting, self._since = self._waiting, [], time.monotonic()
        if episodes:
            self._writing = self._thread.submit(self._save, episodes)

    def _save(self, episodes: Sequence[Episode]) -> None:
        self._write(episodes)
        rows = [episode.row | {"episode": self.saved + offset} for offset, episode in enumerate(episodes)]
        with (self._folder / EPISODES).open("a", newline="", encoding="utf-8") as file:
            table = csv.DictWriter(file, list(rows[0]))
            if not self.saved:
                table.writeheader()
            table.writerows(rows)
        self.saved += len(rows)
