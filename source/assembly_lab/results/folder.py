"""Reading and writing a finished result folder."""

from __future__ import annotations

import contextlib
import csv
import functools
import json
import math
import os
import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import pydantic

from assembly_lab.config.fields import brief, bullets
from assembly_lab.config.migrations import migrated
from assembly_lab.errors import PROGRAM, InputError, quoted
from assembly_lab.results.schema import Manifest, Summary
from assembly_lab.results.tables import read_table, table_bytes

FORMAT_VERSION = 1
SUMMARY, EPISODES, MANIFEST, PARTIAL = "summary.json", "episodes.csv", "manifest.json", "partial"
SWEEP, CONDITION, SWEPT_VALUE = "sweep.csv", "sweep_condition", "sweep_value"
COMPLETION, LOGGED_SUCCESS = "completion_time_s", "logged_success"
"""Columns of a result whose success ends no episode."""
JOINTS_AT_LIMIT = "joints_at_limit"
INVALID_MARK = "invalid.txt"
"""In ``partial/``: why its episodes must never become a result."""
RESTORE = "Restore the file that assembly-lab wrote."

type Row = dict[str, Any]
"""One episode: a column's name to its value, which is ``None`` where none exists. The task decides the columns."""

COLUMNS: dict[str, type] = {
    "episode": int,
    "start_id": str,
    "success": int,
    "terminated": int,
    "truncated": int,
    "outcome": str,
    "stage": str,
    "duration_s": float,
    "steps": int,
    "peak_force_n": float,
    "touched_joint_limit": int,
    "return": float,
}
"""The columns that every result has. Further ones are numbers, but for two."""

_TYPES = COLUMNS | {CONDITION: str, JOINTS_AT_LIMIT: str}
_TEXTS = [name for name, kind in _TYPES.items() if kind is str]
_NEVER_EMPTY = {*COLUMNS, CONDITION, SWEPT_VALUE} - {"stage", "peak_force_n", "touched_joint_limit", "return"}
_FLAGS = ("success", "terminated", "truncated", "touched_joint_limit")


@dataclass(frozen=True)
class Result:
    """A finished evaluation."""

    folder: Path
    summary: Summary
    episodes: list[Row]
    """In order: row ``i`` is episode ``i``."""
    manifest: Manifest
    swept: list[Row] = field(default_factory=list)
    """The episodes of the protocol's sweep. Their numbers go on from those of :attr:`episodes`."""

    def row(self, episode: int) -> Row:
        """One episode, standard or swept."""
        rows = self.episodes + self.swept
        if not 0 <= episode < len(rows):
            raise InputError(f"{self.folder} has no episode {episode}. Choose from 0 to {len(rows) - 1}.")
        return rows[episode]


def write_result(result: Result) -> None:
    """Write the tables and the JSON files. ``summary.json`` comes last, so it marks a folder as complete."""
    for name, rows in ((EPISODES, result.episodes), (SWEEP, result.swept)):
        if rows:
            write_whole(result.folder / name, table_bytes(rows))
    write_json(result.folder / MANIFEST, result.manifest)
    write_json(result.folder / SUMMARY, result.summary)


def load_result(folder: str | Path) -> Result:
    """Read a result folder, refusing one that is unfinished or damaged, or whose files disagree."""
    folder = Path(folder)
    if not (folder / SUMMARY).is_file():
        raise InputError(
            how_to_finish(folder)
            or f"{folder} is not a result folder: it has no {SUMMARY}. `assembly-lab evaluate` writes one."
        )
    manifest = read_manifest(folder / MANIFEST)
    if missing := [key for key in ("measures", "endings", "reward_terms") if key not in manifest]:
        raise InputError(f"{folder / MANIFEST} lacks {', '.join(missing)}. {RESTORE}")
    remedy = f"Restore it, or repeat the run with: {PROGRAM} evaluate --protocol {quoted(folder / MANIFEST)}"
    summary = checked(Summary, read_json(folder / SUMMARY, remedy), folder / SUMMARY, remedy)
    rows = _read_episodes(folder / EPISODES, manifest, remedy)
    whole = [row["episode"] for row in rows] == list(range(len(rows))) and len(rows) == summary["episodes"]
    if not rows or not whole or sum(row["success"] for row in rows) != summary["successes"]:
        raise InputError(f"{folder / EPISODES} does not hold the episodes that {SUMMARY} counts. {remedy}")
    if problem := _contradiction(summary):
        raise InputError(f"{folder / SUMMARY} is damaged: {problem}. {remedy}")
    points = [name for name, condition in (summary.get("sweep") or {}).items() for _ in condition["points"]]
    swept = _read_episodes(folder / SWEEP, manifest, remedy) if points else []
    whole = [row["episode"] for row in swept] == list(range(len(rows), (1 + len(points)) * len(rows)))
    if not whole or Counter(row.get(CONDITION) for row in swept if SWEPT_VALUE in row) != Counter(points * len(rows)):
        raise InputError(f"{folder / SWEEP} does not hold the episodes that {SUMMARY} counts. {remedy}")
    return Result(folder, summary, rows, manifest, swept)


def how_to_finish(folder: Path) -> str | None:
    """For a folder that holds an unfinished evaluation: that it does, and what can be done about it."""
    if (mark := folder / PARTIAL / INVALID_MARK).exists():
        reason = mark.read_text(encoding="utf-8", errors="replace") or "Evaluate into a new folder."
        return f"{folder} is unfinished, and cannot be resumed. {reason}"
    if (folder / PARTIAL / MANIFEST).is_file():
        return f"{folder} is unfinished. Finish it with: {PROGRAM} evaluate --resume {quoted(folder)}"
    return None


