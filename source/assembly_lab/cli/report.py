"""Write a result's report.html again, from the folder alone."""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RESULT_DIR", help="a result folder")
    parser.add_argument("--video", action="store_true", help="put videos of the representative episodes in the page")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.display import console
    from assembly_lab.report.page import write_report
    from assembly_lab.results import load_result

    result = load_result(args.folder)
    if args.video:
        from assembly_lab.cli.replay import film_representatives

        film_representatives(result)
    console().print(f"Report: {write_report(result)}")
    return 0
