"""The stages of assembling a train, by gear, and how far along each one is."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import torch

from assembly_lab.tasks.gear_train.layout import GEARS, MIDDLE, ORDER

if TYPE_CHECKING:
    from assembly_lab.tasks.gear_train.state import TrainEnv, TrainState

STEPS = ("pick", "carry", "insert", "mesh", "release")
"""What is done to a gear. Only the middle one has to be meshed."""
_STAGES = [(gear, step) for gear in ORDER for step in STEPS if step != "mesh" or gear == MIDDLE]
STAGES = tuple(f"{GEARS[gear]}_{step}" for gear, step in _STAGES)
CARRYING = tuple(name for name in STAGES if name.endswith(("carry", "insert", "mesh")))
NEAR_SHAFT_M = 0.005
FAR_M = 0.4


def stage(env: TrainEnv) -> torch.Tensor:
    """The first of :data:`STAGES` that is not done, or the last."""
    state = env.state
    over_shaft = (state.lateral < state.layout.bore_m) & (state.height < state.layout.shaft_m + NEAR_SHAFT_M)
    done = {
        "pick": state.held | state.on_shaft,
        "carry": over_shaft,
        "insert": state.on_shaft,
        "mesh": state.down,
        "release": state.down & ~state.held,
    }
    # An outer gear is being inserted until it is down.
    columns = [(done[step] if gear == MIDDLE or step != "insert" else state.down)[:, gear] for gear, step in _STAGES]
    return torch.stack(columns[:-1], dim=1).cumprod(dim=1).sum(dim=1)


def progress(state: TrainState) -> dict[str, torch.Tensor]:
    """Each stage's potential, from 0 to 1. A gear earns none until those before it are down and let go."""
    layout, placed = state.layout, state.down & ~state.held
    taken = state.held | state.on_shaft
    way_to_tip = torch.hypot(state.lateral, state.height - layout.shaft_m)
    depth = (1 - state.height / layout.shaft_m).clamp(0, 1)
    by_step = {
        "pick": torch.where(taken, 1.0, 0.8 * (1 - state.to_grip / FAR_M).clamp(min=0)),
        "carry": torch.where(state.on_shaft, 1.0, state.held * (1 - way_to_tip / FAR_M).clamp(min=0)),
        "insert": torch.where(state.on_shaft, 1 + depth, state.held / (1 + way_to_tip / 0.002)) / 2,
        "mesh": state.on_shaft * (1 - state.height / layout.teeth_top_m).clamp(0, 1),
        "release": placed.float(),
    }
    potentials = torch.stack([by_step[step] for step in STEPS], dim=2).nan_to_num(0.0)
    for before, gear in itertools.pairwise(ORDER):
        potentials[:, gear] *= potentials[:, before, -1:]
    return {name: potentials[:, gear, STEPS.index(step)] for name, (gear, step) in zip(STAGES, _STAGES, strict=True)}
