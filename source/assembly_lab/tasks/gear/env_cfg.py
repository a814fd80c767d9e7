"""The gear task's scene and manager terms, for any arm. ``config/`` has what differs by arm."""

from __future__ import annotations

from isaaclab.actuators import ImplicitActuatorCfg
from isaaclab.assets import ArticulationCfg, RigidObjectCfg
from isaaclab.managers import (
    CurriculumTermCfg,
    ObservationGroupCfg,
    ObservationTermCfg,
    TerminationTermCfg,
)
from isaaclab.utils import configclass
from isaaclab_tasks.utils import preset

from assembly_lab.envs import terms
from assembly_lab.envs.env_cfg import AssemblyEnvCfg, AssemblySceneCfg
from assembly_lab.mdp import curriculum
from assembly_lab.mdp.actions import targets
from assembly_lab.mdp.actions.cfg import Workspace
from assembly_lab.mdp.annealing import annealing
from assembly_lab.mdp.conditions import widen_ranges
from assembly_lab.mdp.disturbances import disturb
from assembly_lab.parts.gears import GearSetCfg
from assembly_lab.parts.spawn_cfg import GeneratedCfg, generated_body, spawner
from assembly_lab.tasks.gear.agents import GearPPOCfg
from assembly_lab.tasks.gear.mdp import observations, starts
from assembly_lab.tasks.gear.mdp.rewards import RewardsCfg
from assembly_lab.tasks.gear.mdp.stages import STAGES
from assembly_lab.tasks.gear.mdp.success import gear_dropped, gear_seated

WORKSPACE = Workspace(low=(0.35, -0.15, 0.02, -1.5), high=(0.65, 0.15, 0.15, 1.5))
"""Of the TCP's target: x, y, z (m) and yaw (rad)."""
HYBRID = {
    "controller": "assembly_lab.tasks.gear.scripted.expert:press_home",
    "estimate_error": (0.0015, 0.0015, 0.0, 0.03),
}
"""The fields of the action under ``presets=hybrid``."""
WIDER = {
    "offset_x_m": (-0.03, 0.03),
    "offset_y_m": (-0.03, 0.03),
    "height_m": (0.015, 0.045),
    "friction": (0.3, 1.0),
    **{f"pose_error_{axis}_m": (-0.0005, 0.0005) for axis in "xyz"},
}
DISTURBANCES = {
    "share": 0.7,
    "action_delay_steps": (0, 1),
    "observation_noise": {
        "gear_offset": 0.0002,
        "gear_offset_near": 0.0002,
        "gear_tilt": 0.002,
        "mesh_phase": 0.05,
        "gear_velocity": 0.002,
        "contact_force": 0.5,
    },
}
"""Under ``presets=wide``, training has the ``robust`` protocol's low and far starts, friction, errors and delay."""


@configclass
class SceneCfg(AssemblySceneCfg):
    base: RigidObjectCfg = generated_body("Base", "gear_base", starts.SEAT)
    installed = ArticulationCfg(
        prim_path="{ENV_REGEX_NS}/Installed",
        spawn=GeneratedCfg(func=spawner("installed_gear")),
        init_state=ArticulationCfg.InitialStateCfg(pos=starts.SEAT),
        # A stiff damper that saturates is dry friction on every backend. It takes 5 N on the teeth to turn the gear.
        actuators={
            "brake": ImplicitActuatorCfg(
                joint_names_expr=["axle"], stiffness=0.0, damping=20.0, joint_effort_limit=0.15, armature=2e-4
            )
        },
    )
    gear: RigidObjectCfg = generated_body("Gear", "held_gear", (0.5, 0.0, 0.1), sensed=True)
    part_contact = terms.contact_sensor("Gear", "Base", "Installed/gear", "Table")


@configclass
class ObservationsCfg:
    @configclass
    class PolicyCfg(ObservationGroupCfg):
        # rsl_rl's normaliser adds 0.01 to each deviation, so metres are scaled to millimetres.
        gear_offset = ObservationTermCfg(func=observations.gear_offset, scale=1000.0)
        gear_offset_near = ObservationTermCfg(
            func=observations.gear_offset_near, params={"scale_m": 0.002}, scale=1000.0
        )
        gear_tilt = ObservationTermCfg(func=observations.gear_tilt)
        mesh_phase = ObservationTermCfg(func=observations.mesh_phase)
        gear_velocity = ObservationTermCfg(func=observations.gear_velocity, clip=(-1.0, 1.0))
        contact_force = ObservationTermCfg(func=observations.contact_force, clip=(-20.0, 20.0))
        target_lead = ObservationTermCfg(func=targets.target_lead)

    policy: PolicyCfg = PolicyCfg()


@configclass
class TerminationsCfg:
    """In order of precedence."""

    invalid_state = terms.INVALID_STATE
    force_limit = terms.force_limit(80.0)
    gear_dropped = TerminationTermCfg(func=gear_dropped, params={"slip_m": 0.012})
    success = TerminationTermCfg(
        func=gear_seated,
        params={"height_m": 0.0005, "tilt_rad": 0.026, "speed_m_s": 0.01, "spin_rad_s": 0.2, "hold_s": 1 / 3},
    )
    time_out = terms.TIME_OUT


@configclass
class CurriculumCfg:
    hack_warnings = terms.HACK_WARNINGS
    difficulty = CurriculumTermCfg(func=curriculum.promote_on_success, params={"initial": 0.0, "up": 0.2, "down": 0.1})
    anneal = annealing(STAGES, GearPPOCfg())
    wider = preset(default=None, wide=CurriculumTermCfg(func=widen_ranges, params={"ranges": WIDER, "share": 0.6}))
    disturbed = preset(default=None, wide=CurriculumTermCfg(func=disturb, params=DISTURBANCES))


@configclass
class GearEnvCfg(AssemblyEnvCfg):
    """The base of every gear task. Its arm is a ``CartesianArm``."""

    state_type: str = "assembly_lab.tasks.gear.state:GearState"
    part_names: tuple[str, ...] = ("gear",)
    parts: GearSetCfg = GearSetCfg()
    grip_force_n: float = 30.0
    episode_length_s: float = 10.0
    scene: SceneCfg = SceneCfg()
    observations: object = ObservationsCfg()
    terminations: TerminationsCfg = TerminationsCfg()
    rewards: RewardsCfg = RewardsCfg()
    curriculum: object = CurriculumCfg()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.start_from(starts.GearStart, starts.STARTS, starts.RANDOMISATION)
        self.set_view(eye=(0.78, -0.25, 0.17), lookat=(0.5, 0.0, 0.06))

    def payload_kg(self) -> float:
        """All but the default gear's mass, so that a gear of any size hangs about a millimetre under its target."""
        return self.parts.mass_kg - GearSetCfg().mass_kg
