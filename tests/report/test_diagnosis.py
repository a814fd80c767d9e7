"""The reading of made-up results."""

import numpy as np
import pytest
from made_up import LIMIT_STEPS, episode, stuck, write_result

from assembly_lab.cli.display import main_failure
from assembly_lab.report.evidence import Evidence
from assembly_lab.report.examples import representatives
from assembly_lab.report.factors import factors
from assembly_lab.report.hacks import hacking_signs
from assembly_lab.report.reward_charts import predictions
from assembly_lab.results.statistics import spread_p_value

HACKS = {
    None: lambda i, _: stuck() if i % 4 == 0 else episode(20 + i),
    "Failures out-earn successes": lambda i, _: episode(9, False, guide=2, outcome="dropped") if i < 2 else episode(),
    "Time piles up, and is paid": lambda i, _: stuck(guide=0.02) if i < 8 else episode(),
    "One term dominates": lambda i, _: episode(guide=1),
    "Slower episodes earn more": lambda i, _: episode(20 + 2 * i, guide=0.1),
    "Joints at their limits": lambda i, _: episode(at_limit=i % 2),
}


@pytest.mark.parametrize("hack", HACKS)
def test_each_sign_is_raised_by_its_own_hack_alone(tmp_path, hack):
    signs = hacking_signs(Evidence(write_result(tmp_path, 32, HACKS[hack])))

    assert [sign.name for sign in signs if sign.found] == ([hack] if hack else [])


def test_failures_are_grouped_and_a_rare_one_has_its_trace(tmp_path):
    def choose(index, _):
        return (
            stuck(stage=0, outcome="dropped", guide=0.5) if index == 900 else stuck() if index % 10 == 1 else episode()
        )

    evidence = Evidence(write_result(tmp_path, 1000, choose))
    chosen = representatives(evidence)

    assert evidence.funnel() == {"far": 1000, "near": 999, "in": 899}
    assert evidence.dominant_failure() == (
        "100 of the 101 failures, the largest group, got as far as the near stage and ended by time_out. "
        "The counts that follow are of 26 whose states were kept. At the end, 26 were stuck there. "
        "Parts of success unmet: home in 26. The rest: 1 dropped at far."
    )
    assert chosen[900] == ["Typical dropped at far", "Best-paid failure"]
    assert "Highest force" in chosen[max(evidence.rows, key=lambda row: row["peak_force_n"])["episode"]]
    assert chosen.keys() <= evidence.traces.keys()


def path(*stages):
    """Equal shares of the time limit."""
    return np.repeat(stages, LIMIT_STEPS // len(stages)).tolist()


def test_the_main_failure_counts_what_it_states_and_tells_lost_parts_from_stuck_ones(tmp_path):
    plans = [stuck(stage=2)] * 8 + [stuck(stage=2, home=True)] * 2 + [stuck(stage=2, path=path(1, 2, 0))] * 3
    plans += [stuck(stage=1, path=path(1, 0)), episode()]
    meanings = {"home": "Within $reach_m m of home, for $5 or $nothing."}
    result = write_result(tmp_path, 15, lambda i, _: plans[i], carrying_stages=["near"], criterion_meanings=meanings)
    chosen = {title: index for index, titles in representatives(Evidence(result)).items() for title in titles}

    assert main_failure(result).splitlines() == [
        "13 of the 14 failures, the largest group, got as far as the in stage and ended by time_out. "
        "At the end, 10 were stuck there and 3 lost the part. Parts of success unmet: home in 11. "
        "The rest: 1 time_out at near; 1 of those lost the part.",
        "  home: Within 0.002 m of home, for $5 or $nothing.",
    ]
    assert chosen["Typical time_out at in"] < 10 <= chosen["Typical lost part"]


@pytest.mark.parametrize(
    ("plan", "carrying", "words"),
    [
        ({"path": path(1, 2, 0)}, [], "At the end, 1 fell back to the far stage."),
        ({"path": path(1, 2, 1)}, ["near", "in"], "At the end, 1 fell back to the near stage."),
        ({"path": path(2, 0, 2)}, ["in"], "At the end, 1 was stuck there."),
        ({"path": [2] * 149 + [0]}, ["in"], "At the end, 1 was stuck there."),
        ({"path": [1] * 145 + [2] * 5}, [], "At the end, 1 had only just got there."),
        ({"path": [2] * 149 + [0], "outcome": "dropped"}, ["in"], "At the end, 1 lost the part."),
        ({"outcome": "dropped"}, ["in"], ""),
    ],
    ids=["no carrying stages", "still held", "picked up again", "a flicker", "slow", "lost and ended", "ended"],
)
def test_a_failure_is_called_stuck_or_lost_only_when_it_is(tmp_path, plan, carrying, words):
    result = write_result(tmp_path, 1, lambda *_: stuck(stage=2, **plan), carrying_stages=carrying)

    assert Evidence(result).groups[0].account() == f"{words} Parts of success unmet: home in 1.".strip()


def test_the_variable_that_decides_comes_first_even_when_both_its_ends_fail(tmp_path):
    found = factors(write_result(tmp_path, 128, lambda _, v: stuck() if abs(v[7] - 0.5) > 0.4 else episode()))

    assert [factor.name for factor in found if factor.telling] == [found[0].name] == ["v7_m"]
    assert [each.rate < 1 for each in found[0].bins] == [True, False, False, False, False, True]


@pytest.mark.parametrize("rate", [0.5, 0.98])
def test_chance_is_seldom_taken_for_a_cause(rate):
    wins = np.random.default_rng(1).binomial(20, rate, size=(300, 6))

    assert np.mean([spread_p_value(row, [20] * 6)[0] < 0.05 for row in wins]) < 0.075


def test_the_critic_is_set_against_the_discounted_return_where_it_was_seen(tmp_path):
    evidence = Evidence(write_result(tmp_path, 2, lambda i, _: stuck(guide=1) if i else episode(3, guide=1)))
    won, cut_off = (predictions(evidence.rows[index], evidence.traces[index], 0.5) for index in (0, 1))

    assert won[:, :2] == pytest.approx(np.array([[0.1, 1 + 0.5 + 11 / 4], [0.2, 1 + 11 / 2], [0.3, 11]]))
    assert len(cut_off) == 149
