"""What every task's config has in common."""

from __future__ import annotations

from dataclasses import MISSING
from typing import Protocol

from isaaclab.assets import ArticulationCfg, AssetBaseCfg
from isaaclab.envs import ManagerBasedRLEnvCfg
from isaaclab.managers import ActionTermCfg, EventTermCfg
from isaaclab.scene import InteractiveSceneCfg
from isaaclab.sensors import CameraCfg, ContactSensorCfg
from isaaclab.utils import configclass
from isaaclab_newton.physics import MJWarpSolverCfg, NewtonCfg, NewtonShapeCfg
from isaaclab_ov.physics import OvPhysxCfg
from isaaclab_physx.physics import PhysxCfg
from isaaclab_tasks.utils import PresetCfg
from isaaclab_visualizers.viser import ViserVisualizerCfg

from assembly_lab import machine
from assembly_lab.config.data import active
from assembly_lab.envs.terms import ARM
from assembly_lab.errors import InputError
from assembly_lab.mdp.starts import Ranges, StartTerm
from assembly_lab.parts.spawn_cfg import TABLE_CFG, GeneratedCfg
from assembly_lab.robots.arm import Arm

HAS_GPU = machine.gpus() > 0
DEVICE = "cuda:0" if HAS_GPU else "cpu"
GPU_ENVS, CPU_ENVS, CAMERA_CPU_ENVS = 1024, 256, 64
ENV_SPACING_M = 1.2
"""It leaves 0.25 m or more between tables. Of an arm, only the hand collides, and a lost part ends its episode."""

_OWN_RANGES = "__own_ranges__"
"""An attribute that is no setting: Isaac Lab neither saves nor overrides a name that begins with two underscores."""

PHYSX_BUFFERS_PER_ENV = {
    "gpu_max_rigid_contact_count": 2048,
    "gpu_max_rigid_patch_count": 256,
    "gpu_found_lost_pairs_capacity": 2048,
    "gpu_found_lost_aggregate_pairs_capacity": 2048,
    "gpu_total_aggregate_pairs_capacity": 2048,
    "gpu_collision_stack_size": 65_536,
}
"""The pair buffers hold every pair of colliders that could meet in an env. MuJoCo's buffers are per env already."""


@configclass
class PhysicsCfg(PresetCfg):
    """The backends that ``physics=`` chooses between."""

    ovphysx = OvPhysxCfg()
    isaacsim_physx = PhysxCfg()
    newton_mjwarp = NewtonCfg(
        # With one contact point for each pair of solids, a gripped part would swing between the fingers.
        solver_cfg=MJWarpSolverCfg(
            class_type="assembly_lab.compat.newton_manager:NewtonTickForceManager",
            integrator="implicitfast",
            cone="elliptic",
            impratio=30.0,
            enable_multiccd=True,
            njmax=384,
            nconmax=128,
        ),
        num_substeps=4,
        # The stiffest critically damped contact that MuJoCo allows: a time constant of two substeps.
        default_shape_cfg=NewtonShapeCfg(ke=57_600.0, kd=480.0, gap=0.0),
    )
    default = ovphysx


class Parts(Protocol):
    """The dimensions of a task's generated parts: a config class that can be built with no arguments."""

    @property
    def mass_kg(self) -> float:
        """Of the part that the robot handles."""


@configclass
class AssemblySceneCfg(InteractiveSceneCfg):
    """A table and a robot, which is the config's arm unless it is given here. A task adds its parts and sensors."""

    num_envs: int = GPU_ENVS if HAS_GPU else CPU_ENVS
    env_spacing: float = ENV_SPACING_M
    table = TABLE_CFG
    robot: ArticulationCfg | None = None


@configclass
class ActionsCfg:
    arm: ActionTermCfg = MISSING
    """Each arm's config sets it."""


@configclass
class EventsCfg:
    start: EventTermCfg = MISSING
    """Builds each episode's start: see :meth:`AssemblyEnvCfg.start_from`."""


