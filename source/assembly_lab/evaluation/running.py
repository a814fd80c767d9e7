"""Running episodes into a journal."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from assembly_lab.evaluation import manifest as manifests
from assembly_lab.evaluation.appearance import visible_shapes
from assembly_lab.evaluation.resuming import mark_unrepeatable
from assembly_lab.evaluation.scoring import Scorer
from assembly_lab.evaluation.tracing import Tracer
from assembly_lab.evaluation.unearned import success_at_start
from assembly_lab.results.folder import Row
from assembly_lab.results.journal import Journal
from assembly_lab.results.scene import SCENE, write_scene
from assembly_lab.runtime.generators import generators_restored, torch_has_drawn
from assembly_lab.runtime.policies import build_policy
from assembly_lab.runtime.rollout import Rollout, Step
from assembly_lab.runtime.server import ServedPolicy
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.simulator import launch
from assembly_lab.runtime.simulator_log import BufferOverflow, SimulatorLog

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

STEPS_BETWEEN_CHECKS = 16
"""Of the simulator's log. It is also read before any episode is saved."""


class Observer:
    """Watches an evaluation. Override what you need. Under ``torchrun`` each process sees its own episodes."""

    def planned(self, setup: Setup, folder: Path, episodes: Sequence[int]) -> None:
        """Called before the simulator starts, with the episodes that this process will run."""

    def started(self, rollout: Rollout) -> None:
        """Called after the first reset of each scene. This is the time to add to ``rollout.readings``."""

    def stepped(self, step: Step, rows: Sequence[Row]) -> None:
        """Called after each control step, with the rows of the episodes that it ended."""


def run_episodes(
    setup: Setup,
    episodes: Sequence[int],
    journal: Journal,
    log: SimulatorLog,
    *,
    rank: int = 0,
    observers: Sequence[Observer] = (),
    traced: bool = True,
) -> manifests.Findings:
    """Launch one scene, run episodes in it, and return what the manifest learns from the env. ``log`` is open."""
    setup.env_cfg.scene.num_envs = min(setup.env_cfg.scene.num_envs, max(len(episodes), 1))
    with launch(setup, share=rank) as env:
        return record_episodes(env, setup, episodes, journal, log, rank=rank, observers=observers, traced=traced)


def record_episodes(
    env: ManagerBasedRLEnv,
    setup: Setup,
    episodes: Sequence[int],
    journal: Journal,
    log: SimulatorLog,
    *,
    rank: int = 0,
    observers: Sequence[Observer] = (),
    traced: bool = True,
) -> manifests.Findings:
    """:func:`run_episodes` in a scene that is already launched."""
    drew_at_startup = torch_has_drawn(env.device)
    rollout = Rollout(env, setup, episodes)
    marked = False
    scorer = Scorer(setup, rollout)
    with generators_restored(env.device):  # Building a network draws numbers, which would change the task's starts.
        tracer = Tracer(setup, rollout, journal.partial) if traced else None
    if traced and rank == 0:
        write_scene(journal.partial / SCENE, visible_shapes(env))
    with log.python_output_shown(), contextlib.ExitStack() as held:
        policy = build_policy(setup, rollout)
        if isinstance(policy, ServedPolicy):
            held.callback(policy.close)
        for observer in observers:
            observer.started(rollout)
        for count, step in enumerate(rollout.run(policy)):
            rows = scorer.update(step)
            try:
                if rows or count % STEPS_BETWEEN_CHECKS == 0:
                    log.check()
            except BufferOverflow as error:
                journal.invalidate(str(error))
                raise
            if not marked and (marked := drew_at_startup or rollout.generators.any_drew):
                mark_unrepeatable(journal)
            # In this order, a kill at any moment leaves no row without the trace that it was due.
            beaten = tracer.update(step, rows) if tracer else []
            journal.append(rows)
            for draft in beaten:
                draft.unlink()
            for observer in observers:
                observer.stepped(step, rows)
    found = manifests.describe_running(setup, rollout, scorer.measures, drew_at_startup)
    if traced and rank == 0 and setup.success_term and not setup.protocol.survival:
        found["success_at_start"] = success_at_start(env, setup)
    return found
