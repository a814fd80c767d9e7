"""Isaac Lab's HDF5 datasets, written by its own file handler."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path

import torch

from assembly_lab.record.episodes import Arrays, Episode

FILE = "dataset.hdf5"


class Hdf5Writer:
    """The file is open only while episodes are added, so that a kill at any other time leaves it whole."""

    def __init__(self, folder: Path, task: str) -> None:
        self._path, self._task = folder / FILE, task

    def write(self, episodes: Sequence[Episode]) -> None:
        from isaaclab.utils.datasets import EpisodeData, HDF5DatasetFileHandler

        with contextlib.closing(HDF5DatasetFileHandler()) as file:
            if self._path.exists():
                file.open(str(self._path), "r+")
            else:
                file.create(str(self._path), env_name=self._task)
            for episode in episodes:
                joints = {} if episode.joint_positions is None else {"joint_positions": episode.joint_positions}
                steps = {name: episode.flag(name) for name in ("terminated", "truncated")} | {
                    "actions": episode.actions,
                    "rewards": sum(episode.rewards.values(), 0 * episode.actions[:, 0]),
                    "dones": episode.flag("terminated") | episode.flag("truncated"),
                }
                demo = EpisodeData()
                demo.success = bool(episode.row["success"])
                demo.data = _tensors(steps) | {
                    "initial_state": episode.initial_state.to_dict(),
                    "obs": _tensors(joints | episode.observations | episode.images),
                    "reward_terms": _tensors(episode.rewards),
                }
                file.write_episode(demo)


def _tensors(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
