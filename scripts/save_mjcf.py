"""Save a task's scene as one MJCF file, as Newton hands it to MuJoCo.

uv run python scripts/save_mjcf.py AssemblyLab-Seat-Gear-Franka-Force scene.xml
"""

from __future__ import annotations

import argparse
from pathlib import Path

from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import prepare
from assembly_lab.runtime.simulator import launch

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("file", type=Path)
    parser.add_argument("overrides", nargs="*")
    args = parser.parse_args()
    if args.file.exists():
        parser.error(f"{args.file} exists already.")
    overrides = ["physics=newton_mjwarp", *args.overrides]
    setup = prepare(Request(args.task, policy="zero", num_envs=1, device="cpu", overrides=overrides))
    setup.env_cfg.sim.physics.solver_cfg.save_to_mjcf = str(args.file)
    with launch(setup):
        print(f"Saved {args.file}")
