"""Time the exact solver on mazes and on random problems, with 29 moves in each state.

uv run python scripts/time_solver.py
"""

from __future__ import annotations

import time

import numpy as np

from assembly_lab.audit.exact.solver import solve

MOVES, GAMMA = 29, 0.999

random = np.random.default_rng(0)
for states in (5_000, 50_000, 100_000):
    cells = np.arange(states)[:, None]
    strides = random.integers(-1, 2, (MOVES, 2)) @ [1, round(states**0.5)]
    maze = np.where(random.random((states, MOVES)) < 0.3, cells, (cells + strides).clip(0, states - 1))
    anywhere = random.integers(states, size=(states, MOVES))
    problems = {"maze": (maze, maze == 0), "random": (anywhere, random.normal(size=anywhere.shape))}
    for name, (successors, rewards) in problems.items():
        began = time.process_time()
        solve(successors, rewards, successors == 0, GAMMA)
        print(f"{name}, {states:,} states: {time.process_time() - began:.1f} s")
