"""Time ``assembly-lab report`` on a result that is blown up to many episodes.

python scripts/time_report.py RESULT_DIR [--episodes 10000]

The rows and traces are repeats of the result's own, so the page is good only for its size and its time.
"""

import argparse
import itertools
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from assembly_lab.results import Result, load_result
from assembly_lab.results.folder import write_result
from assembly_lab.results.summary import summarise
from assembly_lab.results.traces import MAX_SAMPLE, TRACES, write_archive


def blow_up(result: Result, episodes: int, folder: Path) -> None:
    """Write a result of ``episodes`` rows with a full sample of traces."""
    with np.load(result.folder / TRACES) as stored:
        traced = [(row, stored[str(row["episode"])]) for row in result.episodes if str(row["episode"]) in stored]
    pairs = list(itertools.islice(itertools.cycle(traced), episodes))
    rows = [row | {"episode": index} for index, (row, _) in enumerate(pairs)]
    manifest = result.manifest | {"episodes": episodes, "traces": result.manifest["traces"] | {"sample": MAX_SAMPLE}}
    write_archive(folder / TRACES, {str(index): frames for index, (_, frames) in enumerate(pairs[:MAX_SAMPLE])})
    write_result(Result(folder, summarise(rows, manifest), rows, manifest))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="RESULT_DIR")
    parser.add_argument("--episodes", type=int, default=10_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        blow_up(load_result(args.folder), args.episodes, Path(scratch))
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "assembly_lab.cli", "report", scratch], check=True, capture_output=True)
        wall_s, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        size_mb = Path(scratch, "report.html").stat().st_size / 1e6
    print(
        f"{args.episodes:,} episodes: {wall_s:.1f} s ({used.ru_utime + used.ru_stime:.1f} s of CPU), {size_mb:.1f} MB"
    )


if __name__ == "__main__":
    main()
