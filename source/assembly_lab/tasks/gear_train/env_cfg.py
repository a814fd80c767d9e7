"""The gear train task's scene and manager terms, for any arm. ``config/`` has what differs by arm."""

from __future__ import annotations

from typing import cast

from isaaclab.assets import ArticulationCfg, RigidObjectCfg
from isaaclab.managers import CurriculumTermCfg, TerminationTermCfg
from isaaclab.sensors import ContactSensorCfg
from isaaclab.utils import configclass
from isaaclab_tasks.utils import PresetCfg

from assembly_lab.envs import terms
from assembly_lab.envs.env_cfg import GPU_ENVS, HAS_GPU, ActionsCfg, AssemblyEnvCfg, AssemblySceneCfg
from assembly_lab.mdp.actions.cfg import GraspActionCfg, Workspace
from assembly_lab.mdp.annealing import annealing
from assembly_lab.mdp.conditions import widen_ranges
from assembly_lab.parts.spawn_cfg import TrainGearCfg, generated_body, spawner
from assembly_lab.parts.train_cfg import GearTrainCfg
from assembly_lab.robots.arm import CartesianArm
from assembly_lab.tasks.gear_train.agents import GearTrainPPOCfg
from assembly_lab.tasks.gear_train.layout import GEARS
from assembly_lab.tasks.gear_train.mdp import starts
from assembly_lab.tasks.gear_train.mdp.observations import ObservationsCfg
from assembly_lab.tasks.gear_train.mdp.rewards import RewardsCfg
from assembly_lab.tasks.gear_train.mdp.stages import STAGES
from assembly_lab.tasks.gear_train.mdp.success import gear_dropped, train_assembled

WORKSPACE = Workspace(low=(0.25, -0.3, 0.012, -1.5), high=(0.75, 0.3, 0.25, 1.5))
"""Of the TCP's target: x, y, z (m) and yaw (rad)."""
CPU_ENVS = 96
FIXTURES = ("Base", "Tray", "Table")


def _gear(index: int) -> RigidObjectCfg:
    body = generated_body(GEARS[index].title(), "train_gear", (0.3 + 0.2 * index, 0.3, 0.3))
    return body.replace(spawn=TrainGearCfg(func=spawner("train_gear"), index=index, activate_contact_sensors=True))


@configclass
class PartsCfg(PresetCfg):
    """``presets=tight`` leaves 0.1 mm between each bore and its shaft."""

    default = GearTrainCfg()
    tight = GearTrainCfg(clearance_m=0.0001)  # type: ignore[call-arg]


@configclass
class SceneCfg(AssemblySceneCfg):
    num_envs: int = GPU_ENVS if HAS_GPU else CPU_ENVS
    base: RigidObjectCfg = generated_body("Base", "train_base", (0.5, -0.15, 0.005))
    tray: RigidObjectCfg = generated_body("Tray", "train_tray", (0.5, 0.15, 0.005))
    gear1: RigidObjectCfg = _gear(0)
    gear2: RigidObjectCfg = _gear(1)
    gear3: RigidObjectCfg = _gear(2)
    wrist = terms.WRIST_SENSOR
    part_contact: ContactSensorCfg | None = None
    finger_contact: ContactSensorCfg | None = None
    """Both name the arm's fingers, so the env's config makes them."""


@configclass
class GraspActionsCfg(ActionsCfg):
    gripper = GraspActionCfg(class_type="assembly_lab.tasks.gear_train.mdp.turns:TurnTakingGrasp")


@configclass
class TerminationsCfg:
    """In order of precedence."""

    invalid_state = terms.INVALID_STATE
    force_limit = terms.force_limit(80.0)
    gear_dropped = TerminationTermCfg(func=gear_dropped, params={"tilt_rad": 0.8})
    success = TerminationTermCfg(
        func=train_assembled,
        params={"height_m": 0.0005, "tilt_rad": 0.026, "speed_m_s": 0.01, "spin_rad_s": 0.2, "hold_s": 1 / 3},
    )
    time_out = terms.TIME_OUT


@configclass
class CurriculumCfg:
    hack_warnings = terms.HACK_WARNINGS
    every_stage = CurriculumTermCfg(func=widen_ranges, params={"ranges": {"moves_done": (1.0, 6.0)}, "share": 0.8})
    anneal = annealing(STAGES, GearTrainPPOCfg())


@configclass
class GearTrainEnvCfg(AssemblyEnvCfg):
    """The base of the gear train task. Its arm is a ``CartesianArm`` whose gripper names its fingers."""

    state_type: str = "assembly_lab.tasks.gear_train.state:TrainState"
    part_names: tuple[str, ...] = GEARS
    parts: GearTrainCfg = PartsCfg()  # type: ignore[assignment]
    episode_length_s: float = 40.0
    gamma: float = 0.995
    scene: SceneCfg = SceneCfg()
    actions: GraspActionsCfg = GraspActionsCfg()
    observations: ObservationsCfg = ObservationsCfg()
    terminations: TerminationsCfg = TerminationsCfg()
    rewards: RewardsCfg = RewardsCfg()
    curriculum: object = CurriculumCfg()

    def __post_init__(self) -> None:
        super().__post_init__()
        arm, robot = cast(CartesianArm, self.arm()), cast(ArticulationCfg, self.scene.robot)
        hand, fingers = f"Robot/{arm.hand_path}", arm.gripper.fingers
        gears = [name.title() for name in GEARS]
        # Contacts give with the square of the solver's step. With fewer, the fingers would sink into the 28 g gear.
        spawn = robot.spawn.replace(activate_contact_sensors=True, position_iterations=16)
        self.scene.robot = robot.replace(spawn=spawn)
        self.scene.part_contact = terms.contact_sensor("Gear.*", *FIXTURES, *gears, *(f"{hand}/{f}" for f in fingers))
        self.scene.finger_contact = terms.contact_sensor(f"{hand}/.*finger", *FIXTURES)
        self.start_from(starts.TrainStart, starts.STARTS, starts.RANDOMISATION)
        self.set_view(eye=(0.85, -0.2, 0.26), lookat=(0.5, 0.0, 0.03))

    def cpu_envs(self) -> int:
        return CPU_ENVS

    def start_scales(self) -> dict[str, float]:
        """None: ``mass_scale`` is a factor on each gear's own mass."""
        return {}
