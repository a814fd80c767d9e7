"""``contract.json``: all that a program needs to know to run an exported graph on a robot."""

from __future__ import annotations

import hashlib
import inspect
from importlib import metadata
from typing import TYPE_CHECKING

import numpy as np

from assembly_lab.config.data import active, plain
from assembly_lab.config.fields import section, value_at
from assembly_lab.config.runs import Run
from assembly_lab.export.checking import TOLERANCE, Episode
from assembly_lab.export.graph import NEXT_STATE, OPSET, STATE, Graph
from assembly_lab.export.tracing import action_terms
from assembly_lab.mdp.camera import CAMERA, IMAGE
from assembly_lab.quantities import BASE, NO_FRAME, Quantity
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.start_event import RANGE_KINDS, START_EVENT

if TYPE_CHECKING:
    import torch

    from assembly_lab.envs.env import AssemblyEnv

FORMAT_VERSION = 1
FRAMES = {
    BASE: "The frame of the arm's first link, with z up. Quaternions are (x, y, z, w).",
    IMAGE.frame: "See `camera`.",
    NO_FRAME: "It is no vector in space.",
}
_STATE = Quantity(STATE, "none", NO_FRAME, f"initial_state at an episode's first step, and then the last {NEXT_STATE}.")
_NEXT_STATE = Quantity(NEXT_STATE, "none", NO_FRAME, "The policy's memory, to be passed back unchanged.")


def describe(
    env: AssemblyEnv, setup: Setup, graph: Graph, episodes: list[Episode], differences: dict[str, float]
) -> dict[str, object]:
    """The contract of a graph, which gave these ``differences`` from the checkpoint over the ``episodes``."""
    assert setup.checkpoint and setup.run
    step = {name: values[0] for name, values in episodes[0].items()} | dict.fromkeys(
        (STATE, NEXT_STATE), graph.initial_state
    )
    readings = [reading.quantity for reading in graph.readings]
    inputs = [_port(each, step[each.name]) | {"measurable": each.measurable} for each in (*readings, _STATE)]
    outputs = [_port(each, step[each.name]) for each in (*graph.commands, _NEXT_STATE)]
    return {
        "format_version": FORMAT_VERSION,
        "assembly_lab": metadata.version("assembly-lab"),
        "task": setup.task,
        "checkpoint": {"file": setup.checkpoint.path.name, "sha256": setup.checkpoint.sha256},
        "onnx": {"sha256": hashlib.sha256(graph.onnx).hexdigest(), "opset": OPSET},
        "control_rate_hz": round(1 / env.step_dt, 9),
        "needs_simulator": not all(each.measurable for each in readings),
        "notes": _notes(setup, readings),
        "inputs": inputs,
        "outputs": outputs,
        "frames": {name: text for name, text in FRAMES.items() if name in {port["frame"] for port in inputs + outputs}},
        "robot": _robot(env),
        "controller_rate_hz": round(1 / env.physics_dt, 9),
        "controllers": _controllers(env),
        "camera": _camera(env) if IMAGE in readings else None,
        "parts": _parts(env.cfg.parts),
        "episode_limit_s": env.cfg.episode_length_s,
        "endings": {name: plain(term.params) for name, term in active(setup.env_cfg.terminations).items()},
        "trained_on": _trained_on(setup.run),
        "check": {
            "episodes": len(episodes),
            "steps": sum(len(episode[graph.commands[0].name]) for episode in episodes),
            "tolerance": TOLERANCE,
            "largest_difference": differences,
        },
        "initial_state": graph.initial_state.tolist(),
    }


def _port(quantity: Quantity, example: np.ndarray) -> dict[str, object]:
    return {
        "name": quantity.name,
        "shape": example.shape,
        "dtype": example.dtype.name,
        "unit": quantity.unit,
        "frame": quantity.frame,
        "elements": quantity.elements,
        "meaning": quantity.meaning,
    }


def _notes(setup: Setup, readings: list[Quantity]) -> list[str]:
    unmeasurable = ", ".join(each.name for each in readings if not each.measurable)
    simulated = unmeasurable and f"This policy reads the simulator's state, which no robot can measure: {unmeasurable}."
    return [note for note in (simulated, setup.checkpoint and setup.checkpoint.unfinished, *setup.notes) if note]


def _numbers(tensor: torch.Tensor) -> object:
    """As the shortest decimals that give these single-precision numbers."""
    return tensor.numpy().astype(str).astype(float).tolist()


def _robot(env: AssemblyEnv) -> dict[str, object]:
    robot = env.scene["robot"]
    return {
        "joint_order": robot.joint_names,
        "joint_position_limits": _numbers(robot.data.joint_pos_limits.torch[0]),
        "joint_effort_limits": _numbers(robot.data.joint_effort_limits.torch[0]),
        "joint_stiffness": _numbers(robot.data.joint_stiffness.torch[0]),
        "joint_damping": _numbers(robot.data.joint_damping.torch[0]),
        "hand_link": env.arm.hand,
        "tcp_in_hand_m": (0.0, 0.0, env.arm.tcp_offset_m),
    }


def _controllers(env: AssemblyEnv) -> dict[str, object]:
    found = {name: term.controller() for name, term in action_terms(env).items() if hasattr(term, "controller")}
    if (force_n := getattr(env.cfg, "grip_force_n", None)) is not None:
        law = "The part is in the hand from the start, and each finger presses on it with force_n throughout."
        found.setdefault("gripper", {"kind": "constant_grip", "law": law, "force_n": force_n})
    return found


def _camera(env: AssemblyEnv) -> dict[str, object]:
    camera = env.scene[CAMERA]
    return {
        "link": env.arm.hand,
        "position_m": camera.cfg.offset.pos,
        "quaternion": camera.cfg.offset.rot,
        "axes": "The camera looks along its x, and its z is the picture's up.",
        "intrinsics_px": _numbers(camera.data.intrinsic_matrices.torch[0]),
    }


def _parts(parts: object) -> dict[str, object]:
    """Their settings and the dimensions that follow from those. The folder of measured parts is this machine's."""
    values = {name: plain(value) for name, value in inspect.getmembers(parts) if not name.startswith("_")}
    return {name: value for name, value in values.items() if isinstance(value, int | float | list)}


def _trained_on(run: Run) -> dict[str, object]:
    """From the run's own settings, which the task's may have left behind."""
    ranges = {kind: section(run.env, f"events.{START_EVENT}.params.{kind}") for kind in RANGE_KINDS}
    terms = {name: value_at(term, "params") for name, term in section(run.env, "curriculum").items() if term}
    shares = {name: params for name, params in terms.items() if isinstance(params, dict) and "share" in params}
    return plain(
        ranges | {"in_a_share_of_episodes": shares, "appearance": value_at(run.env, "events.appearance.params")}
    )
