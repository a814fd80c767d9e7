"""The reward presets, the shaping's telescoping, annealing, and the warning during training."""

import contextlib
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from isaaclab.app import launch_simulation
from isaaclab_tasks.utils import resolve_task_config

import assembly_lab.tasks  # noqa: F401
from assembly_lab.contract import task_offer
from assembly_lab.mdp.hack_warning import Trend, Window
from assembly_lab.mdp.rewards import shaping_reward

GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"


def config(task, *overrides):
    return resolve_task_config(task, "rsl_rl_cfg_entry_point", overrides=list(overrides))[0]


@contextlib.contextmanager
def gear_env(num_envs, *overrides):
    cfg = config(GEAR, *overrides)
    cfg.scene.num_envs, cfg.sim.device, cfg.seed = num_envs, "cpu", 0
    with launch_simulation(cfg, {"device": "cpu"}), contextlib.closing(gym.make(GEAR, cfg=cfg).unwrapped) as env:
        env.reset()
        yield env


def behaviour(name):
    return next(behaviour for behaviour in task_offer(GEAR).behaviours if behaviour.name == name)


@pytest.mark.parametrize(("task", "term"), [(GEAR, "seat"), (VIAL, "insert")])
@pytest.mark.parametrize("design", ["potential", "sparse", "distance_cost", "closeness_bonus", "move_bonus"])
def test_a_weight_can_be_overridden_in_every_design_and_does_not_leak(task, term, design):
    before = getattr(config(task, f"presets={design}").rewards, term).weight
    assert getattr(config(task, f"presets={design}", f"env.rewards.{term}.weight=7").rewards, term).weight == 7
    assert getattr(config(task, f"presets={design}").rewards, term).weight == before
    assert (before == 0) == (design == "sparse")


def test_presets_combine_and_annealing_is_opt_in():
    cfg = config(VIAL, "presets=tight,distance_cost,anneal")
    assert cfg.parts.round_openings
    assert cfg.rewards.lift.func.__name__ == "distance_cost"
    assert cfg.curriculum.anneal.params["terms"] == list(task_offer(VIAL).stages)
    assert config(VIAL).curriculum.anneal is None
    assert config(GEAR).curriculum.anneal is None


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(0, 1), min_size=2, max_size=300), st.floats(0.5, 1.0), st.booleans())
def test_shaping_telescopes_over_any_potentials(potentials, gamma, terminates):
    phi = torch.tensor(potentials, dtype=torch.float64)
    steps = torch.arange(len(phi) - 1, dtype=torch.float64)
    rewards = shaping_reward(phi[:-1], phi[1:], (steps == steps[-1]) & terminates, gamma)
    left = 0.0 if terminates else gamma ** len(steps) * potentials[-1]
    assert (gamma**steps * rewards).sum().item() == pytest.approx(left - potentials[0], abs=1e-9)


def test_shaping_telescopes_in_the_simulator_through_partial_resets():
    """After every step of every env, the discounted pay so far is gamma^t phi(now) - phi(start)."""
    gamma, random = 0.9, torch.Generator().manual_seed(7)
    stages, endings = task_offer(GEAR).stages, set()
    with gear_env(24, f"env.gamma={gamma}", "env.episode_length_s=1", "env.curriculum.difficulty.params.up=0.5") as env:

        def potential():
            return sum(getattr(env.cfg.rewards, name).weight * env.state.progress[name] for name in stages)

        # The env resets before a step returns, so the last state of an episode has to be read on the way.
        last = {}
        reset = env._reset_idx
        env._reset_idx = lambda env_ids: (last.update(phi=potential()), reset(env_ids))
        expert, noise = behaviour("finish").policy(env), torch.linspace(0, 2, env.num_envs)[:, None]
        start, paid, discount = potential(), torch.zeros(env.num_envs), torch.ones(env.num_envs)
        for _ in range(50):
            behaviour("quit_early").interfere(env, (torch.rand(env.num_envs, generator=random) < 0.02).nonzero()[:, 0])
            _, _, terminated, truncated, _ = env.step(expert(None) + noise * torch.randn(24, 4, generator=random))
            paid += discount * env.reward_manager._step_reward[:, : len(stages)].sum(dim=1) * env.step_dt
            discount *= gamma
            now = torch.where(truncated, last.get("phi", start), potential()) * ~terminated
            torch.testing.assert_close(paid, discount * now - start, atol=1e-4, rtol=0)

            manager = env.termination_manager
            endings |= {name for name in manager.active_terms if manager.get_term(name).any()}
            by_hand = torch.rand(env.num_envs, generator=random) < 0.02
            if by_hand.any():
                env.reset(env_ids=by_hand.nonzero()[:, 0].int())
                endings.add("by hand")
            new = terminated | truncated | by_hand
            start, paid, discount = torch.where(new, potential(), start), paid * ~new, discount.masked_fill(new, 1.0)
    assert endings >= {"success", "gear_dropped", "time_out", "by hand"}


