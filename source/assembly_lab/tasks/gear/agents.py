"""PPO settings for the gear task."""

from __future__ import annotations

from isaaclab.utils import configclass
from isaaclab_rl.rsl_rl import RslRlMLPModelCfg

from assembly_lab.rl.agent_cfg import AssemblyPPOCfg, StudentCfg


@configclass
class GearPPOCfg(AssemblyPPOCfg):
    experiment_name: str = "seat_gear"
    max_iterations: int = 80


@configclass
class GearGoalPPOCfg(GearPPOCfg):
    experiment_name: str = "seat_gear_goal"


@configclass
class GearStudentCfg(StudentCfg):
    experiment_name: str = "seat_gear_camera"
    max_iterations: int = 110
    teacher: RslRlMLPModelCfg = GearPPOCfg().actor

    def __post_init__(self) -> None:
        self.obs_groups["student"] = ["proprioception", "touch", "image"]
        self.student.hidden_dims = [256, 128, 128]
        self.student.distribution_cfg.init_std = 0.05
        self.algorithm.imitate_expert = True
        # The expert's steps near a touch are a tenth of full scale, which a squared loss would hardly notice.
        self.algorithm.loss_type = "smooth_l1"
