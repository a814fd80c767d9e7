"""Run the tasks briefly on this machine's GPU and backends, and print a table of what works."""

from __future__ import annotations

import argparse
import dataclasses
import itertools
import json
import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from assembly_lab.errors import InputError, require_new_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--physics", nargs="+", metavar="NAME", help="default: each installed backend on a GPU, and ovphysx on a CPU")
    add("--only", nargs="+", metavar="CHECK", help="contacts, wrist, camera, grasps or training; default: all")
    add("--device", metavar="D", help="cpu, cuda or cuda:N; default: CUDA where there is one")
    add("--num_envs", type=int, metavar="N", help="default: 256 to 4,096 on a GPU, and 16 on a CPU")
    add("--jobs", type=int, metavar="N", help="runs at once; default: as many as the cores and the GPU's memory allow")
    add("--timeout", type=float, default=600, metavar="S", help="the seconds that one run may take; default: 600")
    add("--output", type=Path, metavar="DIR", help="a new or empty folder for the logs; default: one under results/")
    add("--json", action="store_true", help="print the table as JSON, and nothing else, on standard output")


def run(args: argparse.Namespace) -> int:
    from rich import box
    from rich.table import Table

    from assembly_lab.check import system
    from assembly_lab.check.trials import TRIALS, Outcome, run_trial
    from assembly_lab.cli.display import console
    from assembly_lab.config.devices import choose_device, unusable_gpu

    for name in ("num_envs", "jobs", "timeout"):
        if (value := getattr(args, name)) is not None and not 0 < value < math.inf:
            raise InputError(f"--{name} is {value:g}, and must be above 0.")
    device, installed = choose_device(args.device), system.installed_backends()
    backends = _among(args.physics or (["ovphysx"] if device == "cpu" else installed), installed, "installed backend")
    names = _among(args.only or list(TRIALS), list(TRIALS), "check")
    folder = (args.output or Path("results/check", time.strftime("%Y-%m-%d_%H-%M-%S"))).expanduser().absolute()
    require_new_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)

    def attempt(case: tuple[str, str]) -> Outcome:
        outcome = run_trial(case[1], case[0], device, args.num_envs, args.timeout, folder)
        print(f"{outcome.physics}, {outcome.check}: {outcome.found}", file=sys.stderr, flush=True)
        return outcome

    cases = list(itertools.product(backends, names))
    print(f"{len(cases)} runs on {device}. Logs: {folder}\n{unusable_gpu()}".rstrip(), file=sys.stderr, flush=True)
    with ThreadPoolExecutor(args.jobs or system.room_for_runs(device)) as pool:
        outcomes = list(pool.map(attempt, cases))

    about = system.describe(device)
    if args.json:
        print(json.dumps({"machine": about, "checks": [dataclasses.asdict(each) for each in outcomes]}, indent=2))
    else:
        table = Table("Backend", "Check", "Envs", "Result", "Found", "Time", box=box.MARKDOWN)
        for each in outcomes:
            verdict = "pass" if each.passed else "FAIL"
            table.add_row(each.physics, each.check, f"{each.num_envs:,}", verdict, each.found, f"{each.seconds:.0f} s")
        console().print("; ".join(f"{name}: {value}" for name, value in about.items()))
        console().print(table)
    return 0 if all(each.passed for each in outcomes) else 1


def _among(asked: list[str], choices: list[str], kind: str) -> list[str]:
    from assembly_lab.config.fields import suggestion

    for name in (name for name in asked if name not in choices):
        raise InputError(f"There is no {kind} {name!r}. {suggestion(name, choices)}")
    return list(dict.fromkeys(asked))
