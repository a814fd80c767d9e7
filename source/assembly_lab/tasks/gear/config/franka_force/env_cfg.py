"""The Force task's config, and what it offers to the tools."""

from __future__ import annotations

from dataclasses import replace

from isaaclab.managers import ActionTermCfg, CurriculumTermCfg
from isaaclab.utils import configclass

from assembly_lab.envs import terms
from assembly_lab.envs.env_cfg import ActionsCfg
from assembly_lab.mdp.actions.cfg import ImpedanceActionCfg, cartesian_action
from assembly_lab.mdp.annealing import annealing
from assembly_lab.mdp.conditions import widen_ranges
from assembly_lab.robots.arm import CartesianArm
from assembly_lab.robots.franka import FRANKA
from assembly_lab.tasks.gear.config.franka_force.agents import GearForcePPOCfg
from assembly_lab.tasks.gear.env_cfg import WORKSPACE, GearEnvCfg, SceneCfg
from assembly_lab.tasks.gear.force.baseline import TouchSearchWiggle
from assembly_lab.tasks.gear.force.expert import TouchExpert
from assembly_lab.tasks.gear.force.exploits import BEHAVIOURS
from assembly_lab.tasks.gear.force.observations import ObservationsCfg
from assembly_lab.tasks.gear.force.rewards import RewardsCfg, success_signal
from assembly_lab.tasks.gear.force.starts import RANDOMISATION, WIDER, ForceStart
from assembly_lab.tasks.gear.mdp.rewards import CARDS
from assembly_lab.tasks.gear.mdp.stages import STAGES
from assembly_lab.tasks.gear.mdp.starts import STARTS
from assembly_lab.tasks.gear.offer import gear_offer
from assembly_lab.tasks.registration import PRETRAINED


@configclass
class ForceSceneCfg(SceneCfg):
    wrist = terms.WRIST_SENSOR


@configclass
class ForceActionsCfg(ActionsCfg):
    arm: ActionTermCfg = cartesian_action(
        ImpedanceActionCfg,
        FRANKA,
        WORKSPACE,
        class_type="assembly_lab.mdp.actions.delayed:DelayedImpedanceAction",
        # Friction in the joints takes up some of the lead, so the descent and the turn get more than in the gear task.
        scale=(0.003, 0.003, 0.003, 0.06),
        max_lead=(0.004, 0.004, 0.006, 0.1),
    )
    seated: ActionTermCfg = ActionTermCfg(class_type="assembly_lab.mdp.actions.signal:SignalAction", asset_name="robot")


@configclass
class ForceCurriculumCfg:
    hack_warnings = terms.HACK_WARNINGS
    wider = CurriculumTermCfg(func=widen_ranges, params={"ranges": WIDER, "share": 0.5})
    anneal = annealing(STAGES, GearForcePPOCfg())


@configclass
class FrankaGearForceEnvCfg(GearEnvCfg):
    """``AssemblyLab-Seat-Gear-Franka-Force``."""

    scene: ForceSceneCfg = ForceSceneCfg()
    actions: ForceActionsCfg = ForceActionsCfg()
    observations: ObservationsCfg = ObservationsCfg()
    rewards: RewardsCfg = RewardsCfg()
    curriculum: ForceCurriculumCfg | None = ForceCurriculumCfg()

    def arm(self) -> CartesianArm:
        return FRANKA

    def __post_init__(self) -> None:
        super().__post_init__()
        self.start_from(ForceStart, STARTS, RANDOMISATION)


OFFER = replace(
    gear_offer(FRANKA),
    expert=TouchExpert,
    pretrained=PRETRAINED / "gear_force",
    baseline=TouchSearchWiggle,
    success_signal=success_signal,
    safe_force_n=15.0,
    behaviours=BEHAVIOURS,
    cards={name: {**card, "harder": ""} for name, card in CARDS.items()},
    action_names=("x", "y", "up", "turn", "seated"),
    small_model=None,  # Its moves cannot be followed through this task's delay and joint friction.
)
