"""What the vial task offers to the evaluator and the audit."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.compat.resting import rest_objects
from assembly_lab.contract import TaskOffer
from assembly_lab.mdp.terminations import success_parts
from assembly_lab.robots.arm import CylindricalArm
from assembly_lab.tasks.vial.mdp import stages
from assembly_lab.tasks.vial.mdp.rewards import CARDS
from assembly_lab.tasks.vial.scripted.expert import VialExpert
from assembly_lab.tasks.vial.scripted.exploits import BEHAVIOURS

if TYPE_CHECKING:
    from assembly_lab.tasks.vial.state import VialEnv


def measures(env: VialEnv) -> dict[str, torch.Tensor]:
    """The grip, which the peak force leaves out: the larger of the two jaws' forces on the vial."""
    return {"grip_force_n": env.state.jaw_forces.amax(dim=(1, 2))}


def vial_offer(arm: CylindricalArm) -> TaskOffer:
    """The offer on one arm, without a shipped policy."""
    return TaskOffer(
        expert=VialExpert,
        stages=stages.STAGES,
        stage=stages.stage,
        carrying_stages=("lift", "reorient", "insert"),
        criterion=success_parts,
        criterion_meanings={
            "in_opening": "The vial's lower end is inside one of the rack's openings.",
            "on_bottom": "The vial is within $height_m m of the height of the openings' floor.",
            "upright": "The cosine of the vial's tilt is over $upright_cosine.",
            "still": "The vial moves at under $speed_m_s m/s and $spin_rad_s rad/s.",
            "jaws_open": "The jaw is open past $jaw_open_rad rad.",
            "untouched": "Each jaw presses on the vial with under $touch_n N.",
        },
        measures=measures,
        safe_force_n=20.0,
        limit_joints={"robot": arm.joint_pattern},
        behaviours=BEHAVIOURS,
        cards=CARDS,
        instruction="Pick up the vial and stand it in the rack.",
        action_names=("left", "out", "up", "pitch", "roll", "open jaw"),
        rest=rest_objects,
    )
