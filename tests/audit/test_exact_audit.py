"""``audit --exact``: the puck, whose answers can be worked out by hand, and the gear under each reward design."""

import functools
import tempfile

import pytest
from PIL import Image

from assembly_lab.audit.api import InconclusiveAudit, audit

PUCK = ("--task", "modelled_puck:Puck-Modelled", "--exact", "--starts", 2)


def test_the_weight_at_which_the_puck_stops_finishing_is_the_one_worked_out_by_hand(command, users_packages):
    """Waiting by the goal earns (w - 1) dt / (1 - gamma), and the last step 5 + (w - 1) dt: equal at this w."""
    turning = 1 + 5 * (1 - 0.98) / (0.98 * 0.04)
    done = command("audit", *PUCK, "--json", "env.rewards.near.weight=2")
    exact = done.report["exact"]
    assert (done.status, exact["finishes"], exact["simulator"]) == (0, True, {"outcomes": {"finishes": 2}, "agrees": 2})
    assert exact["weights"]["near"]["high"] == pytest.approx(turning, rel=0.01)
    assert exact["bias"] == pytest.approx({"best": 0.98**5, "optimum": 0.98**5, "share_lost": 0, "extra_steps": 0})
    assert Image.open(exact["picture"]).width > 500

    done = command("audit", *PUCK, "--output", "again", "env.rewards.near.weight=5")
    said = " ".join(done.out.split())
    assert done.status == 1
    assert "it waits at distance_m 0.06" in said
    assert "gains by near" in said
    assert "gives up 100.0% of the success reward" in said


def test_a_task_with_no_model_is_refused(command, users_packages):
    done = command("audit", "--task", "audited_puck:Puck-Audited", "--exact")
    assert (done.status, "--exact needs a small model" in done.err) == (2, True)


@functools.cache
def gear(design):
    with tempfile.TemporaryDirectory() as folder:
        try:
            overrides = [f"presets={design}", "env.episode_length_s=8"]
            return audit(None, overrides, starts=2, skip=["all"], exact=True, output=folder, device="cpu")
        except InconclusiveAudit as error:
            return error.report


def test_under_potential_based_shaping_the_optimum_is_the_sparse_one_in_every_state():
    exact = gear("potential")["exact"]
    assert exact["same_as_sparse"] == exact["states"] > 2000
    assert (exact["finishes"], exact["bias"]["share_lost"], exact["simulator"]["agrees"]) == (True, 0, 2)
    assert set(exact["unpriced"]) == {"effort", "joint_limit"}


@pytest.mark.parametrize(("design", "outcome"), [("closeness_bonus", "waits"), ("move_bonus", "loops")])
def test_a_bonus_keeps_the_optimum_from_finishing_in_the_model_and_the_simulator(design, outcome):
    report = gear(design)
    assert (report["passed"], report["exact"]["finishes"], report["exact"]["outcome"]) == (False, False, outcome)
    assert report["exact"]["simulator"] == {"outcomes": {outcome: 2}, "agrees": 2}


def test_a_distance_cost_finishes():
    exact = gear("distance_cost")["exact"]
    assert (exact["finishes"], exact["simulator"]["outcomes"]) == (True, {"finishes": 2})
    assert 0 <= exact["bias"]["share_lost"] < 0.1
