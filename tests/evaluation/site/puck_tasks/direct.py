"""The puck as a direct task that ends and logs as Isaac Lab's Factory does: all envs together, in its last reward."""

import torch
from isaaclab.envs import DirectRLEnv, DirectRLEnvCfg
from isaaclab.utils import configclass
from isaaclab_ov.physics import OvPhysxCfg

from puck_tasks import terms
from puck_tasks.env_cfg import SceneCfg


@configclass
class DirectPuckCfg(DirectRLEnvCfg):
    decimation = 4
    episode_length_s = 0.44
    action_space, observation_space, state_space = 1, 1, 0
    scene = SceneCfg(num_envs=4, env_spacing=8.0, lever=None, part_contact=None)

    def __post_init__(self):
        self.sim.dt, self.sim.physics = 0.01, OvPhysxCfg()


class DirectPuck(DirectRLEnv):
    """An episode has 10 steps. Env ``i`` starts 0.1 * i + 0.05 m from the goal."""

    def _pre_physics_step(self, actions):
        self.velocity = torch.nn.functional.pad(actions, (0, 5))

    def _apply_action(self):
        self.scene["puck"].write_root_velocity_to_sim_index(root_velocity=self.velocity)

    def _get_observations(self):
        return {"policy": terms.to_goal(self)}

    def _get_dones(self):
        time_out = self.episode_length_buf >= self.max_episode_length - 1
        return time_out, time_out

    def _get_rewards(self):
        arrived = terms.arrived(self, 0.0)
        if torch.any(self.reset_buf):
            self.extras.setdefault("log", {})["Metrics/success_rate"] = torch.count_nonzero(arrived) / self.num_envs
        return arrived + 100.0 * self.reset_terminated

    def _reset_idx(self, env_ids):
        super()._reset_idx(env_ids)
        pose = self.scene["puck"].data.default_root_pose.torch[env_ids].clone()
        pose[:, :3] += self.scene.env_origins[env_ids]
        pose[:, 0] -= 0.1 * env_ids + 0.05
        self.scene["puck"].write_root_pose_to_sim_index(root_pose=pose, env_ids=env_ids)
