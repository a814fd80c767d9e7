"""An evaluation in progress: ``partial/`` holds its manifest and each episode as it ends."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from assembly_lab.errors import PROGRAM, DiskFull, InputError, disk_full, quoted
from assembly_lab.results.folder import (
    INVALID_MARK,
    MANIFEST,
    PARTIAL,
    SUMMARY,
    Result,
    Row,
    check_row,
    checked,
    how_to_finish,
    read_json,
    read_manifest,
    write_json,
    write_result,
    write_whole,
)
from assembly_lab.results.scene import SCENE
from assembly_lab.results.schema import Manifest, TraceLayout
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
        self._invalid = self.partial / INVALID_MARK

    def check_new(self) -> None:
        """Refuse a folder that already holds anything."""
        if self._invalid.exists():
            raise InputError(f"{self.folder} holds a run that was invalid. Choose another --output.")
        if (self.partial / MANIFEST).is_file() and not (self.folder / SUMMARY).exists():
            raise InputError(f"{self.folder} holds an unfinished result. Add --resume, or choose another --output.")
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise InputError(f"{self.folder} already exists, and is never overwritten. Choose another --output.")

    def manifest(self) -> Manifest:
        """The manifest of a run that can be resumed."""
        if (self.folder / SUMMARY).exists():
            raise InputError(f"{self.folder} is already complete: there is nothing to resume.")
        if self._invalid.exists():
            raise InputError(how_to_finish(self.folder))
        if not (self.partial / MANIFEST).is_file():
            raise InputError(
                f"{self.folder} holds no unfinished result. Check the name, or start one: leave out --resume, and "
                "give a new or empty folder as --output."
            )
        return read_manifest(self.partial / MANIFEST, "Restore it, or evaluate again into a new folder.")

    @contextlib.contextmanager
    def claim(self, manifest: Manifest, *, resume: bool) -> Iterator[None]:
        """Hold the folder against other evaluations. A new one is given up if it fails before any episode ends."""
        if not resume:
            self.check_new()
        lock = FileLock(self.partial / "lock", blocking=False)
        new_parents = [parent for parent in self.folder.parents if not os.path.exists(parent)]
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
        except Exception as error:
            unused = not resume and not self._invalid.exists() and not self.rows()
            if cause := disk_full(error):
                kept = f"The finished episodes are kept. {how_to_finish(self.folder)}"
                raise DiskFull(f"{cause} Free some space. {'Then repeat the command.' if unused else kept}") from error
            raise
        finally:
            lock.release()
            if unused or (self.folder / SUMMARY).exists():
                shutil.rmtree(self.partial, ignore_errors=True)
            if unused:
                with contextlib.suppress(OSError):
                    for folder in (self.folder, *new_parents):
                        folder.rmdir()

    def append(self, rows: Sequence[Row]) -> None:
        """Hand finished episodes to the operating system, where they outlive this process."""
        if rows:
            with self._file.open("a", encoding="utf-8") as file:
                file.write("".join(json.dumps(row, allow_nan=False) + "\n" for row in rows))

    def rows(self, manifest: Manifest | None = None) -> dict[int, Row]:
        """The finished episodes of every process and attempt, by index. They must fit ``manifest``, if it is given."""
        rows = {}
        for path in sorted(self.partial.glob("episodes-*.jsonl")):
            # What follows the last newline is empty, or a line that a kill cut short.
            for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], start=1):
                try:
                    row = check_row(json.loads(line), manifest) if line.strip() else None
                except (ValueError, RecursionError) as error:
                    raise InputError(
                        f"Line {number} of {path} is damaged ({error}). Delete that line, and its episode runs again "
                        f"with: {PROGRAM} evaluate --resume {quoted(self.folder)}"
                    ) from error
                if row:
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

    def finish(self, manifest: Manifest) -> None:
        """Merge the episodes into the result's files."""
        rows = self.rows(manifest)
        count = manifest["episodes"]
        total = count * (1 + len(points(manifest.get("sweep", {}))))
        if missing := [index for index in range(total) if index not in rows]:
            raise InputError(
                f"{len(missing)} episodes did not reach {self.folder}; every process must see that same folder. "
                f"Finish it with: {PROGRAM} evaluate --resume {quoted(self.folder)}"
            )
        episodes = [rows[index] for index in range(total)]
        logs = b"".join(path.read_bytes() for path in sorted(self.partial.glob("simulator-*.log")))
        write_whole(self.folder / "simulator.log", logs, durable=False)
        if (layout := self.partial / LAYOUT).exists():
            remedy = "Delete it to go without traces, and resume."
            manifest = manifest | {
                "traces": checked(TraceLayout, read_json(layout, remedy).get("traces"), layout, remedy)
            }
            merge_drafts(self.partial, episodes, manifest, self.folder / TRACES)
        if (self.partial / SCENE).exists():
            write_whole(self.folder / SCENE, (self.partial / SCENE).read_bytes())
        standard, swept = episodes[:count], episodes[count:]
        summary = summarise(standard, manifest) | {"sweep": summarise_sweep(standard, swept, manifest)}
        write_result(Result(self.folder, summary, standard, manifest, swept))
