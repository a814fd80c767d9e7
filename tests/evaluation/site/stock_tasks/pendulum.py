"""The stock multi-agent double pendulum: the cartpole, with a second link of 1 kg."""

from pathlib import Path

from isaaclab.utils import configclass
from isaaclab_ov.physics import OvPhysxCfg
from isaaclab_tasks.core.pendulum.pendulum_marl_env_cfg import PendulumMARLEnvCfg


@configclass
class PendulumCfg(PendulumMARLEnvCfg):
    def __post_init__(self):
        self.scene.robot.spawn.usd_path = str(Path(__file__).with_suffix(".usda"))
        self.scene.ground = None
        self.sim.physics = OvPhysxCfg()
