"""Score a frozen policy on a fixed set of episodes, and write a result folder."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from assembly_lab.results.folder import Result
    from assembly_lab.results.over_training import OverTraining

_PASSED_ON = (
    *("task", "policy", "checkpoint", "prompt", "chunk_steps", "server_timeout", "protocol", "episodes", "seed"),
    *("num_envs", "device", "success_term", "success", "success_when", "force_sensor", "scene", "overrides", "verbose"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", metavar="ID", help="default: the checkpoint's task, else AssemblyLab-Seat-Gear-Franka")
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--checkpoint",
        metavar="FILE|RUN_DIR|pretrained",
        help="of rsl_rl, skrl or Stable-Baselines3, or an ONNX file; default: pretrained",
    )
    who.add_argument(
        "--policy",
        metavar="expert|baseline|zero|random|ws://HOST:PORT",
        help="a script (the expert reads the true state, the baseline only the observations), or an openpi server",
    )
    add("--all_checkpoints", action="store_true", help="score every checkpoint of the run, and plot them over training")
    add("--prompt", metavar="TEXT", help="for a server: the instruction that goes with each observation")
    add("--chunk_steps", type=int, metavar="N", help="for a server: the actions of each chunk to use; default: all")
    add("--server_timeout", type=float, metavar="S", help="for a server: the seconds an answer may take; default: 60")
    add(
        "--protocol",
        metavar="NAME|FILE",
        help="quick (default), nominal, robust, sweep, a YAML file or a manifest.json",
    )
    add("--episodes", type=int, metavar="N", help="default: the protocol's")
    add("--seed", type=int, metavar="S", help="default: the protocol's")
    add("--num_envs", type=int, metavar="N", help="envs in each process; it changes no start")
    add("--device", metavar="D", help="cpu, cuda or cuda:N; default: CUDA where there is one")
    add("--success_term", metavar="NAME", help="the termination term that means success; default: success")
    add(
        "--success",
        metavar="SPEC",
        help="a criterion that ends no episode: 'COMMAND.METRIC<VALUE', module:function, or logged; "
        "default, with no success term: what the task logs as Metrics/success_rate",
    )
    add("--success_when", choices=("once", "end"), help="when --success must be met; default: once")
    add("--force_sensor", metavar="NAME", help="the contact sensor, or the asset, to report; default: part_contact")
    add("--scene", choices=("run", "task"), help="whose parts, robot and engine; default: the checkpoint's run's")
    add("--output", metavar="DIR", help="a new or empty folder; default: a new one under results/")
    add("--resume", nargs="?", const="", metavar="DIR", help="finish the interrupted evaluation in DIR, or in --output")
    add("--min_success", type=_rate, metavar="P", help="exit 1 unless the 95%% interval's lower bound reaches P")
    add("--video", action="store_true", help="put videos of the representative episodes in report.html")
    add("--json", action="store_true", help="print the summary as JSON, and nothing else, on standard output")
    add("--verbose", action="store_true", help="show what the simulator prints")
    add("overrides", nargs="*", metavar="OVERRIDE", help="such as env.rewards.seat.weight=2 or physics=newton_mjwarp")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.display import console
    from assembly_lab.cli.output import own_streams
    from assembly_lab.results.over_training import EACH

    if args.resume and args.output and os.path.abspath(args.resume) != os.path.abspath(args.output):
        raise InputError(f"--resume names {args.resume} and --output names {args.output}. Give one folder.")
    first = os.environ.get("RANK", "0") == "0" or "TORCHELASTIC_RUN_ID" not in os.environ
    folder, resume = args.resume or args.output, args.resume is not None
    of_run = args.all_checkpoints or bool(resume and folder and Path(folder, EACH).expanduser().is_dir())
    with own_streams() as (stdout, stderr):
        from assembly_lab.cli.progress import ProgressBar
        from assembly_lab.evaluation import evaluate, evaluate_checkpoints

        progress = ProgressBar(console(stderr), all_checkpoints=of_run)
        options = {name: getattr(args, name) for name in _PASSED_ON}
        options |= {"output": folder, "resume": resume, "observers": [progress] if first else []}
        try:
            found = evaluate_checkpoints(**options) if of_run else evaluate(**options)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(progress.how_to_resume) from None
        finally:
            if progress.bar.tasks:
                progress.bar.stop()
        if not first:
            return 0
        passed = _show_run(found, args, stdout) if isinstance(found, dict) else _show(found, args, stdout)
    return 0 if passed else 1


def _show(result: Result, args: argparse.Namespace, stdout: TextIO) -> bool:
    from assembly_lab.cli.display import console, main_failure, results_table
    from assembly_lab.report.page import REPORT

    passed, verdict = _judge(result, args)
    if args.json:
        _print_json({**result.summary, "folder": str(result.folder)}, passed, args, stdout)
    else:
        screen = console(stdout)
        screen.print(results_table([result], [result.manifest["task"]]))
        screen.print(main_failure(result))
        screen.print(f"{verdict}\nReport: {result.folder / REPORT}\nResult: {result.folder}".lstrip())
    return passed


def _show_run(found: OverTraining, args: argparse.Namespace, stdout: TextIO) -> bool:
    """The gate and the videos are for the best checkpoint's fresh episodes."""
    from rich import box
    from rich.table import Table

    from assembly_lab.cli.display import console
    from assembly_lab.report.over_training import PAGE
    from assembly_lab.results import load_result, over_training

    folder, best = Path(found["folder"]), found["best"]
    passed, verdict = _judge(load_result(folder / best["result"]), args) if best else (args.min_success is None, "")
    if args.json:
        _print_json(found, passed, args, stdout)
        return passed
    headings, *rows = over_training.rows(found)
    table, screen = Table(*headings, box=box.SIMPLE_HEAD), console(stdout)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*row)
    screen.print(table)
    lines = [f"{name} is left out. {reason}" for name, reason in found["skipped"].items()]
    lines += [over_training.verdict(found), verdict, f"Plots: {folder / PAGE}", f"Results: {folder}"]
    screen.print("\n".join(filter(None, lines)))
    return passed


def _judge(result: Result, args: argparse.Namespace) -> tuple[bool, str]:
    """Add the videos and apply the gate, where they were asked for."""
    from assembly_lab.cli.replay import film_representatives
    from assembly_lab.evaluation.gate import gate
    from assembly_lab.report.page import write_report

    if args.video:
        film_representatives(result)
        write_report(result)
    return (True, "") if args.min_success is None else gate(result, args.min_success)


def _print_json(found: Mapping[str, object], passed: bool, args: argparse.Namespace, stdout: TextIO) -> None:
    outcome = None if args.min_success is None else {"min_success": args.min_success, "passed": passed}
    print(json.dumps({**found, "gate": outcome}, indent=2), file=stdout)


def _rate(text: str) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1.0
    if not 0 <= rate < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a rate from 0 to under 1. Write 0.95 or 95%.")
    return rate
