"""Late actions and noisy observations in training."""

import contextlib

import gymnasium as gym
import pytest
import torch
from isaaclab.app import launch_simulation
from isaaclab.managers import CurriculumTermCfg
from isaaclab_tasks.utils import resolve_task_config

from assembly_lab.errors import InputError
from assembly_lab.mdp.disturbances import disturb


def test_a_share_of_the_episodes_is_late_and_noisy_and_the_rest_are_untouched(trainees):
    params = {"share": 0.5, "action_delay_steps": (2, 2), "observation_noise": {"to_goal": 0.01}}
    cfg, _ = resolve_task_config("Puck-Warm", None, overrides=["env.events.start.params.starts.distance_m=[1.2,1.2]"])
    cfg.scene.num_envs, cfg.sim.device, cfg.seed = 16, "cpu", 1
    cfg.curriculum.difficulty = CurriculumTermCfg(func=disturb, params=params)
    with launch_simulation(cfg, {"device": "cpu"}), contextlib.closing(gym.make("Puck-Warm", cfg=cfg).unwrapped) as env:
        kinds = []
        for _ in range(2):
            env.reset()
            received, errors = [], []
            for step in range(1, 13):
                seen = env.step(torch.full((16, 1), step / 100))[0]["policy"]
                received.append(100 * env.action_manager.get_term("slide").raw_actions[:, 0])
                errors.append((seen / 10 - trainees.terms.to_goal(env))[:, 0])
            received, errors = torch.stack(received, dim=1).round(), torch.stack(errors, dim=1)
            late = received[:, -1] == 10
            assert 3 <= late.sum() <= 13
            assert (received[late] == torch.tensor([1, 1, *range(1, 11)])).all()
            assert (received[~late] == torch.arange(1, 13)).all()
            assert errors[late].std() == pytest.approx(0.01, rel=0.3)
            assert errors[~late].abs().max() < 1e-6
            kinds.append(late)
        assert not torch.equal(*kinds)

        for name, bad in (("action_delay_steps", (2, 1)), ("observation_noise", {"to_gaol": 0.01})):
            with pytest.raises(InputError, match=f"{name}|to_gaol"):
                disturb(CurriculumTermCfg(func=disturb, params=params | {name: bad}), env)
