"""What the simulator prints. It is the only place where the engines say that they dropped contacts."""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from assembly_lab.errors import InputError, require_room

# The wordings of PhysX, Newton and MuJoCo Warp.
_OVERFLOW = re.compile(
    r"buffers? overflow|overflow\b.*\b(please (increase|adjust)|Increase \w+_|nvmax =)"
    r"|will miss interactions|Dropping contacts|accept dropped contacts|exceeded MJWarp limit"
)


class BufferOverflow(InputError):
    """The engine dropped contacts, so nothing that this run measured can be trusted."""


class SimulatorLog:
    """Sends the process's standard output and error, from C as well, to a file while :meth:`capture` is open.

    Args:
        path: The file.
        echo: Whether to repeat what arrives on standard error.
    """

    def __init__(self, path: Path, *, echo: bool = False) -> None:
        self._path, self._echo = path, echo
        self._overflow: str | None = None

    @contextlib.contextmanager
    def capture(self) -> Iterator[None]:
        """Capture until the block ends."""
        flush_all()
        with (
            self._path.open("w", encoding="utf-8", buffering=1) as writer,
            self._path.open(encoding="utf-8", errors="replace") as self._reader,
            redirected(1, writer.fileno()) as self._stdout,
            redirected(2, writer.fileno()) as self._stderr,
            contextlib.redirect_stdout(writer),
            contextlib.redirect_stderr(writer),
        ):
            try:
                yield
            finally:
                self._read()

    @contextlib.contextmanager
    def python_output_shown(self) -> Iterator[None]:
        """Let ``print`` in a user's policy or task reach the terminal."""
        with contextlib.redirect_stdout(self._stdout), contextlib.redirect_stderr(self._stderr):
            yield

    def check(self) -> None:
        """Raise :class:`BufferOverflow` if the engine has reported one, and ``OSError`` if it could not have."""
        self._read()
        if self._overflow:
            raise BufferOverflow(
                f"A contact buffer overflowed, so the run is invalid. The engine said: {self._overflow}\n"
                "Enlarge that buffer under env.sim.physics, or lower --num_envs. Where the limit is on one pair of "
                "colliders, simplify them. Then evaluate into a new folder."
            )
        require_room(self._path)

    def _read(self) -> None:
        flush_all()
        for line in self._reader.readlines():
            if self._echo:
                self._stderr.write(line)
            if not self._overflow and _OVERFLOW.search(line):
                self._overflow = line.strip()


@contextlib.contextmanager
def redirected(descriptor: int, target: int) -> Iterator[TextIO]:
    """Point a file descriptor at another, and yield a stream that still leads where it did."""
    with os.fdopen(os.dup(descriptor), "w", buffering=1, encoding="utf-8") as original:
        flush_all()
        os.dup2(target, descriptor)
        try:
            yield original
        finally:
            try:
                flush_all()
            finally:
                os.dup2(original.fileno(), descriptor)


def flush_all() -> None:
    """Flush Python's streams and C's, which Warp's kernels print to."""
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        if stream:
            stream.flush()
    _C.fflush(None)


_C = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
