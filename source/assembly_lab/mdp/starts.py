"""Starts and randomisation as named variables, so that an evaluator can choose them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar

import torch
from isaaclab.managers import EventTermCfg, ManagerTermBase

from assembly_lab import streams
from assembly_lab.errors import InputError
from assembly_lab.quantities import simulated_error

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

type Ranges = dict[str, tuple[float, float]]

_ANY_VALUE = (-1e9, 1e9)


class StartTerm(ManagerTermBase):
    """A reset event that builds the whole start of an episode from named variables, and from nothing else.

    The event's ``starts`` (poses) and ``randomisation`` (friction, mass, sensing error) parameters map each
    variable's name, with its unit, to a uniform range. Subclasses implement :meth:`place`.
    """

    limits: ClassVar[Ranges] = {"mass_kg": (1e-6, 1e6), "friction": (0.0, 100.0)}
    """The values that a variable can take at all. A range or a sweep that leaves them is refused."""

    def __init__(self, cfg: EventTermCfg, env: ManagerBasedRLEnv) -> None:
        super().__init__(cfg, env)
        ranges: Ranges = {**cfg.params["starts"], **cfg.params["randomisation"]}
        self.check(ranges)
        self._starts_vary = any(low != high for low, high in cfg.params["starts"].values())
        self.names = tuple(ranges)
        self._low, self._high = torch.tensor(list(ranges.values()), dtype=torch.float32, device=self.device).T
        self._all_envs = torch.arange(self.num_envs, device=self.device)
        self.values = torch.zeros(self.num_envs, len(self.names), device=self.device)
        """The variables of each env's current episode, shape (num_envs, len(names))."""
        self.source: Callable[[torch.Tensor], torch.Tensor] = self.draw
        """Maps env ids to rows of :attr:`values`. An evaluator replaces it to assign the episodes."""
        self.keys = torch.zeros_like(self._all_envs)
        """For each env's current episode, the number from which its other random numbers follow."""
        self.key_source: Callable[[torch.Tensor], torch.Tensor] = self._own_keys
        """Maps env ids to :attr:`keys`. An evaluator replaces it along with :attr:`source`."""
        self.difficulty = torch.ones(self.num_envs, device=self.device)
        """From 0 (next to the goal) to 1 (the start that the variables describe). Only a curriculum lowers it."""

    @classmethod
    def check(cls, values: Mapping[str, Iterable[float]]) -> None:
        """Refuse a variable's range, or list of values, that lies outside :attr:`limits`."""
        for name, wanted in values.items():
            low, high = cls.limits.get(name, _ANY_VALUE)
            for value in (value for value in wanted if not low <= value <= high):
                raise InputError(f"{name} cannot be {value:g}. Keep it from {low:g} to {high:g}.")

    def keys_of(self, values: torch.Tensor, numbers: torch.Tensor) -> torch.Tensor:
        """The keys of some rows of :attr:`values`: a digest of their start poses, or ``numbers`` if none varies."""
        if not self._starts_vary:
            return numbers
        bits = values[:, : len(self.cfg.params["starts"])].contiguous().view(torch.int32).long()
        return (bits * torch.arange(1, 2 * bits.shape[1], 2, device=self.device)).sum(dim=1)

    def _own_keys(self, env_ids: torch.Tensor) -> torch.Tensor:
        numbers = env_ids if self._starts_vary else torch.randint_like(env_ids, 2**62)
        return self.keys_of(self.values[env_ids], numbers)

    def draw(self, env_ids: torch.Tensor) -> torch.Tensor:
        """Sample the variables from torch's global generator, which is the stream that training uses."""
        return torch.lerp(self._low, self._high, torch.rand(len(env_ids), len(self.names), device=self.device))

    def value(self, name: str) -> torch.Tensor:
        """One variable of every env's current episode, shape (num_envs,)."""
        return self.values[:, self.names.index(name)]

    def follow(self, name: str, env_ids: torch.Tensor | slice, width: int) -> torch.Tensor:
        """Further uniform numbers from -1 to 1, shape (len(env_ids), width), that are a function of the episode.

        An evaluator that assigns the starts thereby assigns these too, and needs no variables for them.
        """
        return 2 * streams.uniform(0, name, self.keys[env_ids], width=width).float() - 1

    def __call__(
        self, env: ManagerBasedRLEnv, env_ids: torch.Tensor | slice, starts: Ranges, randomisation: Ranges
    ) -> None:
        ids = self._all_envs[env_ids]
        self.values[ids] = self.source(ids)
        self.keys[ids] = self.key_source(ids)
        self.place(ids, dict(zip(self.names, self.values[ids].T, strict=True)))

    @abstractmethod
    def place(self, env_ids: torch.Tensor, values: dict[str, torch.Tensor]) -> None:
        """Write the start that ``values``, each of shape (len(env_ids),), describe to the simulator."""


def start_term(env: ManagerBasedRLEnv) -> StartTerm:
    """The task's ``start`` event."""
    return env.event_manager.get_term_cfg("start").func


def pose_error(env: ManagerBasedRLEnv) -> torch.Tensor:
    """The error (m) in the observed position of the part, fixed for an episode; shape (num_envs, 3)."""
    start = start_term(env)
    return simulated_error(torch.stack([start.value(f"pose_error_{axis}_m") for axis in "xyz"], dim=1))


def yaw_pose(position: torch.Tensor, yaw: torch.Tensor) -> torch.Tensor:
    """The pose, shape (n, 7), of something upright at ``position`` (n, 3) and turned by ``yaw`` (n,)."""
    zero = torch.zeros_like(yaw)
    return torch.cat([position, torch.stack([zero, zero, (yaw / 2).sin(), (yaw / 2).cos()], dim=1)], dim=1)


def put(env: ManagerBasedRLEnv, name: str, env_ids: torch.Tensor, pose: torch.Tensor, movable: bool = False) -> None:
    """Write an asset's pose (env frame) to the simulator, and stop it if it can move."""
    origins = torch.nn.functional.pad(env.scene.env_origins[env_ids], (0, 4))
    env.scene[name].write_root_pose_to_sim_index(root_pose=pose + origins, env_ids=env_ids)
    if movable:
        env.scene[name].write_root_velocity_to_sim_index(root_velocity=pose.new_zeros(len(pose), 6), env_ids=env_ids)
