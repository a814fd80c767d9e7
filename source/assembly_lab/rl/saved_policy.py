"""What every kind of policy file offers, and the parts that their readers share."""

from __future__ import annotations

import abc
import hashlib
import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import torch

from assembly_lab.config.runs import Run
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from gymnasium.spaces import Box
    from rsl_rl.models import MLPModel
    from tensordict import TensorDict

type Weights = Mapping[str, torch.Tensor]
type Noise = Callable[[torch.Tensor], torch.Tensor]
"""Gives standard normal numbers in the shape of its argument."""

BUILD_IT_YOURSELF = "Export it to ONNX, or build it yourself and pass it to assembly_lab.evaluation.evaluate."


class Actor(Protocol):
    """A frozen policy, with the normalising and clipping that it was trained with."""

    def __call__(self, observations: TensorDict, noise: Noise | None = None) -> torch.Tensor:
        """The mean actions; with ``noise``, a sample of them."""

    def reset(self, dones: torch.Tensor) -> None:
        """Clear the memory of the episodes that ended."""


class SavedPolicy(abc.ABC):
    """A policy file, read once as data and checked before any simulator starts.

    Args:
        run: The run that holds the file.
        agent: The agent's settings: the run's saved ones, with the user's overrides.
    """

    def __init__(self, run: Run, agent: Mapping[str, object]) -> None:
        self.path, self.agent = run.checkpoint, agent
        self.sha256 = ""
        self.other_files: dict[str, str] = {}
        """The name of each further file that the actions depend on, to its SHA-256."""
        self.unfinished: str | None = None
        """A sentence if these are not the weights that the run's training was meant to end with."""
        self.step: int | None = None
        """When in training it was saved, in the unit of its library's log."""
        self.gaussian = False
        """Whether its actions can be sampled."""
        self.groups: list[str] | None = ["policy"]
        """The observation groups that it reads, if that is known without an env."""
        self.scalar_first = run.before_isaac_lab_3
        """Whether it was trained on quaternions as (w, x, y, z)."""

    @abc.abstractmethod
    def policy(self, observations: TensorDict, actions: Box, device: str) -> Actor:
        """The policy, for an env with these observations and this action space."""

    def critic(self, observations: TensorDict, device: str) -> MLPModel | None:
        """The value network, if the report can use it."""
        return None

    def misfit(self, problem: object) -> InputError:
        """The error for a network that cannot take the task's observations, or give its actions."""
        return InputError(
            f"{self.path} does not fit its saved settings on this task. Check --task and the overrides.\n{problem}"
        )

    def tried[A: Actor](self, actor: A, observations: TensorDict, actions: Box) -> A:
        """The actor, once it has given actions of the right shape."""
        try:
            shape = tuple(actor(observations).shape[1:])
        except (RuntimeError, LookupError, TypeError, AttributeError) as error:
            raise self.misfit(f"{type(error).__name__}: {error}") from error
        if shape != actions.shape:
            raise self.misfit(f"It gives actions of shape {shape}, and the task takes {actions.shape}.")
        return actor

    def _note_progress(self, planned: object, unit: str, is_last: bool) -> None:
        if self.step is not None and isinstance(planned, int | float) and self.step < planned:
            where = f"{unit} {self.step:,} of {planned:,.0f}"
            self.unfinished = (
                f"Training is unfinished: the run's last checkpoint is from {where}."
                if is_last
                else f"This checkpoint is not the run's last: training was unfinished, at {where}."
            )


def read_file(path: Path) -> tuple[bytes, str]:
    """A file's content, and its SHA-256."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is only a Git LFS pointer. Fetch the file itself with `git lfs pull`.")
    return content, hashlib.sha256(content).hexdigest()


def load_tensors(content: bytes, path: Path) -> dict[str, object]:
    """What ``torch.save`` wrote, if that is only tensors and plain values. The tensors are on the CPU."""
    try:
        saved = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except Exception as error:  # torch raises a different error for each way in which a file can be wrong.
        raise InputError(
            f"{path} is truncated, is not a checkpoint, or holds more than tensors "
            f"({type(error).__name__}). Copy it again, or choose another checkpoint."
        ) from error
    return saved if isinstance(saved, dict) else {}


def tensors(saved: object) -> dict[str, torch.Tensor]:
    """The tensors of a state dict; none for anything else."""
    items = saved.items() if isinstance(saved, Mapping) else ()
    return {key: value for key, value in items if isinstance(key, str) and isinstance(value, torch.Tensor)}


def refuse_nan(weights: Weights, path: Path) -> None:
    if any(value.isnan().any() for value in weights.values()):
        raise InputError(f"{path} has NaN weights: training diverged. Choose an earlier checkpoint.")


def bounds(space: Box, device: str) -> tuple[torch.Tensor, torch.Tensor]:
    """The lowest and the highest value of each action."""
    low, high = (torch.tensor(end, dtype=torch.float32, device=device) for end in (space.low, space.high))
    return low, high
