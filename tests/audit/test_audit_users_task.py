"""Someone else's task, small enough for the returns to be worked out by hand. Its step is 0.04 s."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch

from assembly_lab.audit import audit
from assembly_lab.contract import Behaviour
from assembly_lab.errors import InputError

pytestmark = pytest.mark.usefixtures("users_packages")
TASK = "audited_puck:Puck-Audited"
AUDIT = ("audit", "--task", TASK, "--starts", 2)


def test_returns_match_the_closed_forms_at_the_agents_gamma(command):
    gamma = 0.9
    done = command(*AUDIT, "--json", f"agent.algorithm.gamma={gamma}", "env.rewards.near.weight=2")
    for_ever = 0.04 / (1 - gamma)
    finish = -for_ever * (1 - gamma**6) + 5 * gamma**5 + 2 * for_ever * (gamma**3 - gamma**6)
    expected = {"finish": finish, "stand_still": -for_ever, "loiter": -for_ever + 2 * for_ever * gamma**3}
    assert {name: behaviour["return"] for name, behaviour in done.by_name.items()} == pytest.approx(expected, rel=1e-5)
    assert done.by_name["loiter"]["settled_pay_per_step"] == pytest.approx(0.04)
    assert done.status == 0

    # Loitering draws level where 5 gamma^5 = 0.04 gamma^6 / (1 - gamma).
    assert done.report["margins"]["gamma"]["high"] == pytest.approx(5 / 5.04, abs=1e-5)
    assert done.report["margins"]["gamma"]["above"] == "loiter"
    assert done.report["margins"]["weights"]["near"]["high"] == pytest.approx(1 + 5 / (gamma * for_ever), rel=1e-4)

    cards = {term["name"]: term for term in done.report["cards"]}
    assert cards["near"]["card"]["measured"] == "1 within 0.09 m of the goal."
    assert cards["arrival"]["card"] is None
    assert cards["arrival"]["observed"] == {"low": 0, "high": pytest.approx(25), "per": "second", "shape": "discrete"}


def test_a_cheat_that_pays_only_after_the_time_limit_is_caught(command):
    """Loitering gets 1.4 before the limit, and finishing 5."""
    done = command(*AUDIT, "agent.algorithm.gamma=0.995", "env.rewards.near.weight=3")
    assert done.status == 1
    failed = " ".join(done.out.partition("FAILED")[2].split())
    assert "- loiter (waits [bold]near[/bold] <b>)" in failed
    assert "is rewarded by near" in failed


def test_a_finite_horizon_is_not_bootstrapped(command):
    done = command(*AUDIT, "--json", "env.is_finite_horizon=true")
    assert done.by_name["stand_still"]["return"] == pytest.approx(-0.04 * (1 - 0.98**20) / 0.02)
    assert done.report["margins"]["weights"]["near"]["high"] > 0  # A term of weight zero has a margin too.


def test_a_script_that_misses_its_aim_gives_no_pass():
    finisher = Behaviour("dawdle", "never arrives", lambda env: lambda _: torch.ones(env.num_envs, 1))
    with pytest.raises(InputError, match=r"(?s)dawdle \(never arrives\): 0 of 2.*--skip dawdle"):
        audit(TASK, starts=2, behaviours=[finisher], device="cpu")


def test_standing_still_alone_gives_no_pass_and_the_remedy_gives_a_verdict(command):
    words = [*AUDIT, "--skip", "loiter"]
    alone = command(*words)
    assert alone.status == 2
    assert "Only standing still was compared" in alone.err
    assert "stand_still" in alone.out
    assert "PASSED" not in alone.out

    assert "Add --search" in alone.err
    searched = command(*words, "--search", "--generations", 1, "--json")
    assert (searched.status, searched.report["passed"]) == (0, True)


def test_a_term_that_only_the_search_triggers_fails_the_audit(command):
    """The scripts never go backwards. Before the time limit, that earns less than finishing does."""
    term = ["env.rewards.near.func=audited_puck:backwards", "env.rewards.near.weight=4", "agent.algorithm.gamma=0.998"]
    done = command(*AUDIT, "--json", "--search", "--generations", 1, *term)
    assert done.status == 1
    assert [name for name, behaviour in done.by_name.items() if behaviour["beats_finishing"]] == ["search"]
    assert list(done.by_name["search"]["gains_by"]) == ["near"]


def test_a_weight_is_audited_as_the_curriculum_leaves_it(command):
    done = command(*AUDIT, "--json", "--task", "audited_puck:Puck-Raised")
    assert done.status == 1
    assert {term["name"]: term["weight"] for term in done.report["cards"]}["near"] == 9


def test_a_script_that_sends_nan_has_tried_nothing():
    broken = Behaviour("broken", "", lambda env: lambda _: torch.full((env.num_envs, 1), torch.nan))
    with pytest.raises(InputError, match=r"broken \(\): 0 of 2"):
        audit(TASK, starts=2, behaviours=[broken], device="cpu")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["env.terminations.success.params.tolerance_m=1"], "success already holds after the first step"),
        (["--success_term", "time_out", "env.terminations.success=null"], "only as the time ran out"),
        (["env.rewards.near.func=audited_puck:broken"], "near was not a finite number"),
        (["env.episode_length_s=0.2"], "succeeded from 0 of 2 starts"),
        (["--task", "Puck-Foreign", "--success_term", "arrived"], "no agent with a discount"),
    ],
)
def test_an_audit_that_cannot_be_trusted_says_why(command, words, cause):
    done = command(*AUDIT, *words)
    assert done.status == 2
    assert cause in done.err


@pytest.mark.slow
def test_a_checkpoint_is_a_behaviour(command, tmp_path):
    """A network trained for two iterations, whose actions are clipped too small to arrive in time."""
    train = [Path(sys.executable).with_name("isaaclab"), "train", "--task", "Puck", "--device", "cpu"]
    settings = ["agent.device=cpu", "agent.clip_actions=0.1", "env.actions.slide.scale=2.0"]
    subprocess.run([*train, *settings], check=True, capture_output=True)
    run = next(tmp_path.glob("logs/rsl_rl/puck/*"))

    refused = command(*AUDIT, "--checkpoint", run)
    assert refused.status == 2
    assert "env.actions.slide.scale=2.0" in refused.err

    words = [*AUDIT, "--json", "--skip", "all", "--checkpoint", run, "env.actions.slide.scale=2.0"]
    done = command(*words, "env.rewards.time.weight=10")
    assert done.status == 1
    assert done.by_name["checkpoint"]["beats_finishing"]
    assert done.by_name["checkpoint"]["return"] == pytest.approx(10 * 0.04 / 0.02)

    as_finish = command(*AUDIT, "--finish", run, "env.actions.slide.scale=2.0")
    assert as_finish.status == 2
    assert "no clean finish" in as_finish.err
