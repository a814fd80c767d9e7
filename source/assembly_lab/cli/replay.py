"""Show one episode of a result, with its force and reward terms: in a browser, or as a video."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="RESULT_DIR", help="a result folder, or one that `audit --search` wrote")
    add("--episode", type=int, default=0, metavar="I", help="default: 0")
    add("--video", type=Path, metavar="FILE", help="write a new .mp4 or .gif file, in place of serving the viewer")
    add("--turn", type=float, default=0.0, metavar="DEGREES", help="move the camera round the part; default: 0")
    add("--scene_only", action="store_true", help="leave the force and the reward terms out of the video")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.replay.recording import Recording
    from assembly_lab.replay.video import write_video
    from assembly_lab.results import load_result
    from assembly_lab.results.scene import SCENE, load_scene
    from assembly_lab.results.traces import load_traces

    result = load_result(args.folder)
    trace, shapes = load_traces(result)[args.episode], load_scene(result.folder / SCENE)
    write_video(
        Recording(result.episodes[args.episode], trace, shapes, result.manifest, turn_deg=args.turn),
        args.video,
        readings=not args.scene_only,
    )
    return 0
