"""Write a folder from which a robot's computer can run a policy with ONNX Runtime alone."""

from __future__ import annotations

import argparse
import json

from assembly_lab.errors import quoted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", metavar="ID", help="default: the checkpoint's task, else AssemblyLab-Seat-Gear-Franka")
    add("--checkpoint", required=True, metavar="FILE|RUN_DIR|pretrained", help="the policy to export")
    add("--output", required=True, metavar="DIR", help="a new or empty folder")
    add("--verbose", action="store_true", help="show what the simulator and the exporter print")
    add("overrides", nargs="*", metavar="OVERRIDE", help="such as env.parts.source=DIR")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.output import own_streams

    with own_streams() as (stdout, _):
        from assembly_lab.export.api import CONTRACT, EXAMPLE, export

        folder = export(**{name: value for name, value in vars(args).items() if name != "run"})
        contract = json.loads((folder / CONTRACT).read_text(encoding="utf-8"))
        check, inputs, outputs = contract["check"], contract["inputs"], contract["outputs"]
        lines = [
            f"Exported {contract['checkpoint']['file']} of {contract['task']} to {folder}",
            f"Inputs: {', '.join(port['name'] for port in inputs)}",
            f"Outputs, at {contract['control_rate_hz']:g} Hz: {', '.join(port['name'] for port in outputs)}",
            f"Over {check['episodes']} episodes of {check['steps']} steps in all, it differs from the checkpoint by at "
            f"most {max(check['largest_difference'].values()):.1e}.",
            *(f"Note: {note}" for note in contract["notes"]),
            f"Try it with: python {quoted(folder / EXAMPLE)}",
        ]
        print("\n".join(lines), file=stdout)
    return 0
