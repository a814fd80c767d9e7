"""What each move of a small model pays, found by calling the task's own reward terms."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch

from assembly_lab.contract import SmallModel

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from isaaclab.managers import RewardTermCfg

WALKERS, WALK_STEPS = 4096, 24
"""Random walks show whether a term remembers more than the state that a move left."""


@dataclass(frozen=True)
class Prices:
    """The reward terms, as the model sees them."""

    paid: dict[str, np.ndarray]
    """What each move pays for each unit of a term's weight, shape (states, moves)."""
    unpriced: dict[str, str]
    """For each other term, why the model cannot price it."""


def price(env: ManagerBasedRLEnv, model: SmallModel, gamma: float) -> Prices:
    """Call each term once on all the moves, and check it on longer walks."""
    paid, unpriced = {}, {}
    for name in env.reward_manager.active_terms:
        try:
            table = price_term(env, model, name, gamma)
            if not table.isfinite().all():
                raise _NotModelled("it is not a finite number on some moves")
            _check_for_memory(env, model, name, gamma, table)
        except _NotModelled as reason:
            unpriced[name] = str(reason)
        except Exception as error:  # It is the user's code, on an env that lacks nearly everything.
            unpriced[name] = f"it fails on the model, with {type(error).__name__}: {error}"
        else:
            paid[name] = table.double().cpu().numpy()
    return Prices(paid, unpriced)


def price_term(env: ManagerBasedRLEnv, model: SmallModel, name: str, gamma: float) -> torch.Tensor:
    """What each move pays for each unit of one term's weight, shape (states, moves)."""
    states, moves = torch.cartesian_prod(*(torch.arange(n, device=env.device) for n in model.successors.shape)).T
    return _Walk(env, model, name, gamma, states).step(moves).view(model.successors.shape)


def _check_for_memory(env: ManagerBasedRLEnv, model: SmallModel, name: str, gamma: float, table: torch.Tensor) -> None:
    draw = torch.Generator().manual_seed(0)
    going_on = ~torch.stack(list(model.endings.values())).any(dim=0)
    walk = _Walk(env, model, name, gamma, torch.randint(len(table), (WALKERS,), generator=draw).to(env.device))
    running = torch.ones(WALKERS, dtype=torch.bool, device=env.device)
    for _ in range(WALK_STEPS):
        luck = torch.rand(WALKERS, table.shape[1], generator=draw).to(env.device)
        chosen = walk.states, (luck + going_on[walk.states]).argmax(dim=1)
        if ((walk.step(chosen[1]) - table[chosen]).abs() > 1e-5 * table.abs().max())[running].any():
            raise _NotModelled("it depends on earlier steps or on chance, and not only on the move")
        running &= going_on[chosen]


class _NotModelled(Exception):
    """Not an ``AttributeError``, which a term's ``getattr`` or ``hasattr`` would take for an answer."""


class _View:
    """Stands for the env, or for something in it. It has only what ``values`` has, by path."""

    def __init__(self, values: Mapping[str, Callable[[], object]], path: str = "") -> None:
        self._values, self._path = values, path

    def __getitem__(self, name: object) -> object:
        path = f"{self._path}{name}"
        if path in self._values:
            return self._values[path]()
        if any(known.startswith(f"{path}.") for known in self._values):
            return _View(self._values, f"{path}.")
        raise _NotModelled(f"it reads {path}, which the model lacks")

    __getattr__ = __getitem__


class _Walk:
    """One reward term, with an env for each of some states in which it begins an episode."""

    def __init__(
        self, env: ManagerBasedRLEnv, model: SmallModel, name: str, gamma: float, states: torch.Tensor
    ) -> None:
        self.states, self._model, self._step_dt = states, model, env.step_dt
        self._never = torch.zeros(len(states), dtype=torch.bool, device=env.device)
        self._fired: dict[str, torch.Tensor] = {}
        cfg, endings = copy.copy(env.cfg), env.termination_manager
        cfg.gamma = gamma
        constants = {
            "cfg": cfg,
            "num_envs": len(states),
            "extras": {"log": {}},
            **{key: getattr(env, key) for key in ("device", "step_dt", "physics_dt", "max_episode_length")},
            "termination_manager.active_terms": endings.active_terms,
            "termination_manager.find_terms": endings.find_terms,
            "termination_manager.get_term": lambda ending: self._fired.get(ending, self._never),
            "termination_manager.time_outs": self._never,
        }
        self._env = _View(
            {key: self._constant(value) for key, value in constants.items()}
            | dict.fromkeys(("termination_manager.terminated", "termination_manager.dones"), self._ended)
            | {path: self._in_each_state(values) for path, values in model.readings.items()}
        )
        term: RewardTermCfg = env.reward_manager.get_term_cfg(name)
        self._term, self._params = term.func, term.params
        if hasattr(term.func, "reset"):  # The manager has made an instance of the term's class.
            self._term = type(term.func)(term, self._env)
            self._term.reset(env_ids=torch.arange(len(states), device=env.device))

    def step(self, moves: torch.Tensor) -> torch.Tensor:
        """Make a move in each env, and return the term's reward for each unit of its weight."""
        self._fired = {name: fires[self.states, moves] for name, fires in self._model.endings.items()}
        self.states = self._model.successors[self.states, moves]
        return self._term(self._env, **self._params) * self._step_dt

    def _ended(self) -> torch.Tensor:
        return torch.stack([self._never, *self._fired.values()]).any(dim=0)

    def _in_each_state(self, values: torch.Tensor) -> Callable[[], torch.Tensor]:
        return lambda: values[self.states]

    @staticmethod
    def _constant(value: object) -> Callable[[], object]:
        return lambda: value
