"""The ``assembly-lab`` command.

Each subcommand is a module with a docstring, ``add_arguments(parser)`` and ``run(args) -> int``. It imports torch
and the simulator inside ``run``, so that ``--help`` stays quick.
"""

from __future__ import annotations

import argparse
import atexit
import contextlib
import gc
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Sequence

from assembly_lab import compat
from assembly_lab.errors import DiskFull, InputError, disk_full
from assembly_lab.interrupts import interruptible

COMMANDS = (
    "parts",
    "evaluate",
    "compare",
    "report",
    "replay",
    "audit",
    "drive",
    "study",
    "export",
    "record",
    "check",
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    That is 0 when done, 1 for a negative verdict and nothing else, 2 for bad input or any other failure, 130 after
    Ctrl-C and 143 after SIGTERM.
    """
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="assembly-lab", description="Evaluate, diagnose and compare Isaac Lab policies."
    )
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
        if command.get_default("verbose") is None:
            command.add_argument("--verbose", action="store_true", help="show the traceback of an unexpected error")
    # Overrides may stand before, between and after the flags, which only a subcommand's own parser allows.
    chosen = subparsers.choices.get(words[0]) if words else None
    args = chosen.parse_intermixed_args(words[1:]) if chosen else parser.parse_args(words)
    atexit.register(gc.freeze)  # The last collections would take a second over what the simulator imported.
    status = _run(args)
    compat.close_launchers(status)
    return status


def _run(args: argparse.Namespace) -> int:
    signals: list[int] = []
    try:
        with interruptible(signal.SIGTERM) as signals:
            status = args.run(args)
            sys.stdout.flush()
            return status
    except KeyboardInterrupt as interrupt:
        _say(f"Interrupted. {interrupt}")
        return 128 + (signals[0] if signals else signal.SIGINT)
    except (Exception, SystemExit) as error:  # Left to Python, these would exit with 1, or even with 0.
        unexpected = not isinstance(error, InputError)
        details = "".join(traceback.format_exception(error)) if unexpected and args.verbose else ""
        _say(f"{details}assembly-lab: error: {_explained(error)}")
        return 2


def _explained(error: BaseException) -> str:
    if (cause := disk_full(error)) and not isinstance(error, DiskFull):
        return f"{cause} Free some space, and repeat the command."
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error.__context__ or error, BrokenPipeError):
        return "The program that reads the output has closed it."
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{''.join(traceback.format_exception_only(error)).strip()}\n"
        f"This was raised in {frame.name} ({frame.filename}, line {frame.lineno}), and the command did not finish. "
        "--verbose shows the traceback."
    )


def _say(message: str) -> None:
    """Print to standard error. A stream that cannot be written is dropped, or Python would fail on it again at exit."""
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
