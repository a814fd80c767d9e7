"""Keeping standard output for a command's own answer."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO


@contextlib.contextmanager
def own_streams() -> Iterator[tuple[TextIO, TextIO]]:
    """Yield standard output and error as streams that only the command has.

    Whatever else prints to standard output goes to standard error, for the rest of the process: the simulator's
    libraries print from C, up to the moment of exit.
    """
    sys.stdout.flush()
    with (
        os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace") as stdout,
        os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding, errors="replace") as stderr,
    ):
        os.dup2(2, 1)
        yield stdout, stderr
