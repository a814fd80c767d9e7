"""What the gear train task offers to the evaluator and the audit."""

from assembly_lab.compat.resting import rest_objects
from assembly_lab.contract import TaskOffer
from assembly_lab.mdp.terminations import success_parts
from assembly_lab.robots.arm import CartesianArm
from assembly_lab.tasks.gear_train.mdp import stages
from assembly_lab.tasks.gear_train.mdp.rewards import CARDS
from assembly_lab.tasks.gear_train.scripted.expert import TrainExpert
from assembly_lab.tasks.gear_train.scripted.exploits import BEHAVIOURS


def train_offer(arm: CartesianArm) -> TaskOffer:
    """The offer on one arm, without a shipped policy."""
    return TaskOffer(
        expert=TrainExpert,
        stages=stages.STAGES,
        stage=stages.stage,
        carrying_stages=stages.CARRYING,
        criterion=success_parts,
        criterion_meanings={
            "on_shaft": "Every gear has its own shaft inside its bore.",
            "seated": "Every gear is on its shaft, within $height_m m of the plate.",
            "upright": "Every gear is tilted by under $tilt_rad rad.",
            "meshed": "The middle gear's teeth are in the gaps of both of its neighbours.",
            "still": "Every gear moves at under $speed_m_s m/s and $spin_rad_s rad/s.",
            "released": "The fingers touch nothing.",
        },
        peak_force=lambda env: env.state.peak_force,
        safe_force_n=25.0,
        limit_joints={"robot": arm.joint_pattern},
        behaviours=BEHAVIOURS,
        cards=CARDS,
        instruction="Put each gear from the tray on its shaft, in mesh.",
        action_names=("x", "y", "up", "turn", "open"),
        rest=rest_objects,
    )
