"""One export, from its arguments to its folder."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from assembly_lab.config.data import active
from assembly_lab.config.runs import ONNX
from assembly_lab.envs.env_cfg import AssemblyEnvCfg
from assembly_lab.errors import InputError, require_new_folder
from assembly_lab.interrupts import interruptible
from assembly_lab.runtime.protocol import Protocol
from assembly_lab.runtime.request import PRETRAINED, Request
from assembly_lab.runtime.setup import Setup, prepare
from assembly_lab.runtime.simulator import launch
from assembly_lab.runtime.simulator_log import SimulatorLog

if TYPE_CHECKING:
    from assembly_lab.envs.env import AssemblyEnv

POLICY, CONTRACT, EPISODE, EXAMPLE = FILES = "policy.onnx", "contract.json", "episode.npz", "example.py"
CHECKED_EPISODES = 2


@interruptible()
def export(
    task: str | None = None,
    *,
    checkpoint: str | Path = PRETRAINED,
    output: str | Path,
    overrides: Sequence[str] = (),
    verbose: bool = False,
) -> Path:
    """Write a folder from which a robot's computer can run a policy with ONNX Runtime alone, and return it.

    Args:
        task: An installed task's id. By default the checkpoint's task, else the gear task.
        checkpoint: A file, a run folder, or ``"pretrained"``.
        output: A new or empty folder.
        overrides: In Isaac Lab's syntax, such as ``"env.parts.source=parts/mine"``.
        verbose: Show what the simulator and the exporter print.

    Raises:
        InputError: The input is bad, or the graph does not act as the checkpoint does. Nothing is then written.
    """
    folder = Path(output).expanduser()
    require_new_folder(folder)
    setup = prepare_export(task, checkpoint, overrides)
    with tempfile.TemporaryDirectory() as scratch:
        log = SimulatorLog(Path(scratch, "simulator.log"), echo=verbose)
        with log.capture(), launch(setup) as env:
            write_export(env, setup, folder)
    return folder


def prepare_export(task: str | None, checkpoint: str | Path, overrides: Sequence[str] = ()) -> Setup:
    """The setup of one env on the CPU, with no noise on its observations. Starts no simulator."""
    protocol = Protocol(episodes=CHECKED_EPISODES)
    request = Request(task, checkpoint=checkpoint, protocol=protocol, num_envs=1, device="cpu", overrides=overrides)
    setup = prepare(request)
    if setup.run and setup.run.library == ONNX:
        raise InputError(f"{setup.run.checkpoint} is an ONNX file already. Give the checkpoint that it was made from.")
    if not isinstance(setup.env_cfg, AssemblyEnvCfg):
        raise InputError(
            f"{setup.task} is not built on AssemblyEnvCfg, so its terms do not say what they read. "
            "Use `isaaclab leapp export`."
        )
    for group in active(setup.env_cfg.observations).values():
        group.enable_corruption = False
    return setup


def write_export(env: AssemblyEnv, setup: Setup, folder: Path) -> None:
    """Trace the setup's checkpoint in its env, check the graph against it, and write the folder."""
    # These import the terms, which may load only once the simulator has launched.
    from assembly_lab.export import checking, tracing
    from assembly_lab.export.contract import describe
    from assembly_lab.export.graph import build_graph

    assert setup.checkpoint
    graph = build_graph(tracing.trace(env, setup.checkpoint))
    episodes = checking.record(env, setup, graph, range(CHECKED_EPISODES))
    differences = checking.differences(graph, episodes)
    checking.require_agreement(differences)
    contract = json.dumps(describe(env, setup, graph, episodes, differences), indent=2, allow_nan=False)

    require_new_folder(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, POLICY).write_bytes(graph.onnx)
            Path(scratch, CONTRACT).write_text(contract + "\n", encoding="utf-8")
            np.savez_compressed(Path(scratch, EPISODE), allow_pickle=False, **episodes[0])
            shutil.copyfile(Path(__file__).with_name(EXAMPLE), Path(scratch, EXAMPLE))
            for name in FILES:
                Path(scratch, name).rename(folder / name)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Give --output another folder.") from error