def test_annealing_fades_the_guidance_and_nothing_else():
    schedule = ["env.curriculum.anneal.params.start_step=4", "env.curriculum.anneal.params.end_step=12"]
    with gear_env(1, "presets=anneal", "env.episode_length_s=0.13", "env.rewards.align=null", *schedule) as env:
        seen = {}
        for step in range(1, 16):
            env.step(torch.zeros(1, 4))
            seen[step] = [env.reward_manager.get_term_cfg(name).weight for name in ("approach", "seat", "success")]
        assert [seen[step] for step in (4, 8, 12, 14)] == [[3, 2, 10], [1.5, 1, 10], [0, 0, 10], [0, 0, 10]]
        assert env.reward_manager._step_reward[0, :3].tolist() == [0, 0, 0]


def warnings_for(windows):
    trend = Trend(min_rise=1.0)
    return [text for total, error, success in windows if (text := trend.update(Window({"a": total}, error, success)))]


@pytest.mark.parametrize(
    "windows",
    [
        pytest.param([(0, 0.1, 0.0), (3, 0.1, 0.2), (6, 0.1, 0.5), (9, 0.1, 0.8)], id="success climbs too"),
        pytest.param([(0, 0.1, 0.98), (3, 0.1, 0.98), (6, 0.1, 0.98)], id="a solved task gets faster"),
        pytest.param([(0, 2.0, 0.0), (3, 2.0, 0.0), (4, 2.0, 0.0)], id="noise"),
        pytest.param([(0, 0.1, 0.0), (3, 0.1, 0.0), (0.2, 0.1, 0.0), (3, 0.1, 0.0)], id="blips"),
        pytest.param([(0, 0.0, 0.0), (0.3, 0.0, 0.0), (0.6, 0.0, 0.0)], id="a trifle"),
    ],
)
def test_no_warning_when(windows):
    assert warnings_for(windows) == []


@pytest.mark.parametrize("success", [(0, 0, 0, 0), (0.95, 0.6, 0.3, 0.1)])
def test_one_warning_when_the_return_climbs_alone(success):
    assert len(warnings_for(zip((0, 3, 6, 6.5), [0.1] * 4, success, strict=True))) == 1


def test_the_warning_fires_in_the_env_when_a_policy_turns_to_hovering(caplog):
    with gear_env(32, "presets=closeness_bonus", "env.episode_length_s=1.2", "env.curriculum.difficulty=null") as env:
        hover, counts = behaviour("hover").policy(env), []
        for episode in range(3):
            for _ in range(env.max_episode_length):
                log = env.step(hover(None) * (episode > 0))[4]["log"]
            counts.append(log["Curriculum/hack_warnings"])
    assert counts == [0, 0, 1]
    assert "while success went from 0% to 0%" in caplog.text


@pytest.mark.slow
def test_training_on_the_closeness_bonus_prints_the_warning(tmp_path):
    train = [Path(sys.executable).with_name("isaaclab"), "train", "--task", GEAR, "--device", "cpu"]
    size = ["--num_envs", "64", "--max_iterations", "24", "agent.device=cpu", "env.episode_length_s=3"]
    overrides = ["presets=closeness_bonus", "env.curriculum.difficulty=null"]
    done = subprocess.run([*train, *size, *overrides], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "The return climbed from" in done.stdout + done.stderr
