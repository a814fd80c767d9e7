"""Recording every env's episode on its device, and copying out only the ones that are kept."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch

from assembly_lab.errors import InputError
from assembly_lab.evaluation import appearance
from assembly_lab.results import traces
from assembly_lab.results.folder import FORMAT_VERSION, Row, write_json, write_whole
from assembly_lab.results.schema import TraceLayout
from assembly_lab.results.traces import FORCE, REWARDS, VALUE, Keeper, draft_path
from assembly_lab.runtime.rollout import Rollout, Step
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.simulator import FORCE_SENSOR

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from rsl_rl.models import MLPModel

BUFFER_BYTES = 1_000_000_000
"""Of the device's memory. Envs that do not fit go unrecorded."""
WAITING_BYTES, WAITING_STEPS = 250_000, 64
"""Steps are put into the buffer together, which on a light task is much faster than one by one."""


class Tracer:
    """Adds the readings that it needs to a rollout, and leaves a draft of each kept episode in ``partial``.

    Create it after the :class:`~assembly_lab.evaluation.scoring.Scorer`, whose force and stage it shares.
    """

    def __init__(self, setup: Setup, rollout: Rollout, partial: Path) -> None:
        env = self._env = rollout.env
        self._setup, self._partial = setup, partial
        self._criterion = setup.offer.criterion or (lambda _: {})
        self._parts: list[str] = []
        self._bodies = appearance.body_names(env)
        self._critic = _critic(setup, rollout)
        rollout.readings["trace"] = self._read

        self._paid = slice(REWARDS, REWARDS + len(rollout.reward_terms))
        self._stride = math.ceil(env.max_episode_length / traces.MAX_FRAMES)
        self._keeper = Keeper(0)
        self._kept: dict[int, None] = {}
        self._frames = torch.empty(0)
        self._zero = torch.zeros(env.num_envs, device=env.device)
        self._waiting: list[tuple[torch.Tensor, ...]] = []
        self._together = 1

    def _begin(self, width: int) -> None:
        """Make room, on the first step: a criterion names its parts only once it has been evaluated."""
        env = self._env
        shape = (math.ceil(env.max_episode_length / self._stride), width)
        longest = 4 * math.prod(shape)
        self._slots = torch.arange(min(env.num_envs, BUFFER_BYTES // longest), device=env.device)
        self._frames = torch.zeros(len(self._slots), shape[0] + 1, width, device=env.device)  # The last is a spare.
        if self._stride == 1:
            self._together = min(WAITING_STEPS, WAITING_BYTES // (4 * width * env.num_envs))
        # The sample must fit whole even if every episode runs to the limit: a cut would favour the short ones.
        first_round = len(self._slots) if len(self._slots) < env.num_envs else traces.MAX_SAMPLE
        fit = int(0.75 * traces.MAX_BYTES // longest)
        self._keeper = Keeper(sample := min(traces.MAX_SAMPLE, self._setup.protocol.episodes, fit, first_round))
        write_json(self._partial / traces.LAYOUT, {"format_version": FORMAT_VERSION, "traces": self._layout(sample)})

    def _layout(self, sample: int) -> TraceLayout:
        """What the manifest must say for the traces to be read and drawn."""
        cfg = self._setup.env_cfg
        view = cfg.sim.default_visualizer_cfg or cfg.viewer
        sensor = FORCE_SENSOR if FORCE_SENSOR in self._env.scene.sensors else self._setup.force_sensor
        return {
            "sample": sample,
            "steps_per_frame": self._stride,
            "critic": self._critic is not None,
            "criterion": self._parts,
            "criterion_meanings": dict(self._setup.offer.criterion_meanings),
            "carrying_stages": list(self._setup.offer.carrying_stages),
            "bodies": self._bodies,
            "sensed_bodies": appearance.sensed_bodies(self._env, sensor) if sensor else [],
            "view_direction": [eye - at for eye, at in zip(view.eye, view.lookat, strict=True)],
        }

    def update(self, step: Step, rows: Sequence[Row]) -> list[Path]:
        """Record a step, and return the drafts of episodes that have lost their record and are no longer wanted.

        Only an episode's end makes the host wait for the device.
        """
        value, readings = self._zero, step.readings
        if self._critic is not None:
            value = self._critic(step.observations)[:, 0]
            self._critic.reset(step.done)
        scalars = step.steps, readings.get("peak_force_n", self._zero), readings.get("stage", self._zero), value
        self._waiting.append((*scalars, step.rewards, readings["trace"]))
        if len(self._waiting) >= self._together:
            self._store()
        return self._keep(rows, step) if rows else []

    def _store(self) -> None:
        """Put the steps that wait into the frames of each env's latest episode."""
        steps, *columns = (torch.stack(column) for column in zip(*self._waiting, strict=True))
        self._waiting.clear()
        now = torch.cat([each.view(*steps.shape, -1) for each in (steps, *columns)], dim=2).float()
        if not self._frames.numel():
            self._begin(now.shape[2])
        now, taken = now[:, : len(self._slots)], steps[:, : len(self._slots)] - 1
        began = taken - torch.arange(len(taken), device=taken.device)[:, None]
        place = (self._slots, torch.where(began == began[-1], taken // self._stride, -1))
        if self._stride > 1:
            before, goes_on = self._frames[place], taken % self._stride > 0
            now[..., self._paid] += torch.where(goes_on[..., None], before[..., self._paid], 0.0)
            now[..., FORCE] = torch.where(goes_on, torch.fmax(before[..., FORCE], now[..., FORCE]), now[..., FORCE])
            now[..., VALUE] = torch.where(goes_on, before[..., VALUE], now[..., VALUE])
        self._frames[place] = now

    def _keep(self, rows: Sequence[Row], step: Step) -> list[Path]:
        slots = dict(zip(step.episodes[step.ended].tolist(), step.ended.tolist(), strict=True))
        recorded = [row for row in rows if slots[row["episode"]] < len(self._slots)]
        before = self._kept
        for row in recorded:
            self._keeper.consider(row)
        kept = self._kept = self._keeper.kept
        for row in recorded:
            if (index := row["episode"]) in kept:
                if self._waiting:
                    self._store()
                content = io.BytesIO()
                np.save(content, self._frames[slots[index], : math.ceil(row["steps"] / self._stride)].cpu().numpy())
                write_whole(draft_path(self._partial, index), content.getvalue(), durable=False)
        return [draft_path(self._partial, index) for index in before.keys() - kept.keys()]

    def _read(self, env: ManagerBasedRLEnv) -> torch.Tensor:
        criterion = self._criterion(env)
        self._parts, parts = list(criterion), [met.float()[:, None] for met in criterion.values()]
        poses = appearance.body_poses(env).flatten(1)
        return torch.cat([*parts, poses], dim=1) if parts else poses


def _critic(setup: Setup, rollout: Rollout) -> MLPModel | None:
    """A critic that cannot be rebuilt costs one plot, which is no reason to refuse the evaluation."""
    if setup.checkpoint is None or setup.checkpoint.scalar_first:
        return None
    try:
        return setup.checkpoint.critic(rollout.observations, rollout.env.device)
    except InputError:
        return None
