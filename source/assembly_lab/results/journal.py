"""An evaluation in progress: ``partial/`` holds its manifest and each episode as it ends."""

from __future__ import annotations

import contextlib
import json
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from assembly_lab.errors import InputError
from assembly_lab.results.folder import MANIFEST, PARTIAL, SUMMARY, Result, Row, read_json, write_json, write_result
from assembly_lab.results.scene import SCENE
from assembly_lab.results.summary import summarise
from assembly_lab.results.sweep import points, summarise_sweep
from assembly_lab.results.traces import LAYOUT, TRACES, drafts_in, merge_drafts


class Journal:
    """One process's view of an unfinished result. Each writes its own file, so none waits for another."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.partial = folder / PARTIAL
        # Names sort by time, so that where an episode was run again, the last attempt counts.
        name = f"{time.time_ns()}-{uuid.uuid4().hex[:8]}"
        self._file = self.partial / f"episodes-{name}.jsonl"
        self.log = self.partial / f"simulator-{name}.log"
        self._invalid = self.partial / "invalid.txt"

    def check_new(self) -> None:
        """Refuse a folder that already holds anything."""
        if (self.partial / MANIFEST).is_file() and not (self.folder / SUMMARY).exists():
            raise InputError(f"{self.folder} holds an unfinished result. Add --resume, or choose another --output.")
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise InputError(f"{self.folder} already exists, and is never overwritten. Choose another --output.")

    def manifest(self) -> dict[str, Any]:
        """The manifest of a run that can be resumed."""
        if (self.folder / SUMMARY).exists():
            raise InputError(f"{self.folder} is already complete: there is nothing to resume.")
        if self._invalid.exists():
            raise InputError(f"{self.folder} cannot be resumed. {self._invalid.read_text(encoding='utf-8')}")
        if not (self.partial / MANIFEST).is_file():
            raise InputError(f"{self.folder} holds no unfinished result. Leave out --resume to start one.")
        return read_json(self.partial / MANIFEST)

    @contextlib.contextmanager
    def claim(self, manifest: dict[str, Any], *, resume: bool) -> Iterator[None]:
        """Hold the folder against other evaluations. A new one is given up if it fails before any episode ends."""
        if not resume:
            self.check_new()
        lock = FileLock(self.partial / "lock", blocking=False)
        try:
            self.partial.mkdir(parents=True, exist_ok=resume)
            lock.acquire()
        except (Timeout, FileExistsError):
            raise InputError(f"Another evaluation is writing to {self.folder}. Wait for it to end.") from None
        except OSError as error:
            raise InputError(f"Cannot write to {self.folder}: {error.strerror}. Choose another --output.") from error
        unused = False
        try:
            write_json(self.partial / MANIFEST, manifest)
            yield
        except Exception:
            unused = not resume and not self._invalid.exists() and not self.rows()
            raise
        finally:
            lock.release()
            if unused or (self.folder / SUMMARY).exists():
                shutil.rmtree(self.partial, ignore_errors=True)
            if unused:
                with contextlib.suppress(OSError):
                    self.folder.rmdir()

    def append(self, rows: Sequence[Row]) -> None:
        """Hand finished episodes to the operating system, where they outlive this process."""
        if rows:
            with self._file.open("a", encoding="utf-8") as file:
                file.write("".join(json.dumps(row, allow_nan=False) + "\n" for row in rows))

    def rows(self) -> dict[int, Row]:
        """The finished episodes of every process and attempt, by index."""
        rows = {}
        for path in sorted(self.partial.glob("episodes-*.jsonl")):
            # What follows the last newline is empty, or a line that a kill cut short.
            for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], start=1):
                try:
                    row = json.loads(line)
                except ValueError as error:
                    raise InputError(f"Line {number} of {path} is damaged. Delete that line and resume.") from error
                rows[row["episode"]] = row
        return rows

    def discard_traces(self, episodes: Sequence[int]) -> None:
        """Forget what an earlier attempt recorded of episodes that will run again, and may go otherwise."""
        drafts = drafts_in(self.partial)
        for index in drafts.keys() & episodes:
            drafts[index].unlink()

    def invalidate(self, reason: str) -> None:
        """Make sure that these episodes never become a result."""
        self._invalid.write_text(reason, encoding="utf-8")

    def finish(self, manifest: dict[str, Any]) -> None:
        """Merge the episodes into the result's files."""
        rows = self.rows()
        count = manifest["episodes"]
        total = count * (1 + len(points(manifest.get("sweep", {}))))
        if missing := [index for index in range(total) if index not in rows]:
            raise InputError(
                f"{len(missing)} episodes did not reach {self.folder}; every process must see that same folder. "
                f"Finish it with: assembly-lab evaluate --resume {self.folder}"
            )
        episodes = [rows[index] for index in range(total)]
        with (self.folder / "simulator.log").open("wb") as merged:
            for path in sorted(self.partial.glob("simulator-*.log")):
                merged.write(path.read_bytes())
        if (self.partial / LAYOUT).exists():
            manifest = manifest | read_json(self.partial / LAYOUT)
            merge_drafts(self.partial, episodes, manifest["traces"]["sample"], self.folder / TRACES)
            shutil.copyfile(self.partial / SCENE, self.folder / SCENE)
        standard, swept = episodes[:count], episodes[count:]
        summary = summarise(standard, manifest) | {"sweep": summarise_sweep(standard, swept, manifest)}
        write_result(Result(self.folder, summary, standard, manifest, swept))