def read_manifest(path: Path, remedy: str = RESTORE) -> Manifest:
    """Read the manifest of a finished or an unfinished evaluation."""
    manifest = checked(Manifest, read_json(path, remedy), path, remedy)
    for key in ("episodes", "num_envs", "processes", "episode_limit_s", "physics_rate_hz", "control_rate_hz"):
        if (value := manifest[key]) <= 0:
            raise InputError(f"{path} has {value} for {key}, which must be above 0. {remedy}")
    layout = manifest.get("traces")
    if layout and (len(layout["view_direction"]) != 3 or set(layout["sensed_bodies"]) - set(layout["bodies"])):
        raise InputError(f"{path} has a view_direction or sensed_bodies that cannot be. {remedy}")
    return manifest


def checked[T](schema: type[T], data: object, path: Path, remedy: str = RESTORE) -> T:
    """``data`` itself, if it has the fields and types of a ``TypedDict``. It may have more fields."""
    try:
        _validator(cast(type, schema)).validate_python(data, strict=True)
    except pydantic.ValidationError as error:
        problems = (
            f"it lacks {where}" if each["type"] == "missing" else f"{where} is {brief(each['input'])}: {each['msg']}"
            for each in error.errors()
            for where in [".".join(map(str, each["loc"]))]
        )
        raise InputError(f"{path} is damaged:\n{bullets(problems, 5)}\n{remedy}") from error
    return cast(T, data)


@functools.cache
def _validator(schema: type) -> pydantic.TypeAdapter[object]:
    return pydantic.TypeAdapter(schema)


def read_json(path: Path, remedy: str = RESTORE) -> dict[str, object]:
    """Read one of our JSON files, in the format that this release knows."""
    try:
        data = migrated(json.loads(path.read_bytes(), parse_float=_finite, parse_constant=_finite))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {_reason(error)}. {remedy}") from error
    version = data.get("format_version") if isinstance(data, dict) else None
    if type(version) is not int:
        raise InputError(f"{path} has no format_version, so it is damaged or is not one of ours. {remedy}")
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {version}, and this release reads {FORMAT_VERSION}. "
            "Use the release of assembly-lab that wrote it."
        )
    return data


def write_json(path: Path, data: Mapping[str, object]) -> None:
    """Write strict JSON, whole or not at all."""
    write_whole(path, json.dumps(data, indent=2, allow_nan=False).encode() + b"\n")


def write_whole(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Write a file whole or not at all. One that is not ``durable`` outlives the process, but not a power cut."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def check_row(row: object, manifest: Manifest | None = None) -> Row:
    """``row`` itself, if it is an episode, and has the columns and stages that ``manifest`` calls for.

    Raises:
        ValueError: With what is wrong, as the rest of a sentence.
    """
    if not isinstance(row, dict):
        raise ValueError("is not an episode")
    variables = [*manifest["starts"], *manifest["randomisation"]] if manifest else []
    terms = [f"return_{term}" for term in manifest.get("reward_terms", [])] if manifest else []
    if missing := [name for name in (*COLUMNS, *variables, *terms) if name not in row]:
        raise ValueError(f"lacks {brief(', '.join(missing))}")
    for name, value in row.items():
        kind = _TYPES.get(name, float)
        if value is None:
            fits = name not in _NEVER_EMPTY and name not in variables
        elif kind is float:
            fits = type(value) in (int, float) and abs(value) < math.inf
        else:
            fits = type(value) is kind and (name not in _FLAGS or value in (0, 1))
        if name == "stage" and manifest:
            fits = value in manifest["stages"] if manifest["stages"] else value is None
        if not fits:
            raise ValueError(f"has {'nothing' if value is None else brief(repr(value))} for {name}")
    return row


def _contradiction(summary: Summary) -> str | None:
    """Values that each have their type, but cannot hold together."""
    interval = summary["success_interval"]
    if len(interval) != 2 or not 0 <= interval[0] <= summary["success_rate"] <= interval[1] <= 1:
        return "success_rate is outside success_interval"
    if summary["over_safe_force"] and summary["safe_force_n"] is None:
        return "it has over_safe_force without safe_force_n"
    spreads = [summary["completion_time_s"], summary["peak_force_n"], summary["return"], *summary["measures"].values()]
    if any(len({value is None for value in spread.values()}) > 1 for spread in spreads):
        return "a measure has only some of mean, median, p95 and max"
    return None


def _read_episodes(path: Path, manifest: Manifest, remedy: str) -> list[Row]:
    names = {*manifest["stages"], *manifest["endings"], *manifest["measures"], *manifest["starts"]}
    names |= {*manifest["randomisation"], *manifest.get("sweep", ())}
    rows = []
    try:
        for line, cells in read_table(path, _TEXTS, names).items():
            try:
                rows.append(check_row({name: _value(name, text) for name, text in cells.items()}, manifest))
            except ValueError as error:
                raise ValueError(f"line {line} {error}") from error
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"Cannot read {path}: {_reason(error)}. {remedy}") from error
    return sorted(rows, key=lambda row: row["episode"])


def _value(name: str, text: str) -> object:
    """A cell as its column's type. One that is not of that type stays text, which :func:`check_row` refuses."""
    kind = _TYPES.get(name, float)
    try:
        return (_finite if kind is float else kind)(text) if text else None
    except ValueError:
        return text


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{brief(text)} is not a finite number")
    return value


def _reason(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
