"""Success that ends no episode, and direct tasks. At 1 m/s the puck covers 0.04 m a step, for at most 20 steps."""

import json
import math

import pytest
import torch

from assembly_lab.errors import InputError
from assembly_lab.evaluation import Observer
from assembly_lab.results.comparison import compare
from assembly_lab.runtime.logged_means import LoggedMeans
from assembly_lab.runtime.request import Request, repeating
from assembly_lab.runtime.setup import prepare

OPTIONS = {"task": "Puck-Logging", "episodes": 15, "num_envs": 5}
NEAR = "puck_tasks.variants:near"


class Upstream(Observer):
    """Adds up the task's own figure over the steps on which no env is idle."""

    def __init__(self):
        self.theirs = self.ours = 0.0

    def started(self, rollout):
        self.env = rollout.env

    def stepped(self, step, rows):
        if rows and len(rows) == step.done.sum():
            self.theirs += float(self.env.extras["log"]["Metrics/success_rate"]) * len(rows)
            self.ours += sum(row["success"] for row in rows)


def first_near(row):
    """The step after which the puck is first within 0.1 m."""
    return max(1, math.floor((row["distance_m"] - 0.1) / 0.04) + 1)


def times(result):
    return [row["completion_time_s"] for row in result.episodes]


def dynamics(result):
    return [(row["outcome"], row["steps"], row["return"]) for row in result.episodes]


@pytest.fixture(scope="module")
def logged(evaluate_puck):
    result = evaluate_puck(observers=[watch := Upstream()], **OPTIONS)
    assert watch.ours == pytest.approx(watch.theirs) != 0
    return result


def test_with_no_success_term_each_episode_gets_what_the_task_logs_and_the_time_it_was_first_met(logged):
    expected = [0.04 * first_near(row) if first_near(row) <= 20 else None for row in logged.episodes]

    assert times(logged) == pytest.approx(expected)
    assert [row["success"] for row in logged.episodes] == [time is not None for time in expected]
    assert set(logged.summary["outcomes"]) == {"overshot", "time_out"}
    assert logged.summary["completion_time_s"]["max"] == pytest.approx(max(filter(None, expected)))
    assert logged.summary["success_at_start"] == expected.count(0.04) / 15 > 0
    threshold = {"env.rewards.arrival.params.success_threshold": 0.1}
    assert logged.manifest["success_criterion"] == {
        "term": "Metrics/success_rate",
        "func": "logged",
        "params": threshold,
        "kind": "logged",
    }


def test_a_function_is_met_once_or_at_the_end_and_changes_no_episode(logged, evaluate_puck):
    end = evaluate_puck(success=NEAR, success_when="end", **OPTIONS)

    stays = [abs(row["distance_m"] - 0.04 * row["steps"]) < 0.1 for row in end.episodes]
    assert 0 < sum(stays) < logged.summary["successes"]
    assert times(end) == [time if stay else None for time, stay in zip(times(logged), stays, strict=True)]
    assert dynamics(end) == dynamics(logged)
    with pytest.raises(InputError, match="success_criterion"):
        compare(logged, [end])
    with pytest.raises(InputError, match=f"may not choose code.*--success {NEAR}"):
        repeating(Request(), end.folder / "manifest.json", end.folder)
    assert repeating(Request(success=NEAR), end.folder / "manifest.json", end.folder).success_when == "end"


@pytest.mark.parametrize("metric", ["distance", pytest.param("closest", marks=pytest.mark.slow)])
def test_a_command_s_metric_never_counts_before_it_is_computed(metric, logged, evaluate_puck):
    result = evaluate_puck(success=f"goal.{metric} < 0.1", **OPTIONS)

    # The last step's state is reset before the command sees it.
    met = [first_near(row) < row["steps"] for row in result.episodes]
    assert [row["success"] for row in result.episodes] == met
    known = [time if seen and metric == "distance" else None for time, seen in zip(times(logged), met, strict=True)]
    assert times(result) == known
    again = repeating(Request(), result.folder / "manifest.json", result.folder)
    assert (again.success, again.success_when, again.success_term) == (f"goal.{metric}<0.1", "once", None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"success": "goal.distance"}, "is not a criterion"),
        ({"success": "gaol.distance<1"}, "Did you mean goal?"),
        ({"success": "puck_tasks.variants:far"}, "Cannot import"),
        ({"success": NEAR, "success_term": "overshot"}, "not both"),
        ({"success_when": "end"}, "own rule decides"),
        ({"task": "Puck-Direct", "success_term": "arrived"}, "goes with --success"),
    ],
)
def test_a_criterion_that_cannot_be_used_is_refused_before_the_simulator_starts(options, message):
    with pytest.raises(InputError, match=message):
        prepare(Request(**{"task": "Puck-Logging", "policy": "zero", "device": "cpu", **options}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"success": "goal.distanse<1"}, "Did you mean distance?"),
        ({"success": lambda env: torch.zeros(env.num_envs)}, "returned torch.float32"),
        ({"task": "Puck-Foreign"}, "does not log Metrics/success_rate.*terms are fled, arrived"),
    ],
)
def test_what_only_the_env_shows_is_refused_too(options, message, evaluate_puck):
    with pytest.raises(InputError, match=message):
        evaluate_puck("zero", **OPTIONS | options)


