"""Stock lift, with the Panda that is built from its URDF, and boxes for the cube and the table."""

import isaaclab.sim as sim
from isaaclab.assets import AssetBaseCfg
from isaaclab.utils import configclass
from isaaclab_ov.physics import OvPhysxCfg
from isaaclab_tasks.contrib.lift.config.franka.joint_pos_env_cfg import FrankaCubeLiftEnvCfg

from stock_tasks.reach import local_panda


@configclass
class LiftCfg(FrankaCubeLiftEnvCfg):
    def __post_init__(self):
        super().__post_init__()
        solid = sim.UsdPhysicsCollisionCfg()
        self.scene.robot, self.scene.plane = local_panda(self.scene.robot), None
        self.scene.table = AssetBaseCfg(
            prim_path="{ENV_REGEX_NS}/Table",
            init_state=AssetBaseCfg.InitialStateCfg(pos=(0.6, 0.0, -0.05)),
            spawn=sim.CuboidCfg(size=(0.8, 1.0, 0.1), collision_props=solid),
        )
        body = {"rigid_props": sim.UsdPhysicsRigidBodyCfg(), "mass_props": sim.MassCfg(mass=0.1)}
        self.scene.object.spawn = sim.CuboidCfg(size=(0.042,) * 3, collision_props=solid, **body)
        self.events.reset_object_position.params["asset_cfg"].body_names = None
        self.commands.object_pose.debug_vis = False
        self.sim.physics = OvPhysxCfg()
