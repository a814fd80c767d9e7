"""The Franka's part of the gear train task: its controller and its shipped policy."""

from __future__ import annotations

from isaaclab.utils import configclass

from assembly_lab.mdp.actions.cfg import ImpedanceActionCfg, cartesian_action
from assembly_lab.robots.arm import CartesianArm
from assembly_lab.robots.franka import FRANKA
from assembly_lab.tasks.gear_train.env_cfg import WORKSPACE, GearTrainEnvCfg
from assembly_lab.tasks.gear_train.offer import train_offer


@configclass
class FrankaGearTrainEnvCfg(GearTrainEnvCfg):
    """``AssemblyLab-Assemble-Gears-Franka``."""

    def arm(self) -> CartesianArm:
        return FRANKA

    def __post_init__(self) -> None:
        super().__post_init__()
        self.actions.arm = cartesian_action(
            ImpedanceActionCfg,
            FRANKA,
            WORKSPACE,
            class_type="assembly_lab.mdp.actions.delayed:CurvedImpedanceAction",
            scale=(0.016, 0.016, 0.012, 0.15),
            max_lead=(0.028, 0.028, 0.016, 0.15),
        )


OFFER = train_offer(FRANKA)
