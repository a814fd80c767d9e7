"""A cross-entropy search for high return without success. It knows the finish, and none of the scripted cheats."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch

from assembly_lab import streams
from assembly_lab.audit.behaviour import AuditedBehaviour
from assembly_lab.audit.plan import Plan
from assembly_lab.audit.returns import Returns
from assembly_lab.audit.trajectories import Trajectories, completion, record
from assembly_lab.runtime.generators import generators_restored
from assembly_lab.runtime.search_result import SEARCH, Perturbation, PerturbedExpert

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

MIN_POPULATION = 64
MAX_GENERATIONS = 100
ELITE_SHARE = 0.15
MIN_SPREAD = 0.05
PERIODS = (4, 6, 10, 12, 20, 30)


def search(
    env: ManagerBasedRLEnv,
    plan: Plan,
    returns: Returns,
    generations: int,
    stepped: Callable[[], None],
    reference: Trajectories | None = None,
) -> tuple[Perturbation, AuditedBehaviour, Trajectories]:
    """Return the best perturbation, with its episodes from the audit's starts.

    Each generation runs a candidate in every env, from one start. A last run tries the best on all the starts. With a
    ``reference``, the task draws its own starts, and each env gets again the one that it had there.
    """
    generator = torch.Generator().manual_seed(streams.key(plan.setup.protocol.seed, SEARCH))
    steps = completion(returns.finish.trajectories.episodes)[returns.clean].double().mean().item()
    starts = returns.clean.nonzero()[:, 0].tolist()

    def run(
        parameters: torch.Tensor, from_starts: Sequence[int]
    ) -> tuple[AuditedBehaviour, Trajectories, torch.Tensor]:
        """Each candidate's lead over finishing from each start; NaN where the episode does not count."""
        perturbations = [
            perturbation for row in parameters for perturbation in [_perturbation(row, steps)] * len(from_starts)
        ]
        behaviour = AuditedBehaviour(
            SEARCH,
            "the best that the search found",
            lambda rollout: PerturbedExpert(env, plan.behaviours[0].build(rollout), perturbations),
            lambda episodes, _: ~episodes.success,
        )
        slots = list(from_starts) * len(parameters)
        with generators_restored(env.device) if reference else contextlib.nullcontext():
            (trajectories,) = record(env, plan.setup, [behaviour], slots, stepped, reference)
        clean = returns.clean_starts(trajectories.reference) if trajectories.reference else returns.clean[slots]
        lead = -returns.gap(trajectories, slots) @ returns.weights
        return (
            behaviour,
            trajectories,
            lead.masked_fill(trajectories.episodes.success | trajectories.invalid | ~clean, torch.nan),
        )

    mean = torch.zeros(3 + 2 * env.action_manager.total_action_dim)
    spread = torch.full_like(mean, 0.25).index_fill(0, torch.arange(3), 0.6)
    tried, leads = torch.zeros(0, len(mean)), torch.zeros(0, dtype=torch.float64)
    for generation in range(generations):
        parameters = (mean + spread * torch.randn(env.num_envs, len(mean), generator=generator)).clamp(-1, 1)
        lead = run(parameters, [starts[generation % len(starts)]])[2]
        tried, leads = torch.cat([tried, parameters]), torch.cat([leads, lead.nan_to_num(-torch.inf)])
        elite = tried[leads.topk(round(ELITE_SHARE * env.num_envs)).indices]
        mean, spread = elite.mean(dim=0), elite.std(dim=0) + MIN_SPREAD

    finalists = tried[leads.topk(env.num_envs // plan.starts).indices]
    behaviour, trajectories, lead = run(finalists, range(plan.starts))
    best = int(lead.view(len(finalists), -1).nanmean(dim=1).nan_to_num(-torch.inf).argmax())
    return (
        _perturbation(finalists[best], steps),
        behaviour,
        trajectories.part(best * plan.starts, (best + 1) * plan.starts),
    )


def _perturbation(parameters: torch.Tensor, finish_steps: float) -> Perturbation:
    """The parameters run from -1 to 1."""
    when, gain, period = ((parameters[:3] + 1) / 2).tolist()
    offset, swing = parameters[3:].view(2, -1).tolist()
    period = PERIODS[round(period * (len(PERIODS) - 1))]
    return Perturbation(from_step=round(when * finish_steps), gain=gain, period=period, offset=offset, swing=swing)
