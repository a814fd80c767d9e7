"""The measures, on a task whose answers follow from each episode's start."""

import gc
import json
import math
import statistics

import pytest
import torch

from assembly_lab.evaluation import Observer, Protocol


def steps_to_goal(row, speed=1.0):
    return math.ceil(row["distance_m"] / (0.04 * speed))


def start_ids(result):
    return [row["start_id"] for row in result.episodes]


@pytest.mark.parametrize("num_envs", [1, 5, 7, 23])
def test_rate_time_and_peak_are_right_for_any_num_envs(evaluate_puck, reference, num_envs):
    result = reference if num_envs == 5 else evaluate_puck(episodes=23, num_envs=num_envs)

    assert start_ids(result) == start_ids(reference)
    assert len(set(start_ids(result))) == 23
    for row in result.episodes:
        arrives, steps = steps_to_goal(row) <= 20, min(steps_to_goal(row), 20)
        assert (row["success"], row["terminated"], row["truncated"]) == (arrives, arrives, not arrives)
        assert row["duration_s"] == pytest.approx(0.04 * steps)
        assert row["peak_force_n"] == pytest.approx(9.81 + row["strike_m_s"] / 0.01, rel=0.005)
        assert row["return_time"] == pytest.approx(-0.04 * steps)
        assert row["return"] == pytest.approx(5 * arrives - 0.04 * steps)
        assert row["stage"] == ("near" if row["distance_m"] < 1.0 else "far")
        assert row["touched_joint_limit"] == (row["lever_m"] >= 0.995)
        assert row["lever_travel_m"] == pytest.approx(min(row["lever_m"], 1.0), abs=1e-4)


def test_the_summary_counts_the_episodes(reference):
    rows, summary = reference.episodes, reference.summary
    times = [0.04 * steps_to_goal(row) for row in rows if steps_to_goal(row) <= 20]
    forces = [9.81 + row["strike_m_s"] / 0.01 for row in rows]

    assert 5 < len(times) < 20
    assert summary["success_rate"] == len(times) / 23
    assert summary["outcomes"] == {"success": len(times), "time_out": 23 - len(times)}
    assert summary["completion_time_s"]["median"] == pytest.approx(statistics.median(times))
    assert summary["peak_force_n"]["max"] == pytest.approx(max(forces), rel=0.005)
    assert summary["over_safe_force"]["episodes"] == sum(force > 60 for force in forces)
    assert summary["touched_joint_limit"]["episodes"] == sum(row["lever_m"] >= 0.995 for row in rows) > 0
    assert summary["stages"]["far"] == sum(row["distance_m"] >= 1.0 for row in rows) > 0


def test_success_on_the_last_step_is_a_termination(evaluate_puck):
    result = evaluate_puck(protocol=Protocol(episodes=2, starts={"distance_m": (0.77, 0.79)}))

    assert [(r["steps"], r["success"], r["terminated"], r["truncated"]) for r in result.episodes] == [(20, 1, 1, 0)] * 2


def test_a_policy_that_never_succeeds_meets_the_same_starts_and_has_no_completion_time(evaluate_puck, reference):
    result = evaluate_puck(lambda seen: -torch.ones(len(seen), 1), episodes=12, num_envs=12)

    assert start_ids(result) == start_ids(reference)[:12]
    assert result.summary["completion_time_s"] == {"mean": None, "median": None, "p95": None, "max": None}
    for row in result.episodes:
        assert (row["outcome"], row["terminated"]) == (("fled", 1) if row["distance_m"] > 0.7 else ("time_out", 0))


def test_a_repeat_from_the_manifest_gives_the_same_rows(cli, tmp_path):
    (tmp_path / "mine.yaml").write_text("episodes: 7\nseed: 5\naction_delay_steps: [0, 2]\nepisode_limit_s: 0.4\n")
    words = ["--task", "Puck", "--policy", "random", "--num_envs", 3, "env.actions.slide.scale=4", "--device", "cpu"]
    assert cli("evaluate", *words, "--protocol", "mine.yaml", "--output", "first").status == 0
    (tmp_path / "mine.yaml").unlink()

    assert cli("evaluate", "--protocol", "first/manifest.json", "--device", "cpu", "--output", "again").status == 0
    assert (tmp_path / "again/episodes.csv").read_bytes() == (tmp_path / "first/episodes.csv").read_bytes()


