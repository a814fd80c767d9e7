"""Write episodes of the expert or a checkpoint as a dataset for imitation learning."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", metavar="ID", help="default: the checkpoint's task, else AssemblyLab-Seat-Gear-Franka")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--checkpoint", metavar="FILE|RUN_DIR|pretrained", help="the policy that demonstrates")
    who.add_argument("--policy", choices=("expert", "baseline", "zero", "random"), help="or a script")
    add("--episodes", type=int, required=True, metavar="N", help="how many to keep")
    add("--output", required=True, metavar="DIR", help="a new or empty folder")
    add("--format", choices=("lerobot", "hdf5"), default="lerobot", help="default: lerobot")
    add("--keep_failures", action="store_true", help="keep every episode, and not only the successes")
    add("--instruction", metavar="TEXT", help="the task in words, for LeRobot; default: the task's own")
    add("--protocol", metavar="NAME|FILE", help="whose ranges, noise and delay to use; default: the task's own")
    add("--seed", type=int, default=0, metavar="S", help="chooses the starts, which no evaluation has; default: 0")
    add("--num_envs", type=int, metavar="N", help="default: as in an evaluation")
    add("--device", metavar="D", help="cpu, cuda or cuda:N; default: CUDA where there is one")
    add("--verbose", action="store_true", help="show what the simulator prints")
    add("overrides", nargs="*", metavar="OVERRIDE", help="such as presets=tight")


def run(args: argparse.Namespace) -> int:
    from rich.progress import MofNCompleteColumn, Progress

    from assembly_lab.cli.display import console
    from assembly_lab.cli.output import own_streams

    with own_streams() as (stdout, stderr):
        from assembly_lab.record import record

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console(stderr), redirect_stdout=False, redirect_stderr=False) as bar:
            line = bar.add_task("Starting the simulator", total=args.episodes)

            def show(kept: int, tried: int) -> None:
                bar.update(line, completed=kept, description=f"Recording, {tried - kept} left out")

            try:
                made = record(**{name: value for name, value in vars(args).items() if name != "run"}, progress=show)
            except KeyboardInterrupt:
                saved = Path(args.output, "episodes.csv").expanduser().exists()
                raise KeyboardInterrupt(f"The episodes that had ended are in {args.output}." * saved) from None
        print(f"Recorded {made.episodes} episodes, of {made.tried} tried, in {made.folder}", file=stdout)
    return 0
