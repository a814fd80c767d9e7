"""Time each command, in a process of its own, and the functions of the Python API, in one that they share.

uv run python scripts/time_commands.py [--large] [--api] [NAME ...]

`parts` has time_parts.py. `drive` is timed until its page is served.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

GEAR, FORCE = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Seat-Gear-Franka-Force"
CAMERA = "AssemblyLab-Place-Vial-SO101-Camera"
COMMANDS = {
    "evaluate": "assembly-lab evaluate --episodes {} --output gear",
    "camera": f"assembly-lab evaluate --task {CAMERA} --episodes {{}} --output camera",
    "report": "assembly-lab report gear",
    "compare": "assembly-lab compare gear gear --output compare.html",
    "replay": "assembly-lab replay gear --episode 0 --video episode.mp4",
    "audit": "assembly-lab audit --starts {}",
    "exact": "assembly-lab audit --exact --starts {} --output exact",
    "record": f"assembly-lab record --task {CAMERA} --checkpoint pretrained --episodes {{}} --output dataset",
    "export": f"assembly-lab export --task {FORCE} --checkpoint pretrained --output export",
    "train": f"isaaclab train --task {GEAR} --device cpu --max_iterations {{}}",
    "study": "assembly-lab study study.yaml",
    "drive": "assembly-lab drive",
    "check": "assembly-lab check --output check",
}
"""Those that read the folder ``gear`` need ``evaluate`` to have run."""
SIZES = {"evaluate": 1024, "camera": 256, "audit": 8, "exact": 8, "record": 64, "train": 2, "study": 1}
STUDY = f"{{task: {GEAR}, num_envs: 16, max_iterations: 1, episodes: 16, variants: {{default: []}}, seeds: SEEDS}}"


def time_command(name: str, size: int) -> str:
    words = COMMANDS[name].format(size)
    if name == "study":
        Path("study.yaml").write_text(STUDY.replace("SEEDS", str(list(range(size)))))
    program, *arguments = words.split()
    began, command = time.perf_counter(), [str(Path(sys.executable).with_name(program)), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        served = any(line.startswith("Open http") for line in process.stdout or ())
        took = time.perf_counter() - began
        if served:
            process.send_signal(signal.SIGINT)
        _, status, usage = os.wait4(process.pid, 0)
    failure = f", exit status {os.waitstatus_to_exitcode(status)}" if status else ""
    return f"{words}: {took:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB{failure}"


def functions() -> dict[str, Callable[[int], object]]:
    """Each takes the size. A first evaluation loads the simulator, so that no timed call includes that."""
    from assembly_lab.audit import audit
    from assembly_lab.evaluation import evaluate
    from assembly_lab.export import export
    from assembly_lab.record import record
    from assembly_lab.results import load_result
    from assembly_lab.results.comparison import compare
    from assembly_lab.results.traces import load_traces

    evaluate(episodes=1, output="first")
    return {
        "evaluate": lambda size: evaluate(episodes=size, output="gear"),
        "load": lambda _: load_traces(load_result(Path("gear"))),
        "compare": lambda _: compare(load_result(Path("gear")), [load_result(Path("gear"))]),
        "audit": lambda size: audit(starts=size),
        "record": lambda size: record(CAMERA, checkpoint="pretrained", episodes=size, output="dataset"),
        "export": lambda _: export(FORCE, output="export"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(COMMANDS)}")
    parser.add_argument("--large", action="store_true", help="ten times the usual sizes")
    parser.add_argument("--api", action="store_true", help="time the Python API")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        calls = functions() if args.api else None
        for name in args.names or calls or COMMANDS:
            size, began = SIZES.get(name, 1) * (10 if args.large else 1), time.perf_counter()
            if calls:
                calls[name](size)
            print(f"{name}: {time.perf_counter() - began:.2f} s" if calls else time_command(name, size), flush=True)


if __name__ == "__main__":
    main()
