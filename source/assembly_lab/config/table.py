"""The one table of which config fields belong to the policy, the test or the machine.

Restoring a run, repeating a manifest, comparing results and planning a study all read it.
"""

from __future__ import annotations

import enum
import fnmatch
from collections.abc import Collection, Iterable, Iterator, Mapping

from assembly_lab.config.fields import Difference, differences, section, within


class Role(enum.Enum):
    """What a field is for."""

    INTERFACE = enum.auto()
    """Gives the policy's inputs and outputs their meaning: actions, observations, sensors and the control rate."""
    REWARD = enum.auto()
    """What the policy was paid. It changes returns, and no episode."""
    TRAINING = enum.auto()
    """Acts only while the policy learns: the agent and the curriculum."""
    VISUAL = enum.auto()
    """Events that change only what a camera sees."""
    SCENE = enum.auto()
    """The parts, the robot with its default pose, and the physics time step. Any field that the table does not list."""
    ENGINE = enum.auto()
    """The physics engine and its settings."""
    TEST = enum.auto()
    """Success and the other endings, starts, randomisation, goals, observation noise and the episode limit."""
    MACHINE = enum.auto()
    """Sizes buffers, chooses devices and folders, draws or logs. It is never restored, compared or refused."""


POLICY = frozenset({Role.INTERFACE, Role.REWARD, Role.TRAINING})
"""The choices of whoever made the policy. Results that differ in them can be compared."""
WORLD = frozenset({Role.SCENE, Role.ENGINE})
"""What a policy was made for and is also tested in: a run restores it, unless a repeated manifest has its own."""
CONDITIONS = WORLD | {Role.TEST}
"""Results that differ in these cannot be compared."""

ENGINE = "env.sim.physics"

# A pattern covers the field that it matches and all that lies inside; `*` may span dots. The first match decides.
_TABLE = {
    Role.MACHINE: (
        "env.class_type",
        "env.compute_final_obs",
        "env.export_io_descriptors",
        "env.isaac_teleop",
        "env.recorders",
        "env.scene.clone_in_fabric",
        "env.scene.num_envs",
        # Isaac Lab fills these in from other fields as it builds a terrain.
        "env.scene.*.num_envs",
        "env.scene.*.env_spacing",
        "env.scene.*.sub_terrains.*.size",
        "env.scene.*.sub_terrains.*.*al_scale",
        "env.scene.*.sub_terrains.*.slope_threshold",
        "env.scene.clone_cfg.replicate_physics",
        "env.seed",
        "env.sim.create_stage_in_memory",
        "env.sim.device",
        "env.sim.logging_level",
        "env.sim.render_interval",
        "env.sim.save_logs_to_file",
        "env.sim.use_fabric",
        "env.teleop_devices",
        "env.ui_window_class_type",
        "env.video_recorders",
        "env.viewer",
        "env.xr",
        "env.sim.physics.gpu_*",
        "env.sim.physics.*.nconmax",
        "env.sim.physics.*.njmax",
        "env.*.use_cuda_graph",
        "env.*.cloning_contexts",
        "env.*.spawn_path",
        "env.*.visual_material*",
        "env.*.debug_vis*",
        "env.*visualizer_cfg*",
        "env.log_dir",
        "env.sim.*_dir",
        "env.scene.*.usd_dir",
        "env.*._*",
        "agent.device",
        "agent.experiment_name",
        "agent.logger",
        "agent.*_project",
        "agent.run_name",
        "agent.save_interval",
    ),
    Role.TEST: (
        "env.commands",
        "env.episode_length_s",
        "env.events",
        "env.terminations",
        "env.observations.*.enable_corruption",
        "env.observations.*.*.noise",
        "env.*_noise_model",
        # Isaac Lab's tasks keep these wherever they track success, which may be in a reward term.
        "env.*success_threshold",
    ),
    Role.INTERFACE: (
        "env.actions",
        "env.*action_scale",
        "env.action_space",
        "env.action_spaces",
        "env.decimation",
        "env.observation_space",
        "env.observation_spaces",
        "env.observations",
        "env.possible_agents",
        "env.state_space",
        "env.num_rerenders_on_reset",
        "env.rerender_on_reset",
        "env.wait_for_textures",
        "renderer",
    ),
    Role.REWARD: ("env.gamma", "env.is_finite_horizon", "env.rewards", "env.rew_*", "env.*reward_scale"),
    Role.TRAINING: ("agent", "env.curriculum"),
    Role.ENGINE: (ENGINE, "physics"),
}

# The rest of an action term or a sensor describes the robot that it is on.
_UNITS = (
    "env.actions.*.authority",
    "env.actions.*.clip",
    "env.actions.*.max_lead",
    "env.actions.*.offset",
    "env.actions.*.scale",
    "env.scene.*.height",
    "env.scene.*.width",
)

# Visual events are known by their code, as any event can be called `appearance`.
_VISUAL_EVENTS = (
    "assembly_lab.mdp.camera:",
    "isaaclab.envs.mdp.events:randomize_visual_",
    "isaaclab.envs.mdp.visual_events:randomize_visual_material",
)


class Roles:
    """Looks up the role of a dotted field, or of an override's key: ``Roles(env)("env.parts.teeth")``.

    Args:
        envs: Plain env configs, which show what is a sensor and what is a visual event.
        sensors: The names of further sensors in the scene.
    """

    def __init__(self, *envs: Mapping[str, object], sensors: Iterable[str] = ()) -> None:
        scenes = [section(env, "scene") for env in envs]
        found = (name for scene in scenes for name in scene if "update_period" in section(scene, name))
        self._sensors = {f"env.scene.{name}" for name in (*sensors, *found)}
        self._visual_events = set(_visual_events(envs))

    def __call__(self, field: str) -> Role:
        role = next((role for role, patterns in _TABLE.items() if _matches(field, patterns)), Role.SCENE)
        if role is Role.SCENE and within(field, self._sensors):
            return Role.INTERFACE
        return Role.VISUAL if role is Role.TEST and within(field, self._visual_events) else role


def env_differences(
    left: Mapping[str, object], right: Mapping[str, object], roles: Collection[Role] = CONDITIONS
) -> list[Difference]:
    """How two plain env configs differ in the fields that have these roles; by default, in the test's conditions."""
    role = Roles(left, right)
    return [difference for difference in differences(left, right, "env") if role(difference.field) in roles]


def is_unit(field: str) -> bool:
    """Whether a field of an action term or a sensor is one that a policy keeps on another robot."""
    return _matches(field, _UNITS)


def _matches(field: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(f"{field}.", f"{pattern}.*") for pattern in patterns)


def _visual_events(envs: Iterable[Mapping[str, object]]) -> Iterator[str]:
    """The events that are visual on every side that has them."""
    sides = [section(env, "events") for env in envs]
    for name in {name for events in sides for name in events}:
        terms = [section(events, name) for events in sides if events.get(name) is not None]
        if terms and all(str(term.get("func")).startswith(_VISUAL_EVENTS) for term in terms):
            yield f"env.events.{name}"