def test_a_repeat_says_what_has_changed_since(evaluate_puck, reference, tmp_path):
    earlier = {**reference.manifest, "software": {**reference.manifest["software"], "torch": "1.0"}}
    (tmp_path / "manifest.json").write_text(json.dumps(earlier))
    result = evaluate_puck(protocol=tmp_path / "manifest.json", episodes=1, overrides=["env.sim.dt=0.02"])

    assert "env.sim.dt: 0.01 -> 0.02" in result.manifest["notes"][-1]
    assert "software.torch: 1.0 -> " in result.manifest["notes"][-1]


def test_the_manifest_states_the_conditions_and_no_folder_of_this_machine(reference, pytestconfig):
    manifest = reference.manifest

    assert manifest["success_criterion"]["params"] == {"tolerance_m": 0.0}
    assert manifest["endings"]["fled"] == {"kind": "termination", "meaning": "The puck went far the wrong way."}
    assert manifest["endings"]["time_out"]["kind"] == "truncation"
    assert (manifest["backend"], manifest["physics_rate_hz"], manifest["control_rate_hz"]) == ("ovphysx", 100, 25)
    assert (manifest["episode_limit_s"], manifest["starts"]["distance_m"]) == (0.8, [0.02, 1.2])
    assert manifest["software"]["isaaclab"] == "3.0.0"
    assert manifest["env"]["scene"]["lever"]["spawn"]["usd_path"] == ".../puck_tasks/lever.usda"
    assert str(pytestconfig.rootpath) not in json.dumps(manifest)
    assert '"/tmp' not in json.dumps(manifest)


class Recorder(Observer):
    """Keeps, for each (episode, step), the noise in the observation and the action that the env received."""

    def __init__(self):
        self.noise, self.actions = {}, {}

    def started(self, rollout):
        from puck_tasks.terms import to_goal

        self._truth = lambda: to_goal(rollout.env)[:, 0].clone()
        self._before = self._truth()

    def stepped(self, step, rows):
        noise = step.observations["policy"][:, 0] / 10 - self._before
        for slot in (step.episodes >= 0).nonzero()[:, 0]:
            key = step.episodes[slot].item(), step.steps[slot].item()
            self.noise[key], self.actions[key] = noise[slot].item(), step.actions[slot].item()
        self._before = self._truth()


class Ramp:
    """Asks for a speed of 0.01 m/s times the number of the step."""

    def __init__(self, env):
        self.steps = torch.zeros(env.num_envs, 1)

    def __call__(self, observations):
        self.steps += 1
        return 0.01 * self.steps

    def reset(self, dones):
        self.steps[dones] = 0


def test_noise_and_delay_belong_to_the_episode_and_not_to_the_env(evaluate_puck):
    protocol = Protocol(
        episodes=12, starts={"distance_m": (0.5, 1.0)}, observation_noise={"to_goal": 0.05}, action_delay_steps=(0, 2)
    )
    few, many = Recorder(), Recorder()
    result = evaluate_puck(None, make_policy=Ramp, protocol=protocol, num_envs=5, observers=[few])
    evaluate_puck(None, make_policy=Ramp, protocol=protocol, num_envs=12, observers=[many])

    assert few.noise == pytest.approx(many.noise, abs=1e-5)
    assert statistics.stdev(few.noise.values()) == pytest.approx(0.05, rel=0.15)
    delays = [row["action_delay_steps"] for row in result.episodes]
    assert set(delays) == {0, 1, 2}
    assert few.actions == pytest.approx(
        {(episode, step): 0.01 * max(1, step - delays[episode]) for episode in range(12) for step in range(1, 21)}
    )


def test_memory_does_not_grow_with_steps(evaluate_puck):
    sizes = []

    class Census(Observer):
        count = 0

        def stepped(self, step, rows):
            self.count += 1
            if self.count in (30, 130):
                gc.collect()
                sizes.append(sum(type(thing) is torch.Tensor for thing in gc.get_objects()))

    evaluate_puck("zero", episodes=14, num_envs=2, observers=[Census()])

    assert sizes[1] <= sizes[0]