@configclass
class AssemblyEnvCfg(ManagerBasedRLEnvCfg):
    """The base of the tasks' configs. A task's own base names no robot, and a subclass for each arm gives it one."""

    class_type: str = "assembly_lab.envs.env:AssemblyEnv"
    state_type: str = ""
    """The ``TaskState`` class behind ``env.state``, as ``module:Name``."""
    part_names: tuple[str, ...] = ()
    """The scene's names for the parts that the robot handles."""
    parts: Parts | None = None
    decimation: int = 8
    actions: ActionsCfg = ActionsCfg()
    events: EventsCfg = EventsCfg()
    curriculum: object = None
    gamma: float = 0.98
    """The discount in the shaping terms. Training, evaluation and the audit set it from the agent's."""

    def __post_init__(self) -> None:
        self.sim.dt = 1 / 120
        self.sim.physics = PhysicsCfg()
        self.sim.device = DEVICE
        self.scene.robot = self.scene.robot or self.arm().articulation
        self._name_arm_joints()

    def arm(self) -> Arm:
        """The description of the task's arm."""
        raise InputError(f"{type(self).__name__} has no arm. Derive from a config in the task's config/ folder.")

    def cpu_envs(self) -> int:
        """How many envs train on a CPU by default."""
        cameras = any(isinstance(entity, CameraCfg) for entity in vars(self.scene).values())
        return CAMERA_CPU_ENVS if cameras else CPU_ENVS

    def payload_kg(self) -> float:
        """What the arm's controller is told that its hand carries. It is never the mass that an episode draws."""
        return 0.0

    def start_scales(self) -> dict[str, float]:
        """For each start variable whose range follows the parts: these parts' value over the default parts'."""
        return {} if self.parts is None else {"mass_kg": self.parts.mass_kg / type(self.parts)().mass_kg}

    def set_view(self, eye: tuple[float, float, float], lookat: tuple[float, float, float]) -> None:
        """Aim the viewer. Viser would otherwise serve the scene, and its controls, to the whole network."""
        self.sim.default_visualizer_cfg = ViserVisualizerCfg(eye=eye, lookat=lookat, bind_address="127.0.0.1")

    def validate_config(self) -> None:
        """Derive the fields that depend on others. The env calls this, so it sees every override."""
        self.sim.render_interval = self.decimation
        for name, per_env in PHYSX_BUFFERS_PER_ENV.items():
            if hasattr(self.sim.physics, name):
                wanted = min(per_env * self.scene.num_envs, 2**31)
                setattr(self.sim.physics, name, max(getattr(self.sim.physics, name), wanted))
        for entity in vars(self.scene).values():
            if isinstance(entity, ContactSensorCfg):
                entity.history_length = self.decimation
            elif isinstance(entity, AssetBaseCfg) and isinstance(entity.spawn, GeneratedCfg):
                entity.spawn.parts = self.parts
        self._name_arm_joints()
        self._scale_own_ranges()

    def envs_are_apart(self) -> bool:
        """Whether no env can reach another. A CPU then starts far sooner, as it needs no collision group for each."""
        spawners = [entity.spawn for entity in vars(self.scene).values() if isinstance(entity, AssetBaseCfg)]
        return self.scene.env_spacing >= ENV_SPACING_M and all(isinstance(each, GeneratedCfg) for each in spawners)

    def start_from(self, term: type[StartTerm], starts: Ranges, randomisation: Ranges) -> None:
        """Set the ``start`` event, and the task's own ranges for its default parts.

        Every task has the pose error's three variables, which are 0 unless it gives them a range.
        """
        no_error = {name: (0.0, 0.0) for axis in "xyz" if (name := f"pose_error_{axis}_m") not in randomisation}
        params = {"starts": starts, "randomisation": randomisation | no_error}
        self.events.start = EventTermCfg(func=term, mode="reset", params=params)
        setattr(self, _OWN_RANGES, {name: (bounds, bounds) for name, bounds in randomisation.items()})

    def _name_arm_joints(self) -> None:
        for term in active(self.rewards).values():
            if getattr(term, "params", {}).get("asset_cfg") == ARM:
                term.params["asset_cfg"] = ARM.replace(joint_names=self.arm().joints)

    def _scale_own_ranges(self) -> None:
        """Fit the task's own ranges to the parts. One that anybody else has set is another object, even if equal."""
        own = getattr(self, _OWN_RANGES, {})
        for name, scale in self.start_scales().items():
            if name in own and self.events.start is not None:
                ranges, (nominal, last_set) = self.events.start.params["randomisation"], own[name]
                if ranges.get(name) is last_set:
                    ranges[name] = (scale * nominal[0], scale * nominal[1])
                    own[name] = (nominal, ranges[name])

    def play_mode(self) -> None:
        """Show one env at full difficulty."""
        super().play_mode()
        self.scene.num_envs = 1
        self.curriculum = None
