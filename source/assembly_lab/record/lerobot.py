"""LeRobot's dataset format, v3.0. LeRobot itself cannot be installed beside Isaac Lab."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet
from PIL import Image

from assembly_lab.record.episodes import Arrays, Episode
from assembly_lab.record.statistics import Statistics
from assembly_lab.results.folder import write_json, write_whole

FILES_A_CHUNK = 1000
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
_PIXEL_STRIDE = 61
"""An image's statistics are of one pixel in this many. It is prime, so that they fall in every column."""


@dataclass(frozen=True)
class Description:
    """What the dataset says of the task."""

    instruction: str
    fps: float
    sensed_groups: Sequence[str]
    """The observation groups that the task's policy reads."""
    action_names: Sequence[str]


class LeRobotWriter:
    """Each call adds one file of frames, and leaves a whole dataset. Images are lossless, and inside those files."""

    def __init__(self, folder: Path, about: Description) -> None:
        self._folder, self._about = folder, about
        self._files = self._episodes = self._frames = 0
        self._statistics: dict[str, Statistics] = {}

    def write(self, episodes: Sequence[Episode]) -> None:
        each = [self._columns(episode, self._episodes + offset) for offset, episode in enumerate(episodes)]
        columns = {name: np.concatenate([arrays[name] for arrays in each]) for name in each[0]}
        ends = self._frames + np.cumsum([len(episode) for episode in episodes])
        columns["index"] = np.arange(self._frames, ends[-1])
        chunk, file = divmod(self._files, FILES_A_CHUNK)
        place = {"chunk_index": chunk, "file_index": file}
        listing = [
            {"episode_index": self._episodes + offset, "tasks": [self._about.instruction], "length": len(episode)}
            | {"dataset_from_index": end - len(episode), "dataset_to_index": end}
            | {f"{folder}/{key}": value for folder in ("data", "meta/episodes") for key, value in place.items()}
            for offset, (episode, end) in enumerate(zip(episodes, ends.tolist(), strict=True))
        ]
        frames = pa.table({name: _arrow(values) for name, values in columns.items()})
        self._files, self._episodes, self._frames = self._files + 1, self._episodes + len(episodes), int(ends[-1])
        statistics, info = {name: self._count(name, values) for name, values in columns.items()}, self._info(columns)
        tasks = pandas.DataFrame({"task_index": [0]}, index=pandas.Index([self._about.instruction], name="task"))

        self._save("meta/tasks.parquet", pa.Table.from_pandas(tasks))
        self._save(f"data/{_FILE.format(**place)}", frames)
        self._save(f"meta/episodes/{_FILE.format(**place)}", pa.Table.from_pylist(listing))
        write_json(self._folder / "meta/stats.json", statistics)
        write_json(self._folder / "meta/info.json", info)

    def _columns(self, episode: Episode, index: int) -> Arrays:
        """LeRobot feeds its policies whatever is named ``observation``, so what only a critic sees has another name."""
        groups, steps = episode.observations, np.arange(len(episode))
        sensed = [name for name in self._about.sensed_groups if name in groups]
        columns = {f"observation.images.{name}": images for name, images in episode.images.items()}
        if episode.joint_positions is not None:
            columns["observation.state"] = episode.joint_positions
        if sensed:
            name = "observation.state" if episode.images or not columns else "observation.environment_state"
            columns[name] = np.concatenate([groups[group] for group in sensed], axis=1)
        return columns | {
            **{f"privileged.{name}": values for name, values in groups.items() if name not in sensed},
            "action": episode.actions,
            "next.reward": sum(episode.rewards.values(), np.zeros(len(episode), np.float32)),
            **{f"next.reward_terms.{name}": values for name, values in episode.rewards.items()},
            **{f"next.{name}": episode.flag(name) for name in ("success", "terminated", "truncated")},
            "next.done": steps == steps[-1],
            "timestamp": (steps / self._about.fps).astype(np.float32),
            "frame_index": steps,
            "episode_index": np.full_like(steps, index),
            "task_index": np.zeros_like(steps),
        }

    def _count(self, name: str, values: np.ndarray) -> dict[str, object]:
        """Add a column to its statistics, and return those of the whole dataset. An image's are for each colour."""
        image = values.ndim == 4
        rows = values.reshape(-1, 3)[::_PIXEL_STRIDE] / 255 if image else values.reshape(len(values), -1)
        statistics = self._statistics.setdefault(name, Statistics(rows.shape[1]))
        statistics.add(rows.astype(np.float32))
        shape = (3, 1, 1) if image else (-1,)
        found = {key: numbers.reshape(shape).tolist() for key, numbers in statistics.values().items()}
        return found | {"count": [self._frames]}

    def _info(self, columns: Arrays) -> dict[str, object]:
        features: dict[str, dict[str, object]] = {
            name: {"dtype": "image", "shape": values.shape[1:], "names": ["height", "width", "channels"]}
            if values.ndim == 4
            else {"dtype": values.dtype.name, "shape": values.shape[1:] or (1,), "names": None}
            for name, values in columns.items()
        }
        if len(self._about.action_names) == columns["action"].shape[1]:
            features["action"]["names"] = self._about.action_names
        fps = round(self._about.fps, 6)
        return {
            "codebase_version": "v3.0",
            "robot_type": None,
            "fps": int(fps) if fps.is_integer() else fps,
            "total_episodes": self._episodes,
            "total_frames": self._frames,
            "total_tasks": 1,
            "chunks_size": FILES_A_CHUNK,
            "splits": {"train": f"0:{self._episodes}"},
            "data_path": f"data/{_FILE}",
            "video_path": None,
            "features": features,
        }

    def _save(self, name: str, table: pa.Table) -> None:
        path, content = self._folder / name, io.BytesIO()
        path.parent.mkdir(parents=True, exist_ok=True)
        pyarrow.parquet.write_table(table, content)
        write_whole(path, content.getvalue())


def _arrow(values: np.ndarray) -> pa.Array:
    """A column in the types of Hugging Face's ``datasets``, for which a vector of one number is a number."""
    if values.ndim == 4:
        kind = pa.struct({"bytes": pa.binary(), "path": pa.string()})
        return pa.array([{"bytes": _png(image), "path": None} for image in values], kind)
    flat = pa.array(values.ravel())
    return flat if len(flat) == len(values) else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])


def _png(image: np.ndarray) -> bytes:
    content = io.BytesIO()
    Image.fromarray(image).save(content, "PNG", compress_level=1)
    return content.getvalue()
