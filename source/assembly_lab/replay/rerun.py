"""An episode whose states were not kept: run it again from its start, and say how well that matched."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import cast

import numpy as np

from assembly_lab.errors import PROGRAM, InputError, quoted
from assembly_lab.replay.recording import Recording
from assembly_lab.results.folder import MANIFEST, Result, Row, read_json
from assembly_lab.results.journal import Journal
from assembly_lab.results.sample import Sample
from assembly_lab.results.scene import SCENE, load_scene
from assembly_lab.results.schema import Manifest
from assembly_lab.results.traces import LAYOUT, draft_path, load_traces, spans, unpack


def run_again(result: Result, episode: int, say: Callable[[str], None]) -> Recording:
    """Run one episode under the result's manifest. Contact amplifies rounding, so it may end otherwise.

    Raises:
        InputError: Its start or its policy cannot be had again.
    """
    lacking = f"The states of episode {episode} were not kept"
    kept = f"These were: {spans(load_traces(result))}."
    if not result.manifest["starts_controlled"]:
        raise InputError(f"{lacking}, and it cannot be run alone, because the task draws its own starts. {kept}")
    if not (sample := Sample.of(result)).repeatable:
        draws = ", ".join([*sample.envs_differ, *sample.unpaired_draws])
        raise InputError(f"{lacking}, and it cannot be run alone, because its number does not fix {draws}. {kept}")
    if result.manifest["policy"]["kind"] == "callable":
        raise InputError(f"{lacking}, and it cannot be run again, because its policy was a Python object. {kept}")
    say(f"{lacking}. Running it again from the same start.")
    try:
        recording = _run(result, episode, say)
    except InputError as error:
        command = f"{PROGRAM} evaluate --protocol {quoted(result.folder / MANIFEST)}"
        raise InputError(f"{lacking}, and it cannot be run as `{command}` would. {kept}\n{error}") from error
    then, now = result.row(episode), recording.row
    alike = all(then[key] == now[key] for key in ("start_id", "outcome", "stage"))
    say(f"The re-run {'ended as' if alike else 'DIVERGED from'} the evaluated episode{' did' * alike}.")
    say(f"  Evaluated: {_ending(then)}\n  Re-run:    {_ending(now)}")
    return recording


def _run(result: Result, episode: int, say: Callable[[str], None]) -> Recording:
    from assembly_lab.evaluation.manifest import describe, what_changed
    from assembly_lab.evaluation.running import run_episodes
    from assembly_lab.evaluation.sweeping import plan_scenes
    from assembly_lab.runtime.request import Request, repeating
    from assembly_lab.runtime.setup import prepare
    from assembly_lab.runtime.simulator_log import SimulatorLog

    setup = prepare(repeating(Request(), result.folder / MANIFEST, result.folder))
    for note in what_changed(result.manifest, describe(setup, result.folder, 1)):
        say(f"Note: {note}")
    scene = next(scene for scene in plan_scenes(setup) if scene.share([episode]))
    with tempfile.TemporaryDirectory() as scratch:
        journal = Journal(Path(scratch))
        journal.partial.mkdir()
        log = SimulatorLog(journal.log)
        with log.capture():
            learned = run_episodes(scene.setup, [episode], journal, log)
        manifest = cast(Manifest, {**result.manifest, **learned, **read_json(journal.partial / LAYOUT)})
        trace = unpack(np.load(draft_path(journal.partial, episode)), manifest)
        return Recording(journal.rows()[episode], trace, load_scene(journal.partial / SCENE), manifest, rerun=True)


def _ending(row: Row) -> str:
    stage = f" at {row['stage']}" if row["stage"] else ""
    force = "" if row["peak_force_n"] is None else f", peak force {row['peak_force_n']:.1f} N"
    return f"{row['outcome']}{stage} after {row['duration_s']:.2f} s{force}"
