"""What every registered task must do."""

import gymnasium as gym
import pytest
import torch

import assembly_lab.tasks  # noqa: F401
from assembly_lab.contract import task_offer

TASKS = [task for task in gym.registry if task.startswith("AssemblyLab-")]


@pytest.fixture(scope="module", params=TASKS)
def rig(request, open_rig):
    with open_rig(request.param, 8) as opened:
        opened.offer = task_offer(request.param)
        yield opened


def test_it_has_the_fixed_names(rig):
    env = rig.env
    assert "success" in env.reward_manager.active_terms
    assert set(rig.offer.stages) <= set(env.reward_manager.active_terms)
    assert env.scene["part_contact"].cfg.history_length == env.cfg.decimation
    endings = env.termination_manager
    assert [name for name in endings.active_terms if endings.get_term_cfg(name).time_out] == ["time_out"]


def test_the_expert_succeeds_through_the_stages_and_is_paid_once(rig):
    rig.reset()
    expert, rewards = rig.offer.expert(rig.env), rig.env.reward_manager
    assert rig.offer.stage(rig.env).max() == 0
    seen, paid = set(), 0.0
    while rig.outcomes[0] is None:
        seen.add(int(rig.offer.stage(rig.env)[0]))
        rig.step(expert(rig.observations))
        paid += dict(rewards.get_active_iterable_terms(0))["success"][0] * rig.env.step_dt
    assert {"Metrics/success_rate", "Metrics/task_reward", "Episode_Reward/effort"} <= set(rig.env.extras["log"])
    rig.run(expert, 30)
    assert set(rig.outcomes) == {"success"}
    assert max(seen) == len(rig.offer.stages) - 1
    assert paid == pytest.approx(rewards.get_term_cfg("success").weight)


def test_standing_still_ends_only_at_the_time_limit(rig):
    rig.reset()
    rig.run(0.0, 10)
    assert not rig.ended()
    rig.env.episode_length_buf[:] = rig.env.max_episode_length - 1
    rig.step()
    assert set(rig.outcomes) == {"time_out"}
    assert rig.env.reset_time_outs.all()


def test_wild_actions_keep_everything_finite_and_the_target_close(rig):
    rig.reset()
    for _ in range(20):
        hand = rig.arm.hand()
        reward = rig.step(100 * torch.randn(rig.env.num_envs, rig.arm.action_dim))
        assert reward.isfinite().all()
        assert all(group.isfinite().all() for group in rig.observations.values())
        lead = (rig.arm.processed_actions - hand).abs()[~rig.env.reset_buf].cpu()
        assert (lead <= torch.tensor(rig.arm.cfg.max_lead) + 1e-6).all()
    assert not rig.ended() & {"success", "invalid_state"}


def test_a_nan_or_a_wild_speed_ends_one_episode_as_invalid_and_that_env_recovers(rig):
    rig.reset()
    part = rig.env.scene[rig.env.cfg.part_name]
    velocity = torch.zeros(1, 6, device=rig.env.device)
    velocity[0, 2] = 50.0
    part.write_root_velocity_to_sim_index(root_velocity=velocity, env_ids=rig.ids[:1])
    action = torch.zeros(rig.env.num_envs, rig.arm.action_dim)
    action[1] = torch.nan
    assert rig.step(action).isfinite().all()
    assert rig.outcomes[:2] == ["invalid_state"] * 2
    assert not any(rig.outcomes[2:])
    rig.outcomes = [None] * rig.env.num_envs
    rig.run(0.0, 3)
    assert not rig.ended()
    assert all(group.isfinite().all() for group in rig.observations.values())
