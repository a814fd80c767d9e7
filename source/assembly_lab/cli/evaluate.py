"""Score a frozen policy on a fixed set of episodes, and write a result folder."""

from __future__ import annotations

import argparse
import json
import os

from assembly_lab.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", metavar="ID", help="default: the checkpoint's task, else AssemblyLab-Seat-Gear-Franka")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--checkpoint", metavar="FILE|RUN_DIR|pretrained", help="default: pretrained")
    who.add_argument(
        "--policy",
        choices=("expert", "baseline", "zero", "random"),
        help="a script: the expert reads the true state, and the baseline only the policy's observations",
    )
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
    add("--force_sensor", metavar="NAME", help="the contact sensor to report; default: part_contact")
    add("--scene", choices=("run", "task"), help="whose parts, robot and engine; default: the checkpoint's run's")
    add("--output", metavar="DIR", help="a new or empty folder; default: a new one under results/")
    add("--resume", nargs="?", const="", metavar="DIR", help="finish the interrupted evaluation in DIR, or in --output")
    add("--min_success", type=_rate, metavar="P", help="exit 1 unless the 95%% interval's lower bound reaches P")
    add("--video", action="store_true", help="put videos of the representative episodes in report.html")
    add("--json", action="store_true", help="print the summary as JSON, and nothing else, on standard output")
    add("--verbose", action="store_true", help="show what the simulator prints")
    add("overrides", nargs="*", metavar="OVERRIDE", help="such as env.rewards.seat.weight=2 or physics=newton_mjwarp")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.display import console, main_failure, results_table
    from assembly_lab.cli.output import own_streams

    if args.resume and args.output and os.path.abspath(args.resume) != os.path.abspath(args.output):
        raise InputError(f"--resume names {args.resume} and --output names {args.output}. Give one folder.")
    first = os.environ.get("RANK", "0") == "0" or "TORCHELASTIC_RUN_ID" not in os.environ
    with own_streams() as (stdout, stderr):
        from assembly_lab.cli.progress import ProgressBar
        from assembly_lab.cli.replay import film_representatives
        from assembly_lab.evaluation import evaluate
        from assembly_lab.evaluation.gate import gate
        from assembly_lab.report.page import REPORT, write_report

        progress = ProgressBar(console(stderr))
        same = ("checkpoint", "protocol", "episodes", "seed", "num_envs", "device", "success_term", "force_sensor")
        try:
            result = evaluate(
                args.task,
                args.policy,
                **{name: getattr(args, name) for name in (*same, "scene", "overrides", "verbose")},
                output=args.resume or args.output,
                resume=args.resume is not None,
                observers=[progress] if first else [],
            )
        except KeyboardInterrupt:
            raise KeyboardInterrupt(progress.how_to_resume) from None
        finally:
            if progress.bar.tasks:
                progress.bar.stop()
        if not first:
            return 0
        if args.video:
            film_representatives(result)
            write_report(result)
        passed, verdict = (True, "") if args.min_success is None else gate(result, args.min_success)
        if args.json:
            outcome = None if args.min_success is None else {"min_success": args.min_success, "passed": passed}
            print(json.dumps({**result.summary, "folder": str(result.folder), "gate": outcome}, indent=2), file=stdout)
        else:
            screen = console(stdout)
            screen.print(results_table([result], [result.manifest["task"]]))
            screen.print(main_failure(result))
            screen.print(f"{verdict}\nReport: {result.folder / REPORT}\nResult: {result.folder}".lstrip())
    return 0 if passed else 1


def _rate(text: str) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1.0
    if not 0 <= rate < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a rate from 0 to under 1. Write 0.95 or 95%.")
    return rate
