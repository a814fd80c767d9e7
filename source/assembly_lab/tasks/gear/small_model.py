"""The gear task on a grid of sideways offset, height and tooth phase, for ``audit --exact``."""

from __future__ import annotations

import contextlib
import itertools
import math
from functools import partial
from typing import TYPE_CHECKING

import torch
from isaaclab.utils.math import wrap_to_pi

from assembly_lab.contract import SmallModel
from assembly_lab.tasks.gear.mdp.starts import STARTS
from assembly_lab.tasks.gear.scripted.expert import correct
from assembly_lab.tasks.gear.scripted.exploits import LANDING_M, Careful, fidgeting, open_fingers

if TYPE_CHECKING:
    from tensordict import TensorDict

    from assembly_lab.tasks.gear.state import GearEnv

CELL_M = 0.002
"""About as far as the hand can move the gear in a control step and still stop."""
PHASES = 8
"""Cells to a tooth."""
ARRIVED = 0.25
"""Of a cell."""

_STEPS = sorted(itertools.product((0, -1, 1), repeat=3), key=lambda step: sum(map(abs, step)))
_WORDS = (("", "out", "in"), ("", "up", "down"), ("", "turn left", "turn right"))
MOVES = (
    *(" ".join(words[way] for words, way in zip(_WORDS, step, strict=True) if way) or "stay" for step in _STEPS),
    "hold still",
    "drop",
)
"""To stay is to keep to a cell without being still, so that it never counts towards success."""
STAY, HOLD, DROP = map(MOVES.index, ("stay", "hold still", "drop"))


def gear_model(env: GearEnv) -> SmallModel:
    """The gear can pass the shaft's tip only on its axis, and the other gear's teeth only in phase."""
    grid = _Grid(env)
    sideways, height, _, held = grid.place.T
    seated = height < env.cfg.terminations.success.params["height_m"]
    successors = torch.stack([*map(grid.moved, _STEPS), grid.held_longer(seated), grid.moved(_STEPS[STAY])], dim=1)
    success, dropped = torch.zeros(2, *successors.shape, dtype=torch.bool, device=env.device)
    success[:, HOLD], dropped[:, DROP] = seated & (held == grid.index.shape[3] - 1), True
    can_drop = "gear_dropped" in env.termination_manager.active_terms

    def drop(env_ids: torch.Tensor, moves: torch.Tensor) -> None:
        if (moves == DROP).any():
            open_fingers(env, env_ids[moves == DROP])

    return SmallModel(
        coordinates={
            "sideways_mm": 1000 * sideways,
            "height_mm": 1000 * height,
            "phase_teeth": grid.place[:, 2] * env.cfg.parts.teeth / math.tau,
            "held_steps": held,
        },
        moves=MOVES,
        successors=successors,
        endings={"success": success, **({"gear_dropped": dropped} if can_drop else {})},
        starts=height >= env.cfg.parts.shaft_height_m + STARTS["height_m"][0],
        readings=_readings(env, grid.place),
        locate=grid.locate,
        follow=partial(_Follower, env, grid, successors),
        interfere=drop,
    )


