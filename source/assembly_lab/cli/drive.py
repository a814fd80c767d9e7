"""Move the robot from a browser, and watch the reward, the stage, the force and the success criterion."""

from __future__ import annotations

import argparse
import contextlib

from assembly_lab.cli.audit import add_task_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_arguments(parser)
    parser.add_argument("--find", metavar="DIR", help="watch what `audit --search` saved, with its task and overrides")
    parser.add_argument("--port", type=int, metavar="N", help="on 127.0.0.1; default: the first free one from 8080")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.output import own_streams

    given = {name: value for name, value in vars(args).items() if value is not None and name != "run"}
    with own_streams() as (stdout, _), contextlib.suppress(KeyboardInterrupt):
        from assembly_lab.drive import drive

        drive(**given, serving=lambda url: print(f"Open {url} to drive. Ctrl-C ends it.", file=stdout, flush=True))
    return 0
