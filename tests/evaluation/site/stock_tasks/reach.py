"""Stock reach, with the Panda that is built from its URDF."""

from isaaclab.actuators import ImplicitActuatorCfg
from isaaclab.utils import configclass
from isaaclab_tasks.core.reach.config.franka.franka_reach_env_cfg import FrankaReachEnvCfg

from assembly_lab.robots.franka import ARM_JOINTS, FRANKA


def local_panda(stock):
    arm = ImplicitActuatorCfg(joint_names_expr=[ARM_JOINTS], stiffness=3000.0, damping=150.0, armature=0.1)
    actuators = {"arm": arm, "fingers": FRANKA.articulation.actuators["fingers"]}
    return FRANKA.articulation.replace(init_state=stock.init_state, actuators=actuators)


@configclass
class ReachCfg(FrankaReachEnvCfg):
    def __post_init__(self):
        super().__post_init__()
        self.scene.robot = local_panda(self.scene.robot)
        self.scene.ground = self.scene.table = None
        self.commands.ee_pose.debug_vis = False
