"""Running the checkpoint in the simulator, and holding the exported graph to the same commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime
import torch

from assembly_lab.contract import Policy
from assembly_lab.errors import InputError
from assembly_lab.export.graph import NEXT_STATE, STATE, Graph
from assembly_lab.export.tracing import commands
from assembly_lab.quantities import without_simulated_errors
from assembly_lab.runtime.policies import build_policy
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.setup import Setup

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv

TOLERANCE = 1e-4

type Episode = dict[str, np.ndarray]
"""Each reading and each command by its name, with a row for each control step."""


def record(env: AssemblyEnv, setup: Setup, graph: Graph, episodes: Sequence[int]) -> list[Episode]:
    """The graph's readings, and the commands that the checkpoint gave through the env's own managers."""
    recorded, rows = [], list[dict[str, torch.Tensor]]()

    def read() -> dict[str, torch.Tensor]:
        return {reading.quantity.name: reading.source().clone() for reading in graph.readings}

    # The rollout takes these before it resets an env.
    given = {each.name: lambda env, each=each: commands(env)[each] for each in graph.commands}
    with without_simulated_errors():
        rollout = Rollout(env, setup, episodes)
        policy: Policy = build_policy(setup, rollout)
        readings = read()
        for step in rollout.run(policy, given):
            rows.append(readings | {name: step.readings[name] for name in given})
            readings = read()
            if step.done:
                recorded.append({name: torch.cat([row[name] for row in rows]).numpy() for name in rows[0]})
                rows = []
    return recorded


def differences(graph: Graph, episodes: Sequence[Episode]) -> dict[str, float]:
    """The largest difference in each command, when the graph gets the episodes' readings and keeps its own state."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.onnx, options, providers=["CPUExecutionProvider"])
    inputs, outputs = [each.quantity.name for each in graph.readings], [each.name for each in graph.commands]
    gaps: dict[str, list[float]] = {name: [] for name in outputs}
    for episode in episodes:
        state = graph.initial_state
        for step in range(len(episode[outputs[0]])):
            feed = {name: episode[name][step] for name in inputs} | {STATE: state}
            *values, state = session.run([*outputs, NEXT_STATE], feed)
            for name, value in zip(outputs, values, strict=True):
                gaps[name].append(np.abs(value - episode[name][step]).max())
    return {name: float(np.max(each)) for name, each in gaps.items()}


def require_agreement(found: dict[str, float]) -> None:
    """Refuse a graph that does not act as the checkpoint does."""
    if wrong := [f"{name} by {gap:.2g}" for name, gap in found.items() if not gap <= TOLERANCE]:
        raise InputError(
            f"The traced graph differs from the checkpoint in {', '.join(wrong)}, so nothing was exported. "
            "An observation or action term probably reads the simulator without Quantity.read, draws random numbers, "
            "or replaces a tensor that it should write into. See `Your own terms` in docs/exporting.md."
        )
