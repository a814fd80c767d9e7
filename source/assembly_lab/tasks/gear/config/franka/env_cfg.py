"""The Franka's part of the gear task: its controllers, its camera and its shipped policy."""

from __future__ import annotations

from dataclasses import replace

from isaaclab.utils import configclass
from isaaclab_tasks.utils import preset

from assembly_lab.envs import terms
from assembly_lab.envs.camera_cfg import add_wrist_camera
from assembly_lab.mdp.actions.cfg import (
    HybridImpedanceActionCfg,
    ImpedanceActionCfg,
    TorqueJointActionCfg,
    Workspace,
    cartesian_action,
)
from assembly_lab.robots import franka
from assembly_lab.robots.arm import CartesianArm
from assembly_lab.robots.franka import FRANKA
from assembly_lab.tasks.gear.camera import SightedExpert, TouchCfg
from assembly_lab.tasks.gear.env_cfg import HYBRID, WORKSPACE, GearEnvCfg
from assembly_lab.tasks.gear.goal import GoalObservationsCfg, GoalRewardsCfg
from assembly_lab.tasks.gear.offer import gear_offer
from assembly_lab.tasks.registration import PRETRAINED

JOINT_WORKSPACE = Workspace(low=(-0.4, -0.4, -0.3, -2.8, -0.3, 1.8, -1.1), high=(0.4, 0.8, 0.3, -1.5, 0.3, 3.1, 2.7))


@configclass
class FrankaGearEnvCfg(GearEnvCfg):
    """``AssemblyLab-Seat-Gear-Franka``."""

    def arm(self) -> CartesianArm:
        return FRANKA

    def __post_init__(self) -> None:
        super().__post_init__()
        self.actions.arm = preset(
            default=cartesian_action(ImpedanceActionCfg, FRANKA, WORKSPACE),
            joint=cartesian_action(
                TorqueJointActionCfg,
                FRANKA,
                JOINT_WORKSPACE,
                scale=franka.JOINT_STEP_RAD,
                max_lead=franka.JOINT_LEAD_RAD,
                joint_stiffness=franka.JOINT_SPRING.stiffness,
                joint_damping=franka.JOINT_SPRING.damping,
            ),
            hybrid=cartesian_action(HybridImpedanceActionCfg, FRANKA, WORKSPACE, **HYBRID),
        )


@configclass
class FrankaGearCameraEnvCfg(FrankaGearEnvCfg):
    """``AssemblyLab-Seat-Gear-Franka-Camera``."""

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self.curriculum)["difficulty"] = None  # A teacher needs no easy starts.
        self.scene.wrist = terms.WRIST_SENSOR
        vars(self.observations)["touch"] = TouchCfg()
        # Low and to the side, so that it looks under the held gear at the shaft, with the installed gear beyond.
        add_wrist_camera(
            self,
            eye=(-0.085, 0.0, 0.105),
            lookat=(0.0, 0.0, 0.154),
            up=(0.0, 0.0, -1.0),
            width_over_distance=1.15,
            things=["Table", "Robot", "Base", "Installed", "Gear"],
        )


@configclass
class FrankaGearGoalEnvCfg(FrankaGearEnvCfg):
    """``AssemblyLab-Seat-Gear-Franka-Goal``."""

    observations: object = GoalObservationsCfg()
    rewards: GoalRewardsCfg = GoalRewardsCfg()  # type: ignore[assignment]
    compute_final_obs: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scene.num_envs = 128  # An off-policy learner's time goes on its updates.
        self.curriculum = None


OFFER = replace(gear_offer(FRANKA), pretrained=PRETRAINED / "gear")
CAMERA_OFFER = replace(
    OFFER, expert=SightedExpert, pretrained=PRETRAINED / "gear_camera", teacher_task="AssemblyLab-Seat-Gear-Franka"
)
GOAL_OFFER = replace(OFFER, pretrained=None, cards={}, small_model=None)
