"""Check, before training, whether anything short of a clean finish earns as much as one."""

from __future__ import annotations

import argparse
import json

from assembly_lab.errors import InputError


def add_task_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that ``audit`` and ``drive`` share."""
    add = parser.add_argument
    add("--task", metavar="ID", help="default: AssemblyLab-Seat-Gear-Franka")
    add("--seed", type=int, metavar="S", help="chooses the starts; default: 0")
    add("--device", metavar="D", help="cpu, cuda or cuda:N; default: CUDA where there is one")
    add("--success_term", metavar="NAME", help="the termination term that means success; default: success")
    add("--force_sensor", metavar="NAME", help="the contact sensor whose force counts; default: part_contact")
    add("--verbose", action="store_true", help="show what the simulator prints")
    add("overrides", nargs="*", metavar="OVERRIDE", help="such as presets=sparse or env.rewards.seat.weight=2")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_arguments(parser)
    add = parser.add_argument
    add("--success", metavar="SPEC", help="a criterion that ends no episode, as in evaluate")
    add("--success_when", choices=("once", "end"), help="when --success must be met; default: once")
    add("--starts", type=int, metavar="N", help="each behaviour runs once from each; default: 8")
    add("--skip", type=_names, action="extend", metavar="NAME,...", help="scripted behaviours to leave out, or all")
    run_names = "FILE|RUN_DIR|pretrained"
    add("--checkpoint", dest="checkpoints", action="append", metavar=run_names, help="a policy to add; may be repeated")
    add("--finish", metavar=run_names, help="a policy that finishes, to derive cheats from; default: the task's expert")
    add("--search", action="store_true", help="also search for high return without success")
    add("--generations", type=int, metavar="N", help="the search's budget; default: 3")
    add("--exact", action="store_true", help="also solve the task's small model, and try its optimum in the simulator")
    add("--output", metavar="DIR", help="a new or empty folder for --search or --exact; default: one under results/")
    add("--json", action="store_true", help="print the report as JSON, and nothing else, on standard output")


def run(args: argparse.Namespace) -> int:
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    from assembly_lab.cli.display import console
    from assembly_lab.cli.output import own_streams

    if not args.search and (args.generations is not None or (args.output is not None and not args.exact)):
        raise InputError("--generations and --output belong to the search. Add --search.")
    given = {name: value for name, value in vars(args).items() if value is not None and name not in ("run", "json")}
    with own_streams() as (stdout, stderr):
        from assembly_lab.audit.api import InconclusiveAudit, audit
        from assembly_lab.audit.display import show

        columns, screen = ("Auditing", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()), console(stderr)
        bar = Progress(*columns, console=screen, transient=True, redirect_stdout=False, redirect_stderr=False)
        try:
            with bar:
                line = bar.add_task("", total=None)
                report = audit(**given, progress=lambda done, total: bar.update(line, completed=done, total=total))
        except InconclusiveAudit as error:
            if not args.json:
                show(error.report, console(stdout), conclusive=False)
            raise
        if args.json:
            print(json.dumps(report, indent=2, allow_nan=False), file=stdout)
        else:
            show(report, console(stdout))
    return 0 if report["passed"] else 1


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
