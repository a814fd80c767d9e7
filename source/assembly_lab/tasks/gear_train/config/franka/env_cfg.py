"""The Franka's part of the gear train task: its controller and its shipped policy."""

from __future__ import annotations

from dataclasses import replace

from isaaclab.utils import configclass

from assembly_lab.mdp.actions.cfg import ImpedanceActionCfg, cartesian_action
from assembly_lab.robots.arm import CartesianArm
from assembly_lab.robots.franka import FRANKA
from assembly_lab.tasks.gear_train.env_cfg import WORKSPACE, GearTrainEnvCfg
from assembly_lab.tasks.gear_train.offer import train_offer
from assembly_lab.tasks.registration import PRETRAINED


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
        ).replace(
            # As stiff against tilting as a Panda can be set: a tilt at the pick stays in the grip, and jams the bore.
            stiffness=(2500.0, 2500.0, 2500.0, 300.0, 300.0, 20.0),
            damping=(200.0, 200.0, 200.0, 7.0, 7.0, 2.0),
        )


OFFER = replace(train_offer(FRANKA), pretrained=PRETRAINED / "gear_train")
