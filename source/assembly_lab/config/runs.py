"""Finding a checkpoint and the settings that were saved beside it."""

from __future__ import annotations

import codecs
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from assembly_lab.config.data import is_direct, read_saved_config
from assembly_lab.config.fields import section, value_at
from assembly_lab.errors import InputError, quoted

_SECTIONS = ("sim", "scene", "actions", "observations")
_ENV_KEYS = ("episode_length_s", "rewards", "terminations", "curriculum", "commands")
"""Isaac Lab writes these last, so a file that was cut short lacks them."""
_NUMBERED = {
    "rsl_rl": r"model_(\d+)\.pt",
    "skrl": r"agent_(\d+)\.pt",
    "sb3": r"model_(\d+)_steps\.zip",
}
"""What each library calls the checkpoints that it saves as it trains."""
_SUBFOLDERS = ("checkpoints", "exported", "nn")
ONNX = "onnx"


@dataclass(frozen=True)
class Run:
    """One checkpoint of a run of ``isaaclab train``."""

    checkpoint: Path
    task: str | None
    """The task that ``run.json`` names, if the folder has one."""
    agent_entry_point: str | None
    env: dict[str, Any]
    """Like :attr:`agent`, it is empty for a file that has no run folder."""
    agent: dict[str, Any]
    library: str = "rsl_rl"
    """What reads the checkpoint: ``rsl_rl``, ``skrl``, ``sb3`` or ``onnx``."""

    @property
    def folder(self) -> Path:
        return _run_folder(self.checkpoint)

    @property
    def before_isaac_lab_3(self) -> bool:
        """Whether it was trained when PhysX was the only engine, and a quaternion's scalar came first."""
        if not self.env:  # Only a file of rsl_rl 2 or 3 is read without its run, and Isaac Lab 3 has neither.
            return self.library == "rsl_rl"
        return "physx" in section(self.env, "sim") and "physics" not in section(self.env, "sim")


class _Metadata(pydantic.BaseModel):
    agent: str | None = None


class _About(pydantic.BaseModel):
    """``run.json``."""

    library: str
    task: str | None
    metadata: _Metadata = _Metadata()


def open_run(path: Path, *, alone: bool = False) -> Run:
    """Open a checkpoint file, or the last checkpoint of a run folder.

    Args:
        path: The file or the folder.
        alone: Whether a file may lack its run folder. An ONNX file always may.
    """
    if not path.exists():
        raise InputError(f"There is no checkpoint at {path}. Give a checkpoint file, a run folder or `pretrained`.")
    checkpoint = checkpoints_in(path)[-1] if path.is_dir() else path
    folder, by_suffix = _run_folder(checkpoint), {".onnx": ONNX, ".zip": "sb3"}.get(checkpoint.suffix.lower())
    if (by_suffix == ONNX or (alone and not by_suffix)) and not (folder / "params").exists():
        return Run(checkpoint, None, None, {}, {}, by_suffix or "rsl_rl")
    env, agent = saved_config(folder, "env"), saved_config(folder, "agent")
    # Isaac Lab has written run.json only since 3.0.
    about = _About(library="skrl" if "models" in agent else "rl_games" if "params" in agent else "rsl_rl", task=None)
    if (folder / "run.json").is_file():
        about = _read_about(folder / "run.json")
    library = by_suffix or about.library
    if library not in (*_NUMBERED, ONNX):
        raise InputError(
            f"{folder} was trained with {library}, and only checkpoints of rsl_rl, skrl and Stable-Baselines3 can be "
            "read. Export the policy to ONNX, or pass it to assembly_lab.evaluation.evaluate as a callable."
        )
    if damage := _damage(env):
        raise InputError(f"{folder / 'params/env.yaml'} is damaged: {damage}. Restore the file that training wrote.")
    return Run(checkpoint, about.task, about.metadata.agent, env, agent, library)


def checkpoints_in(folder: Path) -> list[Path]:
    """A run's checkpoints, from the first to the last."""
    if found := _checkpoints(folder):
        return found
    runs = sorted(inner for inner in folder.iterdir() if inner.is_dir() and _checkpoints(inner))
    hint = f"Did you mean {quoted(runs[-1])}?" if runs else "Give the folder of one training run."
    raise InputError(f"{folder} holds no model_<n>.pt checkpoint, and none of skrl, Stable-Baselines3 or ONNX. {hint}")


def checkpoint_number(path: Path) -> int | None:
    """The iteration or the step that a checkpoint's name gives."""
    matches = (re.fullmatch(pattern, path.name) for pattern in _NUMBERED.values())
    return next((int(match[1]) for match in matches if match), None)


def _checkpoints(folder: Path) -> list[Path]:
    paths = [*folder.glob("*"), *folder.glob("checkpoints/*")]
    numbered = sorted((number, path) for path in paths if (number := checkpoint_number(path)) is not None)
    sb3, onnx = ([folder / name] if (folder / name).is_file() else [] for name in ("model.zip", "policy.onnx"))
    return [*(path for _, path in numbered), *sb3] or onnx


def _run_folder(checkpoint: Path) -> Path:
    parent = checkpoint.parent
    is_subfolder = parent.resolve().name in _SUBFOLDERS and not (parent / "params").exists()
    above = parent.parent if parent.name in _SUBFOLDERS else parent.resolve().parent
    return above if is_subfolder and (above / "params").exists() else parent


def saved_config(folder: Path, name: str) -> dict[str, object]:
    """A run's saved ``env`` or ``agent`` settings."""
    path = folder / "params" / f"{name}.yaml"
    if not path.is_file():
        raise InputError(
            f"{path} is missing, so the settings that this checkpoint was trained with are unknown. "
            "Keep a checkpoint in its run folder, beside params/."
        )
    return read_saved_config(path)


def _read_about(path: Path) -> _About:
    remedy = "Restore it, or remove it and give the task with --task."
    try:
        return _About.model_validate_json(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {remedy}") from error
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"])
        raise InputError(f"Cannot read {path}: {where}{problem['msg']}. {remedy}") from error


def _damage(env: dict[str, object]) -> str | None:
    """What keeps saved settings from being those of a task, if anything."""
    sections, keys = (_SECTIONS[:2], _ENV_KEYS[:1]) if is_direct(env) else (_SECTIONS, _ENV_KEYS)
    missing = [key for key in sections if not isinstance(env.get(key), dict)]
    if missing := missing + [key for key in keys if key not in env]:
        return f"it lacks {', '.join(missing)}"
    for field, kind in (("sim.dt", int | float), ("decimation", int)):
        if not (isinstance(value := value_at(env, field), kind) and 0 < value < math.inf):
            return f"{field} is not a number above 0"
    return None