def test_a_success_threshold_that_was_eased_for_training_is_not_restored():
    from assembly_lab.config.table import Role, Roles

    assert Roles()("env.rewards.object_goal_tracking.params.success_threshold") is Role.TEST
    assert Roles()("env.rewards.object_goal_tracking.params.std") is Role.REWARD


def test_only_a_true_mean_is_traced_to_its_values():
    flags, ids = torch.tensor([True, False, True, True]), torch.tensor([0, 1, 3])
    with LoggedMeans(4) as means:
        mean, share = flags[ids].float().mean(), float(flags.sum() / 4)
        halved, moving = flags.float().mean() / 2, 0.9 * 0.5 + 0.1 * flags.float().mean()
        flags[ids] = False

    assert (means.source(mean).values.tolist(), means.source(share).values.tolist()) == ([1, 0, 1], [1, 0, 1, 1])
    assert means.source(mean).flags is flags
    assert [means.source(value) for value in (halved, moving, mean.clone(), None)] == [None] * 4


def test_a_direct_task_gets_success_force_and_a_comparison(evaluate_puck, cli):
    options = {"task": "Puck-Direct", "episodes": 12, "num_envs": 6, "force_sensor": "puck"}
    fast, slow = (evaluate_puck(lambda seen, v=speed: v + 0 * seen["policy"], **options) for speed in (1.0, 0.2))

    # In 10 steps it covers 0.4 m, and it is paid 1 for each step that it ends past the goal.
    assert [row["success"] for row in fast.episodes] == [1, 1, 1, 1, 0, 0] * 2
    assert [row["return"] for row in fast.episodes] == [109, 107, 104, 102, 100, 100] * 2
    assert fast.summary["outcomes"] == {"time_out": 12}
    assert fast.summary["peak_force_n"]["median"] == pytest.approx(9.81, rel=0.05)
    assert (fast.summary["completion_time_s"]["mean"], fast.summary["touched_joint_limit"]) == (None, None)
    assert any("no managers" in note for note in fast.manifest["notes"])
    assert json.loads(cli("compare", slow.folder, fast.folder, "--json").out)["success_difference"] == pytest.approx(
        0.5
    )
    assert "no reward manager" in cli("audit", "--task", "Puck-Direct").err


@pytest.mark.parametrize("group", [lambda row: {"a": row}, lambda row: row.numpy()], ids=["dict", "array"])
def test_a_direct_task_s_observations_are_copied_whatever_holds_them(group, evaluate_puck, monkeypatch):
    from puck_tasks.direct import DirectPuck

    row, seen = torch.zeros(2, 1), []
    monkeypatch.setattr(DirectPuck, "_get_observations", lambda env: {"policy": group(row.add_(1))})

    def keep(observations):
        seen.append(observations)
        return torch.zeros(2, 1)

    evaluate_puck(keep, "Puck-Direct", episodes=2, num_envs=2)

    assert [next(iter(each.values(True, True)))[0].item() for each in seen] == list(range(1, 11))


def test_a_direct_task_s_episode_ends_when_an_action_is_not_a_number(evaluate_puck):
    def fail_once_in_env_1(env):
        return lambda _: torch.where(env.episode_length_buf == torch.tensor([-1, 2]), math.nan, 1.0)[:, None]

    options = {"episodes": 4, "num_envs": 2, "success": lambda env: env.episode_length_buf > 0}
    result = evaluate_puck(None, "Puck-Direct", make_policy=fail_once_in_env_1, **options)

    ended = [(row["outcome"], row["steps"], row["success"]) for row in result.episodes]
    assert ended == [("time_out", 10, 1), ("invalid_state", 3, 0)] * 2


def test_a_joint_limit_s_alarm_names_its_joint(reference):
    touched = [row["lever_m"] >= 0.995 for row in reference.episodes]

    assert [row["joints_at_limit"] for row in reference.episodes] == ["slide" if each else None for each in touched]
    assert f"touched a limit: slide in {sum(touched)}." in (reference.folder / "report.html").read_text()
