"""Show one episode of a result, with its force and reward terms: in a browser, or as a video."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from assembly_lab.errors import PROGRAM, DiskFull, InputError, disk_full, quoted

if TYPE_CHECKING:
    from assembly_lab.replay.recording import Recording
    from assembly_lab.results import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="RESULT_DIR", help="a result folder, or one that `audit --search` wrote")
    add("--episode", type=int, default=0, metavar="I", help="default: 0")
    add("--video", type=Path, metavar="FILE", help="write a new .mp4 or .gif file, in place of serving the viewer")
    add("--turn", type=float, default=0.0, metavar="DEGREES", help="move the camera round the part; default: 0")
    add("--scene_only", action="store_true", help="leave the force and the reward terms out of the video")
    add("--port", type=int, default=8080, metavar="N", help="on 127.0.0.1; default: the first free one from 8080")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.output import own_streams
    from assembly_lab.replay.video import check_video_path, write_video
    from assembly_lab.results import load_result

    if not 0 <= args.port <= 65535:
        raise InputError(f"--port is {args.port}, and must be from 0 to 65535.")
    if not math.isfinite(args.turn):
        raise InputError(f"--turn is {args.turn}, and must be a number of degrees.")
    if args.scene_only and not args.video:
        raise InputError("--scene_only belongs to a video. Add --video FILE.")
    result = load_result(args.folder / "result" if (args.folder / "find.json").is_file() else args.folder)
    result.row(args.episode)
    if args.video:
        check_video_path(args.video)
    with own_streams() as (stdout, _):
        recording = dataclasses.replace(_recording(result, args.episode), turn_deg=args.turn)
        if args.video:
            write_video(recording, args.video, readings=not args.scene_only)
            print(f"Video: {args.video}", file=stdout)
            return 0
        from assembly_lab.replay.viewer import serve

        with contextlib.suppress(KeyboardInterrupt):
            serve(
                recording,
                args.port,
                lambda url: print(f"Open {url} to watch. Ctrl-C ends it.", file=stdout, flush=True),
            )
    return 0


def film_representatives(result: Result) -> None:
    """Write the videos that the result's page looks for and lacks. The page is left as it is."""
    from assembly_lab.replay.recording import recorded
    from assembly_lab.replay.video import write_video
    from assembly_lab.report.evidence import Evidence
    from assembly_lab.report.examples import representatives, video_path

    for index in representatives(Evidence(result)):
        if not (path := video_path(result.folder, index)).exists() and (recording := recorded(result, index)):
            print(f"Drawing episode {index} ({len(recording.trace.time_s)} frames)", file=sys.stderr)
            try:
                write_video(recording, path)
            except (InputError, OSError) as error:
                cause = disk_full(error)
                raise (DiskFull if cause else InputError)(
                    f"{f'{cause} Free some space.' if cause else error} The result is complete. Add its videos with: "
                    f"{PROGRAM} report {quoted(result.folder)} --video"
                ) from error


def _recording(result: Result, episode: int) -> Recording:
    from assembly_lab.replay.recording import recorded

    if recording := recorded(result, episode):
        return recording
    from assembly_lab.replay.rerun import run_again

    return run_again(result, episode, lambda message: print(message, file=sys.stderr))
