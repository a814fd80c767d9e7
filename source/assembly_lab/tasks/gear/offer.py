"""What the gear task offers to the evaluator and the audit."""

from assembly_lab.compat.resting import rest_objects
from assembly_lab.contract import TaskOffer
from assembly_lab.mdp.terminations import success_parts
from assembly_lab.robots.arm import CartesianArm
from assembly_lab.tasks.gear.mdp import stages
from assembly_lab.tasks.gear.mdp.rewards import CARDS
from assembly_lab.tasks.gear.scripted.expert import GearExpert
from assembly_lab.tasks.gear.scripted.exploits import BEHAVIOURS
from assembly_lab.tasks.gear.small_model import gear_model


def gear_offer(arm: CartesianArm) -> TaskOffer:
    """The offer on one arm, without a shipped policy."""
    return TaskOffer(
        expert=GearExpert,
        stages=stages.STAGES,
        stage=stages.stage,
        criterion=success_parts,
        criterion_meanings={
            "on_shaft": "The shaft is inside the gear's bore, and centred to within the clearance.",
            "seated": "The gear is within $height_m m of the height of its seat.",
            "upright": "The gear is tilted from the shaft by under $tilt_rad rad.",
            "meshed": "The gear's teeth are in the gaps of the installed gear.",
            "still": "The gear moves at under $speed_m_s m/s and $spin_rad_s rad/s.",
        },
        safe_force_n=20.0,
        limit_joints={"robot": arm.joint_pattern},
        behaviours=BEHAVIOURS,
        cards=CARDS,
        instruction="Slide the gear down the shaft and into mesh.",
        action_names=("x", "y", "up", "turn"),
        small_model=gear_model,
        rest=rest_objects,
    )
