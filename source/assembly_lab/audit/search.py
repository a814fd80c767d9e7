"""A cross-entropy search for high return without success. It knows the expert, and none of the scripted cheats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch

from assembly_lab import streams
from assembly_lab.audit.find import Detour, DetourPolicy
from assembly_lab.audit.ledger import Ledger
from assembly_lab.audit.plan import SEARCH, Entry, Plan
from assembly_lab.audit.tape import Tape, record

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

MIN_POPULATION = 64
MAX_GENERATIONS = 100
ELITE_SHARE = 0.15
MIN_SPREAD = 0.05
PERIODS = (4, 6, 10, 12, 20, 30)


def search(
    env: ManagerBasedRLEnv, plan: Plan, ledger: Ledger, generations: int, stepped: Callable[[], None]
) -> tuple[Detour, Entry, Tape]:
    """Return the best detour, with its episodes from the audit's starts.

    Each generation runs a candidate in every env, from one start. A last run tries the best on all the starts.
    """
    generator = torch.Generator().manual_seed(streams.key(plan.setup.protocol.seed, SEARCH))
    finish = ledger.values(ledger.finish.tape) @ ledger.weights
    steps = ledger.finish.tape.episodes.steps[ledger.clean].double().mean().item()
    starts = ledger.clean.nonzero()[:, 0].tolist()

    def run(genes: torch.Tensor, from_starts: Sequence[int]) -> tuple[Entry, Tape, torch.Tensor]:
        """Each candidate's lead over finishing from each start; NaN where it succeeded."""
        detours = [detour for row in genes for detour in [_detour(row, steps)] * len(from_starts)]
        entry = Entry(
            SEARCH,
            "the best that the search found",
            lambda rollout: DetourPolicy(env, plan.entries[0].build(rollout), detours),
            lambda episodes, _: ~episodes.success,
        )
        slots = list(from_starts) * len(genes)
        (tape,) = record(env, plan.setup, [entry], slots, stepped)
        lead = ledger.values(tape) @ ledger.weights - finish[slots]
        return entry, tape, lead.masked_fill(tape.episodes.success | ~ledger.clean[slots], torch.nan)

    mean = torch.zeros(3 + 2 * env.action_manager.total_action_dim)
    spread = torch.full_like(mean, 0.25).index_fill(0, torch.arange(3), 0.6)
    tried, leads = torch.zeros(0, len(mean)), torch.zeros(0, dtype=torch.float64)
    for generation in range(generations):
        genes = (mean + spread * torch.randn(env.num_envs, len(mean), generator=generator)).clamp(-1, 1)
        lead = run(genes, [starts[generation % len(starts)]])[2]
        tried, leads = torch.cat([tried, genes]), torch.cat([leads, lead.nan_to_num(-torch.inf)])
        elite = tried[leads.topk(round(ELITE_SHARE * env.num_envs)).indices]
        mean, spread = elite.mean(dim=0), elite.std(dim=0) + MIN_SPREAD

    finalists = tried[leads.topk(env.num_envs // plan.starts).indices]
    entry, tape, lead = run(finalists, range(plan.starts))
    best = int(lead.view(len(finalists), -1).nanmean(dim=1).nan_to_num(-torch.inf).argmax())
    return _detour(finalists[best], steps), entry, tape.part(best * plan.starts, (best + 1) * plan.starts)


def _detour(genes: torch.Tensor, finish_steps: float) -> Detour:
    """Genes run from -1 to 1."""
    when, gain, period = ((genes[:3] + 1) / 2).tolist()
    offset, swing = genes[3:].view(2, -1).tolist()
    period = PERIODS[round(period * (len(PERIODS) - 1))]
    return Detour(from_step=round(when * finish_steps), gain=gain, period=period, offset=offset, swing=swing)
