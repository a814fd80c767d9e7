"""Time ``assembly-lab parts`` on one gear, meshed ever more finely.

python scripts/time_parts.py [--cuts 1 2 4 8] [--format stl]

The gear has 60 teeth and 12,700 triangles before its edges are cut, lies askew and lacks 2% of its triangles.
The times are the whole command's: starting Python, reading, measuring, the colliders' distance from the mesh,
the picture and the folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "cad"))
import drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, nargs="+", default=[1, 2, 4, 8], help="pieces to cut each edge into")
    parser.add_argument("--format", choices=("stl", "stl_ascii", "obj"), default="stl")
    args = parser.parse_args()
    print("triangles  wall (s)  CPU (s)")
    solid = drawn.gear(60, hub=35, points=25)
    for cuts in args.cuts:
        gear = drawn.spoiled(drawn.triangles(solid.refine(cuts)), seed=0)
        with tempfile.TemporaryDirectory() as scratch:
            path = drawn.save(Path(scratch, f"gear.{args.format[:3]}"), gear, file_type=args.format)
            command = [
                sys.executable,
                "-m",
                "assembly_lab.cli",
                "parts",
                path,
                "--json",
                "--output",
                f"{scratch}/parts",
            ]
            before, start = os.times(), time.perf_counter()
            answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
            wall, after = time.perf_counter() - start, os.times()
        assert answer["gears"][0]["teeth"] == 60
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        print(f"{answer['files'][0]['triangles']:9,}  {wall:8.1f}  {cpu:7.1f}")


if __name__ == "__main__":
    main()
