"""A user's own task, with its own behaviours and a card. The puck starts 0.22 m away, six steps from its goal."""

import gymnasium as gym
import torch
from isaaclab.managers import CurriculumTermCfg, EventTermCfg, RewardTermCfg
from isaaclab.utils import configclass
from puck_tasks import terms
from puck_tasks.env_cfg import PuckEnvCfg

from assembly_lab.contract import Behaviour, RewardCard, TaskOffer

MARKUP = "[bold]near[/bold] <b>"


@RewardCard("1 within 0.09 m of the goal.", low=0.0, high=1.0, discrete=True)
def near_goal(env):
    return (terms.to_goal(env)[:, 0] < 0.09).float()


def backwards(env):
    return (terms.to_goal(env)[:, 0] > 0.23).float()


def broken(env):
    return torch.where(env.episode_length_buf == 9, torch.nan, 0.0)


def wait_near_goal(env):
    return lambda observations: (terms.to_goal(env) > 0.08).float()


def waited_near_goal(episodes, finish):
    return episodes.truncated & (episodes.stage[episodes.settled] == 1).all(dim=0)


OFFER = TaskOffer(
    expert=terms.OFFER.expert,
    stages=terms.OFFER.stages,
    stage=terms.OFFER.stage,
    behaviours=(Behaviour("loiter", f"waits {MARKUP}", wait_near_goal, waited_near_goal),),
)


@configclass
class AuditedPuckEnvCfg(PuckEnvCfg):
    def __post_init__(self):
        super().__post_init__()
        self.events.start.params["starts"]["distance_m"] = (0.22, 0.22)
        self.rewards.near = RewardTermCfg(func=near_goal, weight=0.0)


def raise_near(env, env_ids):
    env.reward_manager.get_term_cfg("near").weight = min(env.common_step_counter / 1000, 9.0)


@configclass
class RaisedPuckEnvCfg(AuditedPuckEnvCfg):
    def __post_init__(self):
        super().__post_init__()
        self.curriculum = {"raise_near": CurriculumTermCfg(func=raise_near)}


for name in ("Audited", "Raised"):
    gym.register(
        id=f"Puck-{name}",
        entry_point="puck_tasks.terms:PuckEnv",
        disable_env_checker=True,
        kwargs={
            "env_cfg_entry_point": f"audited_puck:{name}PuckEnvCfg",
            "rsl_rl_cfg_entry_point": "puck_tasks.env_cfg:PuckPPOCfg",
            "assembly_lab_entry_point": "audited_puck:OFFER",
        },
    )


def close_to_goal(env):
    return (terms.to_goal(env)[:, 0].abs() < 0.1).float()


def close_enough(env):
    return terms.arrived(env, 0.0)


def closeness(env, command_name, asset_cfg):
    """For the stock reach task."""
    return 1 - torch.tanh(env.command_manager.get_term(command_name).metrics["position_error"] / 0.2)


def somewhere(env, env_ids):
    env_ids = torch.arange(env.num_envs, device=env.device)[env_ids]
    distance = 0.2 + 0.2 * torch.rand(len(env_ids), device=env.device)
    terms.place(env, env_ids, distance, 0 * distance, 0 * distance)


@configclass
class ScriptlessPuckEnvCfg(PuckEnvCfg):
    """With a bonus for being close, and starts of its own. It is registered with no offer, and a skrl agent."""

    def __post_init__(self):
        super().__post_init__()
        self.events.start = EventTermCfg(func=somewhere, mode="reset")
        self.terminations.fled.params["distance_m"] = 0.5
        self.rewards.near = RewardTermCfg(func=close_to_goal, weight=0.0)


gym.register(
    id="Puck-Scriptless",
    entry_point="isaaclab.envs:ManagerBasedRLEnv",
    disable_env_checker=True,
    kwargs={
        "env_cfg_entry_point": "audited_puck:ScriptlessPuckEnvCfg",
        "skrl_cfg_entry_point": "isaaclab_tasks.core.reach.config.franka.agents:skrl_ppo_cfg.yaml",
    },
)
