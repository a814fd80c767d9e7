"""Running the trainer or the evaluator in a process of its own, and reading why it failed."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from assembly_lab.config.fields import brief

TRAIN = (sys.executable, "-m", "isaaclab", "train")
EVALUATE = (sys.executable, "-m", "assembly_lab.cli", "evaluate")


def flags(**values: object) -> list[str]:
    """``--name value`` for each value that is given."""
    return [word for name, value in values.items() if value is not None for word in (f"--{name}", str(value))]


def call(
    command: Sequence[str],
    log: Path,
    environment: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout_s: float | None = None,
) -> int:
    """Run a command with no input, add its output to ``log``, and return its exit status."""
    with log.open("a", encoding="utf-8") as file:
        print(list(command), file=file, flush=True)
        return subprocess.run(
            command, cwd=cwd, env=environment, timeout=timeout_s, stdin=subprocess.DEVNULL, stdout=file, stderr=file
        ).returncode


def cause(log: Path) -> str:
    """The last error in a log, else its last line. A command's own refusal may go on for several lines."""
    text = log.read_text(encoding="utf-8", errors="replace")
    lines = [line.strip() for line in text.splitlines() if line.strip()][-200:]
    marks = ("Error: ", "error: ", "Exception: ")
    at = max((index for index, line in enumerate(lines) if any(mark in line for mark in marks)), default=len(lines) - 1)
    return brief(" ".join(lines[at : at + (4 if ": error: " in lines[at] else 1)]), 400).rstrip(".") + "."
