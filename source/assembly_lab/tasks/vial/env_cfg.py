"""The vial task's scene and manager terms, for any arm. ``config/`` has what differs by arm."""

from __future__ import annotations

from typing import cast

from isaaclab.assets import RigidObjectCfg
from isaaclab.managers import (
    CurriculumTermCfg,
    ObservationGroupCfg,
    ObservationTermCfg,
    TerminationTermCfg,
)
from isaaclab.utils import configclass
from isaaclab_tasks.utils import PresetCfg, preset

from assembly_lab.envs import terms
from assembly_lab.envs.env_cfg import AssemblyEnvCfg, AssemblySceneCfg
from assembly_lab.mdp.actions import targets
from assembly_lab.mdp.actions.cfg import Workspace
from assembly_lab.mdp.annealing import annealing
from assembly_lab.mdp.conditions import widen_ranges
from assembly_lab.mdp.disturbances import disturb
from assembly_lab.parts.spawn_cfg import generated_body
from assembly_lab.parts.vials import VialSetCfg
from assembly_lab.robots.arm import CylindricalArm
from assembly_lab.tasks.vial.agents import VialPPOCfg
from assembly_lab.tasks.vial.mdp import observations, starts
from assembly_lab.tasks.vial.mdp.rewards import RewardsCfg
from assembly_lab.tasks.vial.mdp.stages import STAGES
from assembly_lab.tasks.vial.mdp.success import vial_lost, vial_racked

WORKSPACE = Workspace(low=(-0.8, 0.1, 0.008, -0.3, -1.0, -0.1), high=(1.3, 0.38, 0.24, 1.7, 1.0, 0.8))
"""Of the target: azimuth, radius (m), height (m), pitch, roll and the jaw (rad)."""
HYBRID = {"controller": "assembly_lab.tasks.vial.scripted.expert:plan", "estimate_error": (0.008, 0.008, 0.0, 0.1)}
"""The fields of the action under ``presets=hybrid``."""
WIDER = {
    "vial_x_m": (-0.045, 0.045),
    "vial_y_m": (-0.06, 0.06),
    "heading_rad": (-0.525, 0.525),
    "friction": (0.5, 1.5),
    "mass_kg": (0.01, 0.04),
}
DISTURBANCES = {
    "share": 0.8,
    "action_delay_steps": (0, 1),
    "observation_noise": {
        "to_grip": 0.0005,
        "to_opening": 0.0005,
        "vial_axis": 0.01,
        "jaw_forces": 0.1,
        "contact_force": 0.1,
    },
}
"""Under ``presets=wide``, training has the ``robust`` protocol's vials, delay and noise."""


@configclass
class PartsCfg(PresetCfg):
    """``presets=tight`` gives round openings with 3 mm of clearance a side at their widest."""

    default = VialSetCfg()
    tight = VialSetCfg(round_openings=True, opening_m=0.0349)  # type: ignore[call-arg]


@configclass
class SceneCfg(AssemblySceneCfg):
    rack: RigidObjectCfg = generated_body("Rack", "rack", starts.RACK)
    vial: RigidObjectCfg = generated_body("Vial", "vial", (0.3, -0.2, 0.1), sensed=True)
    part_contact = terms.contact_sensor("Vial", "Rack", "Table")


@configclass
class ObservationsCfg:
    @configclass
    class PolicyCfg(ObservationGroupCfg):
        hand = ObservationTermCfg(func=observations.hand)
        target_lead = ObservationTermCfg(func=targets.target_lead)
        # rsl_rl's normaliser adds 0.01 to each deviation, so metres are scaled to millimetres.
        to_grip = ObservationTermCfg(func=observations.to_grip, params={"scale_m": 0.01}, scale=1000.0)
        to_opening = ObservationTermCfg(func=observations.to_opening, params={"scale_m": 0.01}, scale=1000.0)
        vial_axis = ObservationTermCfg(func=observations.vial_axis)
        jaw_forces = ObservationTermCfg(func=observations.jaw_forces, clip=(0.0, 2.0))
        contact_force = ObservationTermCfg(func=observations.contact_force, clip=(-3.0, 3.0))

    policy: PolicyCfg = PolicyCfg()


@configclass
class TerminationsCfg:
    """In order of precedence."""

    invalid_state = terms.INVALID_STATE
    force_limit = terms.force_limit(50.0)
    vial_lost = TerminationTermCfg(func=vial_lost, params={"reach_m": 0.5})
    success = TerminationTermCfg(
        func=vial_racked,
        params={
            "height_m": 0.001,
            "upright_cosine": 0.9,
            "speed_m_s": 0.06,
            "spin_rad_s": 0.8,
            "jaw_open_rad": 0.3,
            "touch_n": 0.001,
            "hold_s": 1 / 3,
        },
    )
    time_out = terms.TIME_OUT


@configclass
class CurriculumCfg:
    hack_warnings = terms.HACK_WARNINGS
    anneal = annealing(STAGES, VialPPOCfg())
    wider = preset(default=None, wide=CurriculumTermCfg(func=widen_ranges, params={"ranges": WIDER, "share": 0.6}))
    disturbed = preset(default=None, wide=CurriculumTermCfg(func=disturb, params=DISTURBANCES))


@configclass
class VialEnvCfg(AssemblyEnvCfg):
    """The base of every vial task. Its arm is a ``CylindricalArm``."""

    state_type: str = "assembly_lab.tasks.vial.state:VialState"
    part_names: tuple[str, ...] = ("vial",)
    parts: VialSetCfg = PartsCfg()  # type: ignore[assignment]
    gamma: float = 0.99
    episode_length_s: float = 20.0
    scene: SceneCfg = SceneCfg()
    observations: object = ObservationsCfg()
    terminations: TerminationsCfg = TerminationsCfg()
    rewards: RewardsCfg = RewardsCfg()
    curriculum: object = CurriculumCfg()

    def __post_init__(self) -> None:
        super().__post_init__()
        arm = cast(CylindricalArm, self.arm())
        hand = f"Robot/{arm.hand_path}"
        self.scene.grip_contact = terms.contact_sensor("Vial", hand, f"{hand}/{arm.gripper.link}")
        self.start_from(starts.VialStart, starts.STARTS, starts.RANDOMISATION)
        self.set_view(eye=(0.62, -0.22, 0.3), lookat=(0.2, 0.08, 0.08))
