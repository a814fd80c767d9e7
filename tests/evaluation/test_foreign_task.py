"""A task that was written with no thought of the evaluator."""

import json

import pytest
import torch

from assembly_lab.evaluation import Observer

OPTIONS = {"task": "Puck-Foreign", "success_term": "arrived", "episodes": 9, "num_envs": 4}


def forwards(observations):
    return torch.ones_like(observations["policy"])


@pytest.fixture(scope="module")
def foreign(evaluate_puck):
    class OwnSensor(Observer):
        def started(self, rollout):
            assert rollout.env.scene["touch"].cfg.history_length == 0

    return evaluate_puck(forwards, force_sensor="touch", observers=[OwnSensor()], **OPTIONS)


def test_force_is_per_tick_without_history_and_the_limit_holds_without_a_time_out(foreign):
    assert [row["peak_force_n"] for row in foreign.episodes] == pytest.approx([9.81 + 50] * 9, rel=0.005)
    assert set(foreign.summary["outcomes"]) == {"arrived", "time_out"}
    assert {row["steps"] for row in foreign.episodes if row["truncated"]} == {20}
    assert len({row["start_id"] for row in foreign.episodes}) == 9
    assert foreign.summary["stages"] is None


def test_with_no_sensor_or_reward_they_are_null_and_the_comparison_is_unpaired(cli, foreign):
    words = ["--task", "Puck-Foreign", "--policy", "zero", "--success_term", "arrived", "--episodes", 9]
    done = cli("evaluate", *words, "--device", "cpu", "--output", "still", "--json", "env.rewards=null")

    assert json.loads(done.out)["peak_force_n"] == {"mean": None, "median": None, "p95": None, "max": None}
    assert json.loads(done.out)["return"]["mean"] is None
    assert "Choose one of touch with --force_sensor" in done.err
    assert "draws its own starts" in done.err
    answer = json.loads(cli("compare", "still", foreign.folder, "--json").out)
    assert (answer["paired"], answer["peak_force_n"]) == (False, None)
    assert answer["success_difference"] == foreign.summary["success_rate"]


def test_resuming_does_not_swap_slow_episodes_for_new_draws(evaluate_puck, foreign, tmp_path):
    class Interrupt(Observer):
        def stepped(self, step, rows):
            if rows:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate_puck(forwards, force_sensor="touch", output=tmp_path, observers=[Interrupt()], **OPTIONS)

    assert evaluate_puck(forwards, task=None, output=tmp_path, resume=True).episodes == foreign.episodes
