"""A 1 kg puck slides on an all but frictionless floor, at the speed that the action gives, towards a goal.

- At 1 m/s it arrives after ceil(distance_m / 0.04) steps. The limit is 20 steps, so far goals are slow failures.
- On the second tick of an episode's last step, and no other, it is struck downwards. The floor then bears
  9.81 + strike_m_s / 0.01 newtons.
- A lever beside it rests where the start put it, which is at its limit when lever_m is 1 or more.
"""

import torch
from isaaclab.envs import ManagerBasedRLEnv
from isaaclab.managers import ActionTerm

from assembly_lab import compat
from assembly_lab.contract import TaskOffer
from assembly_lab.mdp.starts import StartTerm

REST_HEIGHT_M = 0.1


class PuckEnv(ManagerBasedRLEnv):
    """Lets ``isaaclab train`` run on a machine with no GPU."""

    def __init__(self, cfg, **kwargs):
        compat.prepare_simulator(cfg.sim.physics)
        super().__init__(cfg, **kwargs)


class Slide(ActionTerm):
    action_dim = 1

    def __init__(self, cfg, env):
        super().__init__(cfg, env)
        self._actions = torch.zeros(self.num_envs, 1, device=self.device)
        self.strike = torch.zeros(self.num_envs, device=self.device)

    @property
    def raw_actions(self):
        return self._actions

    @property
    def processed_actions(self):
        return self._actions * self.cfg.scale

    def process_actions(self, actions):
        env = self._env
        self._actions[:] = actions.clamp(-1, 1)
        arrives = to_goal(env)[:, 0] <= self.processed_actions[:, 0] * env.step_dt
        self._last_step = arrives | (env.episode_length_buf == env.max_episode_length - 1)
        self._tick = 0

    def apply_actions(self):
        self._tick += 1
        velocity = torch.zeros(self.num_envs, 6, device=self.device)
        velocity[:, 0] = self.processed_actions[:, 0]
        velocity[:, 2] = -self.strike * self._last_step * (self._tick == 2)
        self._asset.write_root_velocity_to_sim_index(root_velocity=velocity)


def place(env, env_ids, distance, strike, lever):
    pose = torch.zeros(len(env_ids), 7, device=env.device)
    pose[:, :3] = env.scene.env_origins[env_ids]
    pose[:, 0] -= distance
    pose[:, 2], pose[:, 6] = REST_HEIGHT_M, 1.0
    env.scene["puck"].write_root_pose_to_sim_index(root_pose=pose, env_ids=env_ids)
    env.scene["puck"].write_root_velocity_to_sim_index(root_velocity=pose.new_zeros(len(pose), 6), env_ids=env_ids)
    position = lever.clamp(max=1.0)[:, None]
    env.scene["lever"].write_joint_state_to_sim_index(position=position, velocity=0 * position, env_ids=env_ids)
    env.action_manager.get_term("slide").strike[env_ids] = strike


class PuckStart(StartTerm):
    def place(self, env_ids, values):
        place(self._env, env_ids, values["distance_m"], values["strike_m_s"], values["lever_m"])


def random_start(env, env_ids):
    env_ids = torch.arange(env.num_envs, device=env.device)[env_ids]
    distance = 0.02 + 1.2 * torch.rand(len(env_ids), device=env.device)
    place(env, env_ids, distance, torch.full_like(distance, 0.5), torch.full_like(distance, 0.5))


def to_goal(env):
    return (env.scene.env_origins - env.scene["puck"].data.root_link_pose_w.torch[:, :3])[:, :1]


def arrived(env, tolerance_m):
    """The puck reached the goal."""
    return to_goal(env)[:, 0] <= tolerance_m


def fled(env, distance_m):
    """The puck went far the wrong way."""
    return to_goal(env)[:, 0] > distance_m


def time_out(env):
    return env.episode_length_buf >= env.max_episode_length


def per_second(env):
    return torch.ones(env.num_envs, device=env.device)


def arrival(env):
    return arrived(env, 0.0) / env.step_dt


OFFER = TaskOffer(
    expert=lambda env: lambda observations: torch.ones(env.num_envs, 1, device=env.device),
    stages=("far", "near"),
    stage=lambda env: (to_goal(env)[:, 0] < 0.2).long(),
    measures=lambda env: {"lever_travel_m": env.scene["lever"].data.joint_pos.torch[:, 0]},
    safe_force_n=60.0,
)
