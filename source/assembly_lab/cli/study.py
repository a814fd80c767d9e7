"""Train variants with several seeds, score every final checkpoint under one test, and write a table and a page."""

from __future__ import annotations

import argparse
import re
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", metavar="NAME|FILE", help="gear_rewards, gear_actions or a YAML file")
    add("--output", type=Path, default=Path("results/studies"), metavar="DIR", help="default: results/studies")
    add("--device", type=_device, metavar="D", help="cpu, cuda or cuda:N; default: CUDA where a job finds one")
    add("overrides", nargs="*", metavar="OVERRIDE", help="for every variant, or such as hydra/launcher=joblib")


def run(args: argparse.Namespace) -> int:
    root = args.output.expanduser()
    _run_jobs(args, root)
    return 0


def _run_jobs(args: argparse.Namespace, root: Path) -> None:
    from assembly_lab.study.file import check_overrides, find_study, load_study
    from assembly_lab.study.folder import write_plan
    from assembly_lab.study.launch import launch
    from assembly_lab.study.plan import plan

    path = find_study(args.study)
    study = load_study(path)
    for_hydra = [override for override in args.overrides if re.match(r"\+{0,2}hydra[./]", override)]
    shared = [override for override in args.overrides if override not in for_hydra]
    check_overrides(shared)
    jobs = plan(study, path.parent, shared)
    write_plan(root, path.stem, jobs)
    try:
        launch(root, jobs, study.launcher, for_hydra, args.device)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("Finished runs are kept. Repeat the command to run the rest.") from None


def _device(text: str) -> str:
    if not re.fullmatch(r"cpu|cuda(:\d+)?", text):
        raise argparse.ArgumentTypeError(f"{text} is not a device. Write cpu, cuda or cuda:N.")
    return "cuda:0" if text == "cuda" else text
