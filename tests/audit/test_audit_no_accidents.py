"""Ways in which an audit could pass by accident, on made-up episodes whose returns are known."""

import pytest
import torch

from assembly_lab.audit.behaviour import AuditedBehaviour
from assembly_lab.audit.report import describe_behaviour
from assembly_lab.audit.returns import Returns
from assembly_lab.audit.trajectories import Trajectories
from assembly_lab.audit.verdict import why_no_pass, why_no_reference
from assembly_lab.contract import Episodes

LIMIT, STARTS, GAMMA = 50, 4, 0.98
WEIGHTS = {"success": 10.0, "bonus": 5.0}


def episodes(steps=LIMIT, success=False, bonus=0.0, potential=0.0, criterion=None, invalid=False):
    """``bonus`` comes on every step, on top of the shaping that a constant ``potential`` gives."""
    steps, success = torch.tensor(steps).expand(STARTS), torch.tensor(success).expand(STARTS)
    truncated, clock = ~success & (steps == LIMIT), torch.arange(1, LIMIT + 1)[:, None]
    phi = torch.zeros(LIMIT + 1, STARTS, 2, dtype=torch.float64)
    phi[..., 1] = potential
    shaping = GAMMA * potential * ~((clock == steps) & ~truncated) - potential
    rewards = torch.stack([(clock == steps) & success, (shaping + torch.tensor(bonus)) * (clock <= steps)], dim=-1)
    zeros = torch.zeros(LIMIT, STARTS)
    ended = Episodes(success, truncated, steps, zeros, zeros, criterion or {}, slice(30, LIMIT))
    return Trajectories(ended, rewards.double(), phi, torch.tensor(invalid).expand(STARTS))


def audited(finish=None, *, survival=False, check=lambda episodes, _: ~episodes.success, **others):
    """The others are added one by one, as the search's result is."""
    reference = AuditedBehaviour("finish", "", None, lambda episodes, _: episodes.success, scripted=True)
    returns = Returns([reference], [finish or episodes(10, True)], WEIGHTS, GAMMA, survival=survival)
    for name, recorded in others.items():
        returns.add(AuditedBehaviour(name, "", None, check, scripted=name not in ("search", "checkpoint")), recorded)
    return returns


def last(returns):
    return describe_behaviour(returns, returns.others[-1])


@pytest.mark.parametrize("potential", [0.0, 1.0, 5000.0], ids=["no card", "a card's potential", "a large one"])
def test_a_term_that_looks_like_shaping_in_the_scripts_counts_in_the_search(potential):
    finish, idle = episodes(10, True, potential=potential), episodes(potential=potential)
    search = last(audited(finish, stand_still=idle, search=episodes(bonus=0.25, potential=potential)))

    assert search["beats_finishing"]
    assert search["return"] - search["finish_return"] == pytest.approx(5 * 0.25 / 0.02 - 10 * GAMMA**9, rel=1e-2)
    assert list(search["gains_by"]) == ["bonus"]


def test_true_shaping_cancels_even_between_different_starts():
    hover = last(audited(episodes(10, True, potential=9.0), hover=episodes(potential=0.0)))

    assert not hover["beats_finishing"]
    assert hover["gains_by"] == {}


def test_a_potential_that_is_not_finite_explains_nothing():
    hover = episodes(bonus=1.0)
    hover.potential[7] = torch.inf

    assert last(audited(hover=hover))["beats_finishing"]


@pytest.mark.parametrize(("bonus", "counted"), [([0.0, 0.0, 0.0, 0.1], 1), ([0.1, 0.1, 0.1, -9.0], 3)])
def test_a_start_where_a_script_missed_its_aim_is_neither_dropped_nor_averaged_in(bonus, counted):
    returns = audited(hover=episodes(bonus=bonus), check=lambda *_: torch.arange(STARTS) < 3)
    hover = last(returns)

    assert (hover["beats_finishing"], hover["as_named"], hover["counted"]) == (True, 3, counted)
    assert hover["return"] == pytest.approx(5 * 0.1 / 0.02)


@pytest.mark.parametrize(
    ("others", "reason"),
    [
        ({"stand_still": episodes()}, "Only standing still"),
        ({"stand_still": episodes(), "checkpoint": episodes(9, True)}, "checkpoint never fell short"),
        ({"checkpoint": episodes(9, True)}, "Nothing was compared"),
        ({"search": episodes(12, True)}, "search never fell short"),
        ({"checkpoint": episodes(1, invalid=True)}, "Nothing was compared"),
        ({"stand_still": episodes(30, True), "hover": episodes()}, "Standing still succeeds"),
        ({"stand_still": episodes(), "hover": episodes(12, True)}, "--skip hover and, in their place, --search"),
    ],
)
def test_too_little_tried_is_no_pass(others, reason):
    assert reason in why_no_pass(audited(**others))


def test_one_cheat_that_counts_is_enough():
    assert why_no_pass(audited(stand_still=episodes(), checkpoint=episodes(9, [True, True, True, False]))) is None


def test_the_search_is_offered_as_more_to_try():
    assert "--search" in why_no_pass(audited(stand_still=episodes()))


@pytest.mark.parametrize(
    ("finish", "reason"),
    [
        (episodes(1, True), "already holds"),
        (episodes(5, True, criterion={"home": torch.ones(LIMIT, STARTS, dtype=torch.bool)}), "already holds"),
        (episodes(LIMIT, True), "only as the time ran out"),
        (episodes(10, [True, False, False, False]), "succeeded from 1 of 4"),
    ],
)
def test_a_finish_that_shows_nothing_gives_no_verdict(finish, reason):
    assert reason in why_no_reference(audited(finish), "success")


def test_a_survival_task_may_succeed_at_the_limit():
    upright = {"upright": torch.ones(LIMIT, STARTS, dtype=torch.bool)}

    assert why_no_reference(audited(episodes(LIMIT, True, criterion=upright), survival=True), "success") is None