class _Grid:
    """The cells that the gear can be in. One at the seat has a copy for each step of the success term's hold."""

    def __init__(self, env: GearEnv) -> None:
        self._env, parts = env, env.cfg.parts
        far_m = math.hypot(STARTS["offset_x_m"][1], STARTS["offset_y_m"][1])
        counts = [int(length / CELL_M) + 1 for length in (far_m, parts.shaft_height_m + STARTS["height_m"][1])]
        shape = (*counts, PHASES, env.termination_manager.get_term_cfg("success").func.steps_needed)
        cells = torch.cartesian_prod(*(torch.arange(count, device=env.device) for count in shape))
        self.size = torch.tensor([CELL_M, CELL_M, math.tau / parts.teeth / PHASES, 1.0], device=env.device)
        place = cells * self.size
        place[:, 2] = wrap_to_pi(place[:, 2] * parts.teeth) / parts.teeth
        free = (cells[:, :3] == self._lined_up(cells[:, :3])).all(dim=1)
        free &= (cells[:, 3] == 0) | (place[:, 1] < env.cfg.terminations.success.params["height_m"])
        self.cells, self.place = cells[free], place[free]
        """Each state's cell; and its sideways offset (m), height (m), error in phase (rad) and steps held."""
        self.index = torch.where(free, free.cumsum(dim=0) - 1, -1).view(shape)
        self._last = torch.tensor(counts, device=env.device) - 1

    def moved(self, step: tuple[int, ...]) -> torch.Tensor:
        """The state after a step along each axis. It is blocked if it would cut a corner."""
        corners = [
            self._state_at(self.cells[:, :3] + self.cells.new_tensor(corner))
            for corner in itertools.product(*((0, way) for way in step))
        ]
        return torch.where((torch.stack(corners) >= 0).all(dim=0), corners[-1], corners[0])

    def held_longer(self, seated: torch.Tensor) -> torch.Tensor:
        """The state after a step of keeping still."""
        held = ((self.cells[:, 3] + 1) * seated).clamp(max=self.index.shape[3] - 1)
        return self.index[*self.cells[:, :3].T, held]

    def locate(self) -> torch.Tensor:
        """The state that each env's gear is nearest to."""
        state = self._env.state
        place = torch.stack([state.lateral, state.height, state.mesh_error], dim=1).nan_to_num(0.0)
        cells = (place / self.size[:3]).round().long()
        cells[:, :2] = cells[:, :2].clamp(min=0).minimum(self._last)
        return self._state_at(self._lined_up(cells))

    def _lined_up(self, cells: torch.Tensor) -> torch.Tensor:
        """The cells, put on the axis where they are as low as the shaft's tip, and in phase where as the teeth."""
        parts, clear = self._env.cfg.parts, (cells[:, 1] - ARRIVED) * CELL_M
        above_tip, above_teeth = clear > parts.shaft_height_m, clear > parts.face_width_m
        return torch.stack([cells[:, 0] * above_tip, cells[:, 1], cells[:, 2] * above_teeth], dim=1)

    def _state_at(self, cells: torch.Tensor) -> torch.Tensor:
        """The state in each of some cells, with nothing held yet; -1 outside the grid and inside the fixture."""
        inside = cells[:, :2].clamp(min=0).minimum(self._last)
        found = self.index[*inside.T, cells[:, 2] % PHASES, 0]
        return torch.where((inside == cells[:, :2]).all(dim=1), found, -1)


def _readings(env: GearEnv, place: torch.Tensor) -> dict[str, torch.Tensor]:
    """What the task's own state class makes of each cell. There is no arm, force or velocity in it."""
    state, zero = object.__new__(type(env.state)), torch.zeros_like(place[:, 0])
    state.parts, state.tilt = env.cfg.parts, zero
    state.lateral, state.height, state.mesh_error = place[:, :3].T
    state.offset = torch.stack([state.lateral, zero, state.height], dim=1)
    names = ("offset", "lateral", "height", "tilt", "mesh_error", "on_shaft", "meshed")
    found = {f"state.{name}": getattr(state, name) for name in names}
    with contextlib.suppress(AttributeError):  # A derived task's progress may need more than that.
        found |= {f"state.progress.{stage}": progress for stage, progress in state.progress.items()}
    return found


class _Follower:
    """Takes the gear from one corner of a policy's path to the next, so that a straight run is made at speed."""

    def __init__(self, env: GearEnv, grid: _Grid, successors: torch.Tensor, moves: torch.Tensor) -> None:
        self._env, self._grid, self._moves, self._careful = env, grid, moves, Careful(env)
        self._corner = after = successors.gather(1, moves[:, None])[:, 0]
        for _ in range(max(grid.index.shape)):
            self._corner = torch.where(moves[self._corner] == moves, after[self._corner], self._corner)
        self._aim = torch.full((env.num_envs,), -1, device=env.device)

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        env, grid = self._env, self._grid
        aim = torch.where(self._aim < 0, self._corner[grid.locate()], self._aim)
        error = self._error(aim)
        arrived = torch.stack([error[:, :2].norm(dim=1), error[:, 2], error[:, 3]], dim=1).abs() / grid.size[:3]
        self._aim = aim = torch.where((arrived < ARRIVED).all(dim=1), self._corner[aim], aim)

        height = grid.place[aim, 1]
        lowering = self._careful.descend(torch.where(height > 0, height, LANDING_M))
        lowering = torch.where(
            ((height == 0) & (self._moves[aim] == STAY))[:, None], fidgeting(env, lowering), lowering
        )
        lined_up = (grid.cells[aim, 0] == 0) & (grid.cells[aim, 2] == 0)
        return torch.where(lined_up[:, None], lowering, correct(env, self._error(aim)))

    def reset(self, dones: torch.Tensor) -> None:
        self._aim = self._aim.masked_fill(dones.bool(), -1)

    def _error(self, aim: torch.Tensor) -> torch.Tensor:
        """From some states to the gear, in x, y, z (m) and yaw (rad). Sideways is the side that the gear is on."""
        state, (sideways, height, phase, _) = self._env.state, self._grid.place[aim].T
        aside = state.offset[:, :2] * (1 - sideways / state.lateral.clamp(min=1e-9))[:, None]
        turn = wrap_to_pi((state.mesh_error - phase) * state.parts.teeth) / state.parts.teeth
        return torch.cat([aside, (state.height - height)[:, None], turn[:, None]], dim=1)
