"""The stock direct cartpole, with a cart and a pole of 1 kg each."""

from pathlib import Path

from isaaclab.utils import configclass
from isaaclab_ov.physics import OvPhysxCfg
from isaaclab_tasks.core.cartpole.cartpole_direct_env_cfg import CartpoleEnvCfg


@configclass
class CartpoleCfg(CartpoleEnvCfg):
    def __post_init__(self):
        super().__post_init__()
        self.scene.cartpole.spawn.usd_path = str(Path(__file__).with_suffix(".usda"))
        self.scene.ground = None
        self.sim.physics = OvPhysxCfg()
