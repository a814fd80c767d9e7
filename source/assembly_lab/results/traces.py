"""``traces.npz``: what happened on each step of some episodes, and the rule that chooses them."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from assembly_lab.errors import InputError
from assembly_lab.results.folder import CONDITION, SWEPT_VALUE, Result, Row, write_whole

TRACES = "traces.npz"
LAYOUT = "layout.json"
"""In ``partial/``: what becomes the manifest's ``traces``."""
MAX_BYTES = 32_000_000
"""Of all of a result's traces, before compression."""
MAX_SAMPLE = 256
MAX_FRAMES = 1000
PER_GROUP = 4
STEP, FORCE, STAGE, VALUE, REWARDS = range(5)
"""The first columns of a trace. The rewards are followed by the parts of the criterion, then by the poses."""
ARCHIVE_ERRORS = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Trace:
    """One episode. The first dimension is the frame: a control step, or several in a very long episode."""

    time_s: np.ndarray
    """At the frame's end."""
    force_n: np.ndarray | None
    """The peak within the frame."""
    stage: np.ndarray | None
    value: np.ndarray | None
    """The critic's prediction at the frame's start."""
    rewards: dict[str, np.ndarray]
    """What each term paid within the frame."""
    criterion: dict[str, np.ndarray]
    poses: np.ndarray
    """Each body's position (m, env frame) and quaternion (x, y, z, w); shape (frames, bodies, 7)."""

    @property
    def spans_s(self) -> np.ndarray:
        """The length of each frame."""
        return np.diff(self.time_s, prepend=0.0)


def unpack(frames: np.ndarray, manifest: dict[str, Any]) -> Trace:
    """Name the columns of a stored trace."""
    terms, layout = manifest["reward_terms"], manifest["traces"]
    rewards, criterion, poses = np.split(frames[:, REWARDS:], np.cumsum([len(terms), len(layout["criterion"])]), axis=1)
    return Trace(
        time_s=frames[:, STEP].astype(float) / manifest["control_rate_hz"],
        force_n=frames[:, FORCE] if manifest["force_sensor"] else None,
        stage=frames[:, STAGE].astype(int) if manifest["stages"] else None,
        value=frames[:, VALUE] if layout["critic"] else None,
        rewards=dict(zip(terms, rewards.T, strict=True)),
        criterion=dict(zip(layout["criterion"], criterion.T > 0, strict=True)),
        poses=poses.reshape(len(frames), len(layout["bodies"]), 7),
    )


def load_traces(result: Result) -> dict[int, Trace]:
    """The kept episodes by index. There are none if the file was deleted."""
    path = result.folder / TRACES
    if not path.exists() or "traces" not in result.manifest:
        return {}
    try:
        with np.load(path) as archive:
            return {int(name): unpack(archive[name], result.manifest) for name in archive.files}
    except ARCHIVE_ERRORS as error:
        raise InputError(f"Cannot read {path}: {error}. Restore it, or delete it to go on without traces.") from error


class Keeper:
    """Chooses, from episodes that end one by one, those to keep. Their number does not grow with the episodes'.

    It keeps the first episodes, which are a fair sample; a few of each stage and ending, so that a rare failure is
    not missed; and the holders of two records, the highest force and the best-paid failure.
    """

    def __init__(self, sample: int) -> None:
        self._sample = sample
        self._seen: Counter[tuple[Any, ...]] = Counter()
        self._examples: list[int] = []
        self._records: dict[str, tuple[float, int]] = {}
        self._first: list[int] = []
        self._swept: list[int] = []

    def consider(self, row: Row) -> None:
        """Count an episode in."""
        index, group = row["episode"], (row["outcome"], row["stage"], row.get(CONDITION), row.get(SWEPT_VALUE))
        if index < self._sample:
            self._first.append(index)
        self._seen[group] += 1
        swept = CONDITION in row
        if self._seen[group] <= (1 if swept else PER_GROUP):
            (self._swept if swept else self._examples).append(index)
        for name in () if swept else ("peak_force_n",) if row["success"] else ("peak_force_n", "return"):
            if row[name] is not None and (row[name], -index) > self._records.get(name, (-np.inf, 0)):
                self._records[name] = (row[name], -index)

    @property
    def kept(self) -> dict[int, None]:
        """The episodes to keep, as an ordered set with the most wanted first."""
        holders = [-index for _, index in self._records.values()]
        return dict.fromkeys([*holders, *self._examples, *self._first, *self._swept])


def draft_path(partial: Path, episode: int) -> Path:
    """Where an episode's trace waits until the evaluation is finished."""
    return partial / f"trace-{episode}.npy"


def drafts_in(partial: Path) -> dict[int, Path]:
    """The traces that any process or attempt has left, by episode."""
    return {int(draft.stem.removeprefix("trace-")): draft for draft in partial.glob("trace-*.npy")}


def merge_drafts(partial: Path, rows: Sequence[Row], sample: int, path: Path) -> None:
    """Write the most wanted of the drafts, up to :data:`MAX_BYTES`."""
    drafts, keeper = drafts_in(partial), Keeper(sample)
    for row in rows:
        if row["episode"] in drafts:
            keeper.consider(row)
    chosen, room = {}, MAX_BYTES
    for index in keeper.kept:
        if (room := room - drafts[index].stat().st_size) < 0:
            break
        chosen[str(index)] = np.load(drafts[index])
    write_archive(path, chosen)


def write_archive(path: Path, arrays: dict[str, Any]) -> None:
    """Write compressed arrays, whole or not at all."""
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    write_whole(path, content.getvalue())


def spans(indices: Iterable[int], limit: int = 12) -> str:
    """Episode numbers for a message, such as ``0-255, 310, 877``."""
    ordered = np.array(sorted(indices), dtype=int)
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1) if len(ordered) else []
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(texts[:limit] + ["..."] * (len(texts) > limit)) or "none"
