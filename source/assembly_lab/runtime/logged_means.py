"""Recovering each env's value from a mean that a task logs.

Isaac Lab's tasks log success as one mean over the envs that are being reset, from a tensor that each keeps under a name
of its own. Resetting the envs one by one would reveal each value, but would change the task's random draws and be slow.
So the task is left to run as it does, while torch reports which tensor each mean was taken of.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import torch
from torch.overrides import TorchFunctionMode

_REDUCTIONS = frozenset({"mean", "sum", "count_nonzero"})
_CONVERSIONS = frozenset({"float", "double", "to", "cpu", "detach", "clone", "item", "__float__"})
_SCALINGS = frozenset({"div", "__truediv__", "true_divide"})
_FOLLOWED = _REDUCTIONS | _CONVERSIONS | _SCALINGS | {"__getitem__", "__setitem__"}


class Source(NamedTuple):
    """What a logged mean was taken of."""

    values: torch.Tensor
    """One for each env that was reset, or for every env."""
    flags: torch.Tensor | None
    """The task's own tensor, of every env, from which they were picked; ``None`` if it is filled only for the log."""


class _Operation(NamedTuple):
    name: str
    result: object
    """Held, so that its id is not given to another object."""
    argument: torch.Tensor
    snapshot: torch.Tensor | None
    after_write: bool
    """Whether items of the argument had been assigned."""


class LoggedMeans(TorchFunctionMode):
    """While it is entered, remembers where each mean came from. It changes no result."""

    def __init__(self, num_envs: int) -> None:
        super().__init__()
        self._num_envs = num_envs
        self._operations: dict[int, _Operation] = {}
        self._written: dict[int, torch.Tensor] = {}

    def __torch_function__(
        self,
        func: Callable[..., object],
        types: Collection[type],
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, object] | None = None,
    ) -> object:
        result = func(*args, **kwargs) if kwargs else func(*args)
        name = getattr(func, "__name__", "")
        if name in _FOLLOWED and args and isinstance(argument := args[0], torch.Tensor):
            if name == "__setitem__":
                self._written[id(argument)] = argument
            elif result is not argument and argument.numel() <= self._num_envs:
                # The task clears its tensor as soon as it has logged it.
                snapshot = argument.flatten().clone() if name in _REDUCTIONS else None
                self._operations[id(result)] = _Operation(
                    name, result, argument, snapshot, id(argument) in self._written
                )
        return result

    def source(self, logged: object) -> Source | None:
        """``None`` unless ``logged`` was computed while this was entered, as the mean of a tensor."""
        made = self._operations.get(id(logged))
        while made and made.name in _CONVERSIONS | _SCALINGS:
            made = self._operations.get(id(made.argument))
        if not made or made.snapshot is None:
            return None
        values = made.snapshot.float()
        if not torch.isclose(values.mean().cpu(), torch.as_tensor(logged).float().cpu(), atol=1e-4, equal_nan=True):
            return None
        while (earlier := self._operations.get(id(made.argument))) and earlier.name in _CONVERSIONS | {"__getitem__"}:
            made = earlier
        return Source(
            values, made.argument if made.argument.shape == (self._num_envs,) and not made.after_write else None
        )
