"""One recording, from its arguments to its folder."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from assembly_lab.config.fields import section, suggestion
from assembly_lab.contract import Policy
from assembly_lab.errors import InputError, require_new_folder
from assembly_lab.evaluation.manifest import policy_name
from assembly_lab.evaluation.scoring import INVALID
from assembly_lab.interrupts import interruptible
from assembly_lab.record.episodes import Episode, collect
from assembly_lab.record.saving import Saver
from assembly_lab.results.folder import FORMAT_VERSION, write_json
from assembly_lab.runtime.policies import build_policy
from assembly_lab.runtime.protocol import Protocol
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.setup import Setup, prepare
from assembly_lab.runtime.simulator import launch
from assembly_lab.runtime.simulator_log import SimulatorLog

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

ABOUT = "recording.json"
FORMATS = ("lerobot", "hdf5")
TRIES_EACH, LEAST_TRIES = 10, 64
"""A recording gives up after so many tries for each episode kept, plus the least, plus one in each env."""
SPARE_TRIES = 4
"""In a round that makes up for failures, so that one more failure does not call for another round."""


@dataclass(frozen=True)
class Recording:
    """What was recorded."""

    folder: Path
    task: str
    episodes: int
    tried: int
    """With the failures that were left out."""


@interruptible()
def record(
    task: str | None = None,
    policy: Policy | str | None = None,
    *,
    checkpoint: str | Path | None = None,
    episodes: int,
    output: str | Path,
    format: Literal["lerobot", "hdf5"] = "lerobot",
    keep_failures: bool = False,
    instruction: str | None = None,
    protocol: str | Path | Protocol | None = None,
    seed: int = 0,
    num_envs: int | None = None,
    device: str | None = None,
    overrides: Sequence[str] = (),
    progress: Callable[[int, int], None] = lambda kept, tried: None,
    verbose: bool = False,
) -> Recording:
    """Write a policy's episodes as a dataset. If it is interrupted, those that had ended make a whole dataset.

    The arguments that are not listed here are those of :func:`assembly_lab.evaluation.evaluate`.

    Args:
        episodes: How many to keep.
        output: A new or empty folder.
        format: LeRobot v3.0, or Isaac Lab's HDF5.
        keep_failures: Keep every episode, and not only the successes.
        instruction: The task in words, for LeRobot's language-conditioned policies; by default the task's own.
        protocol: Whose ranges, noise and delay to use; by default the task's own.
        seed: Chooses the starts. No evaluation has them, whatever its seed.
        progress: Is given the counts of episodes kept and tried, after each step.

    Raises:
        InputError: The input is bad, or the policy succeeds too seldom.
    """
    folder = Path(output).expanduser()
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. {suggestion(format, FORMATS)}")
    require_new_folder(folder)
    chosen = {"episodes": episodes, "seed": seed, "num_envs": num_envs, "device": device, "overrides": overrides}
    asked = prepare(Request(task, policy, checkpoint=checkpoint, protocol=protocol, **chosen))  # type: ignore[arg-type]
    if asked.protocol.sweep:
        raise InputError("A sweep cannot be recorded. Give --protocol one that has none.")
    with tempfile.TemporaryDirectory() as scratch:
        log = SimulatorLog(Path(scratch, "simulator.log"), echo=verbose)
        with (
            log.capture(),
            launch(_unseen(asked, 0, episodes)) as env,
            _saving(folder, asked, _writer(format, folder, env, asked, instruction)) as saver,
        ):
            for wanted, kept, tried in _keep_trying(env, asked, keep_failures):
                log.check()
                saver.add(wanted)
                progress(kept, tried)
    return Recording(folder, asked.task, kept, tried)


def _keep_trying(env: ManagerBasedRLEnv, asked: Setup, keep_failures: bool) -> Iterator[tuple[list[Episode], int, int]]:
    """After each step: the episodes to keep, and how many have been kept and tried.

    The first round has just as many episodes as were asked for, so that it does not favour those that end early.
    """
    episodes, kept, tried = asked.protocol.episodes, 0, 0
    while True:
        needed = math.ceil((episodes - kept) * (tried + 1) / (kept + 1))
        setup = _unseen(asked, tried, min(needed + SPARE_TRIES, episodes))
        rollout = Rollout(env, setup, range(setup.protocol.episodes))
        for ended in collect(setup, rollout, build_policy(setup, rollout)):
            wanted = [each for each in ended if _is_wanted(each, keep_failures)][: episodes - kept]
            kept, tried = kept + len(wanted), tried + len(ended)
            yield wanted, kept, tried
            if kept == episodes:
                return
            if tried >= LEAST_TRIES + env.num_envs + TRIES_EACH * kept:
                raise InputError(
                    f"Only {kept} of {tried} episodes could be kept, so the recording has stopped. "
                    "Use a policy that succeeds more often, or --keep_failures."
                )


def _unseen(setup: Setup, tried: int, count: int) -> Setup:
    """Episodes that no evaluation and no earlier round has: a protocol's own seed cannot be negative."""
    seed = -1 - setup.protocol.seed - 2**63 * tried
    return dataclasses.replace(setup, protocol=setup.protocol.model_copy(update={"seed": seed, "episodes": count}))


def _is_wanted(episode: Episode, keep_failures: bool) -> bool:
    """One that met a value which is not a number would spoil whatever learned from it."""
    return bool(episode.row["success"]) or (keep_failures and episode.row["outcome"] != INVALID)


def _writer(
    format: str, folder: Path, env: ManagerBasedRLEnv, setup: Setup, instruction: str | None
) -> Callable[[Sequence[Episode]], None]:
    if format == "hdf5":
        from assembly_lab.record.hdf5 import Hdf5Writer

        return Hdf5Writer(folder, setup.task).write
    from assembly_lab.record.lerobot import Description, LeRobotWriter

    groups = section(setup.agent, "obs_groups")
    sensed = next((groups[role] for role in ("student", "actor", "policy") if role in groups), ["policy"])
    words = instruction or setup.offer.instruction or setup.task
    assert isinstance(sensed, Sequence)
    return LeRobotWriter(folder, Description(words, 1 / env.step_dt, sensed, setup.offer.action_names)).write


@contextlib.contextmanager
def _saving(folder: Path, setup: Setup, write: Callable[[Sequence[Episode]], None]) -> Iterator[Saver]:
    """Claim the folder. If no episode comes of the recording, it is left empty, so that the command can be repeated."""
    require_new_folder(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ABOUT).touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Give --output another folder.") from error
    about = {
        "format_version": FORMAT_VERSION,
        "assembly_lab": metadata.version("assembly-lab"),
        "task": setup.task,
        "policy": policy_name(setup),
        "checkpoint_sha256": setup.checkpoint and setup.checkpoint.sha256,
        "overrides": list(setup.request.overrides),
        "protocol": setup.protocol.model_dump(mode="json"),
        "notes": setup.notes,
    }
    write_json(folder / ABOUT, about)
    saver = Saver(folder, write)
    try:
        yield saver
    finally:
        saver.close()
        if not saver.saved:
            (folder / ABOUT).unlink()
