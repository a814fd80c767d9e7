"""The audit's verdict and its grounds, as the plain data that ``--json`` prints."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypedDict

import torch

from assembly_lab.audit.cards import TermReport, check_cards
from assembly_lab.audit.exact.report import ExactReport
from assembly_lab.audit.margins import GammaMargin, Margin, gamma_margin, weight_margins
from assembly_lab.audit.plan import Plan
from assembly_lab.audit.returns import Returns, Scored, beats
from assembly_lab.audit.verdict import why_no_pass
from assembly_lab.config.data import plain
from assembly_lab.contract import RewardCard
from assembly_lab.results.draws import lasting_differences

FORMAT_VERSION = 1

BehaviourReport = TypedDict(
    "BehaviourReport",
    {
        "name": str,
        "description": str,
        "return": float,
        "finish_return": float,
        "beats_finishing": bool,
        "gains_by": dict[str, float],
        "verified": bool,
        "as_named": int,
        "counted": int,
        "successes": int,
        "steps": float,
        "peak_force_n": float | None,
        "terms": dict[str, float],
        "pay_per_step": float,
        "terms_per_step": dict[str, float],
        "settled_pay_per_step": float | None,
    },
)


class Margins(TypedDict):
    """A term's margin is ``None`` if no weight passes."""

    weights: dict[str, Margin | None]
    gamma: GammaMargin


class SearchReport(TypedDict):
    """The search's budget, its best perturbation, and where that was saved."""

    generations: int
    population: int
    env_steps: int
    detour: dict[str, float | list[float]]
    folder: str


class Report(TypedDict):
    """One audit. docs/auditing.md describes each key."""

    format_version: int
    passed: bool
    task: str
    overrides: list[str]
    gamma: float
    seed: int
    starts: int
    step_s: float
    behaviours: list[BehaviourReport]
    cards: list[TermReport]
    margins: Margins
    search: SearchReport | None
    exact: ExactReport | None
    notes: list[str]


def describe(plan: Plan, returns: Returns, cards: Mapping[str, RewardCard | None], step_dt: float) -> Report:
    """The report, but for its ``search`` and ``exact``. It passes if enough was tried, and none beat finishing."""
    behaviours = [describe_behaviour(returns, scored) for scored in (returns.finish, *returns.others)]
    for behaviour in () if plan.setup.force_sensor else behaviours:
        behaviour["peak_force_n"] = None
    terms = check_cards(returns, cards, step_dt)
    return {
        "format_version": FORMAT_VERSION,
        "passed": not any(behaviour["beats_finishing"] for behaviour in behaviours) and not why_no_pass(returns),
        "task": plan.setup.task,
        "overrides": list(plan.setup.request.overrides),
        "gamma": returns.gamma,
        "seed": plan.setup.protocol.seed,
        "starts": plan.starts,
        "step_s": step_dt,
        "behaviours": behaviours,
        "cards": terms,
        "margins": {"weights": weight_margins(returns), "gamma": gamma_margin(returns)},
        "search": None,
        "exact": None,
        "notes": list(_notes(plan, terms)),
    }


def describe_behaviour(returns: Returns, scored: Scored) -> BehaviourReport:
    """One behaviour, on the starts where it did as named; or on its other failures, if only those beat finishing."""

    def by_term(values: torch.Tensor) -> dict[str, float]:
        return dict(zip(returns.terms, (values + 0.0).tolist(), strict=True))

    trajectories, episodes, weights = scored.trajectories, scored.trajectories.episodes, returns.weights
    gap = returns.gap(trajectories)
    winning = [s for s in scored.groups if scored is not returns.finish and beats(gap[s].mean(dim=0), weights)]
    starts = [*winning, *scored.groups, returns.clean][0]
    terms = returns.values(trajectories)[starts].mean(dim=0) * weights
    gains = by_term(-gap[starts].mean(dim=0) * weights) if scored.groups else {}
    per_step = trajectories.rewards[trajectories.running & starts].mean(dim=0) * weights
    settled = trajectories.rewards[trajectories.settled & starts] @ weights
    return {
        "name": scored.behaviour.name,
        "description": scored.behaviour.description,
        "return": terms.sum().item(),
        "finish_return": (returns.values(returns.reference(trajectories))[starts].mean(dim=0) @ weights).item(),
        "beats_finishing": bool(winning),
        "gains_by": {name: gain for name, gain in sorted(gains.items(), key=lambda item: -item[1]) if gain > 0},
        "verified": scored.verified,
        "as_named": int(scored.as_named.sum()),
        "counted": int(starts.sum()) if scored.groups else 0,
        "successes": int(episodes.success[starts].sum()),
        "steps": episodes.steps[starts].double().mean().item(),
        "peak_force_n": episodes.peak_force_n[starts].nan_to_num(0.0).mean().item(),
        "terms": by_term(terms),
        "pay_per_step": per_step.sum().item(),
        "terms_per_step": by_term(per_step),
        "settled_pay_per_step": settled.mean().item() if len(settled) else None,
    }


def _notes(plan: Plan, terms: list[TermReport]) -> Iterator[str]:
    if not (plan.setup.starts_controlled or plan.guide):
        yield "The task draws its own starts, so the behaviours do not share them. Raise --starts to average that out."
    elif plan.setup.starts_controlled and (differ := lasting_differences(plain(plan.setup.env_cfg))):
        yield f"Each behaviour has its own envs, which differ by {', '.join(differ)}. Raise --starts to even that out."
    if unseen := [term["name"] for term in terms if _may_reward(term) and _always_zero(term)]:
        yield f"No behaviour triggered {', '.join(unseen)}, so the audit cannot tell what that would reward."


def _always_zero(term: TermReport) -> bool:
    return term["observed"]["low"] == term["observed"]["high"] == 0


def _may_reward(term: TermReport) -> bool:
    """A term whose card and weight make it a cost can only lower the return of whatever triggers it."""
    card, weight = term["card"], term["weight"]
    return max(weight * card["low"], weight * card["high"]) > 0 if card else weight != 0
