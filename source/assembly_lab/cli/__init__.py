"""The ``assembly-lab`` command.

Each subcommand is a module with a docstring, ``add_arguments(parser)`` and ``run(args) -> int``. It imports torch
and the simulator inside ``run``, so that ``--help`` stays quick.
"""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence

from assembly_lab import compat
from assembly_lab.errors import InputError

COMMANDS = (
    "evaluate",
    "compare",
    "report",
    "replay",
    "audit",
    "drive",
    "study",
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 when done, 1 for a negative verdict, 2 for bad input and 130 after Ctrl-C."""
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
    # Overrides may stand before, between and after the flags, which only a subcommand's own parser allows.
    chosen = subparsers.choices.get(words[0]) if words else None
    args = chosen.parse_intermixed_args(words[1:]) if chosen else parser.parse_args(words)
    status = _run(args)
    compat.close_launchers(status)
    return status


def _run(args: argparse.Namespace) -> int:
    try:
        return args.run(args)
    except InputError as error:
        print(f"assembly-lab: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print(f"Interrupted. {interrupt}", file=sys.stderr)
        return 130
