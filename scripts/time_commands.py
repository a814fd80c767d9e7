"""Time whole commands, each in a process of its own, and give their peak memory.

uv run python scripts/time_commands.py [--large] [NAME ...]

`parts` and `report` also have time_parts.py and time_report.py. `drive` waits for a person, and `study` on training.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time

CAMERA = "--task AssemblyLab-Place-Vial-SO101-Camera --checkpoint pretrained"
COMMANDS = {
    "evaluate": ("evaluate --episodes {} --output gear", 1024),
    "camera": (f"evaluate {CAMERA} --episodes {{}} --output camera", 256),
    "record": (f"record {CAMERA} --episodes {{}} --output dataset", 64),
    "audit": ("audit --starts {}", 8),
    "exact": ("audit --exact --starts {} --output exact", 8),
    "export": ("export --task AssemblyLab-Seat-Gear-Franka-Force --checkpoint pretrained --output export", 0),
    "report": ("report gear", 0),
    "compare": ("compare gear gear --output compare.html", 0),
    "replay": ("replay gear --episode 0 --video episode.mp4", 0),
    "check": ("check --output check", 0),
}
"""Each with its usual size. Those that read the folder ``gear`` need ``evaluate`` to have run."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(COMMANDS)}")
    parser.add_argument("--large", action="store_true", help="ten times the usual sizes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.names or COMMANDS:
            form, size = COMMANDS[name]
            words, began = form.format(size * (10 if args.large else 1)), time.perf_counter()
            command = [sys.executable, "-m", "assembly_lab.cli", *words.split()]
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            failure = f", exit status {os.waitstatus_to_exitcode(status)}" if status else ""
            print(
                f"{words}: {time.perf_counter() - began:.0f} s, {usage.ru_maxrss / 1024:,.0f} MB{failure}", flush=True
            )


if __name__ == "__main__":
    main()
