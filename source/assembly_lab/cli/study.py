"""Train variants with several seeds, score every final checkpoint under one test, and write a table and a page."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from rich.table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", metavar="NAME|FILE", help="gear_rewards, gear_actions, vial_joint_limits or a YAML file")
    add("--output", type=Path, default=Path("results/studies"), metavar="DIR", help="default: results/studies")
    add(
        "--device",
        type=_device,
        metavar="D",
        help="cpu, cuda or cuda:N; default: CUDA here if any, and on a cluster",
    )
    add("--table_only", action="store_true", help="run nothing: write the table and page of what has finished")
    add("overrides", nargs="*", metavar="OVERRIDE", help="for every variant, or such as hydra/launcher=joblib")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.display import console
    from assembly_lab.config.fields import bullets
    from assembly_lab.study import wording
    from assembly_lab.study.findings import read_findings
    from assembly_lab.study.page import write_findings

    root = args.output.expanduser()
    name = re.sub(r"\.ya?ml$", "", Path(args.study).name)
    if not args.table_only:
        _run_jobs(args, root, name)
    findings = read_findings(root, name)
    page = write_findings(root, findings)
    screen = console()
    if not screen.is_terminal:
        screen.width = max(screen.width, 160)
    screen.print(wording.heading(findings))
    screen.print(_table(wording.table(findings)))
    for line in (*map(wording.verdict, findings.contrasts), "", *wording.caveats(findings), ""):
        screen.print(line)
    screen.print(f"Report: {page}\nTable: {page.with_suffix('.md')}\nData: {page.with_suffix('.json')}")
    if findings.problems:
        raise InputError(
            f"The study is not whole.\n{bullets(findings.problems)}\n"
            "Mend the cause, and repeat the command: it runs only what is missing."
        )
    return 0


def _table(cells: list[list[str]]) -> Table:
    from rich import box
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in cells[0]), box=box.SIMPLE_HEAD)
    for row in cells[1:]:
        table.add_row(*row)
    return table


def _run_jobs(args: argparse.Namespace, root: Path, name: str) -> None:
    from assembly_lab.study.file import check_overrides, find_study, load_study
    from assembly_lab.study.launch import launch
    from assembly_lab.study.plan import plan

    path = find_study(args.study)
    study = load_study(path)
    for_hydra = [override for override in args.overrides if re.match(r"\+{0,2}hydra[./]", override)]
    shared = [override for override in args.overrides if override not in for_hydra]
    check_overrides(shared)
    jobs = plan(study, path.parent, shared)
    try:
        launch(root, name, jobs, study.launcher, for_hydra, args.device)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("Finished runs are kept. Repeat the command to run the rest.") from None


def _device(text: str) -> str:
    if not re.fullmatch(r"cpu|cuda(:\d+)?", text):
        raise argparse.ArgumentTypeError(f"{text} is not a device. Write cpu, cuda or cuda:N.")
    return "cuda:0" if text == "cuda" else text
