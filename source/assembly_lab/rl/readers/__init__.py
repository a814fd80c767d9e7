"""Reading any library's policy file as data. Neither skrl nor Stable-Baselines3 needs to be installed."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from assembly_lab.config.runs import ONNX, Run
from assembly_lab.rl.checkpoint import Checkpoint
from assembly_lab.rl.readers.onnx_file import OnnxFile
from assembly_lab.rl.readers.sb3_file import Sb3File
from assembly_lab.rl.readers.skrl_file import SkrlFile
from assembly_lab.rl.saved_policy import SavedPolicy

_READERS: dict[str, Callable[[Run, Mapping[str, object]], SavedPolicy]] = {
    "rsl_rl": Checkpoint,
    "skrl": SkrlFile,
    "sb3": Sb3File,
    ONNX: OnnxFile,
}


def read_policy(run: Run, agent: Mapping[str, object]) -> SavedPolicy:
    """Read a run's checkpoint, given the agent's settings."""
    return _READERS[run.library](run, agent)
