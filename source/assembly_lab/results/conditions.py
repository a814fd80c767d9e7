"""Which differences between two manifests forbid a comparison, and which are its point."""

from __future__ import annotations

from typing import Any

from assembly_lab.errors import InputError
from assembly_lab.results.fields import Difference, differences, within

_CONDITIONS = (
    "success_criterion",
    "episode_limit_s",
    "backend",
    "starts",
    "randomisation",
    "observation_noise",
    "action_delay_steps",
)
_CHOICES = ("task", "action_mode", "force_sensor", "device", "software")
REWARD_FIELDS = ("env.rewards", "env.gamma")
_POLICY_FIELDS = ("env.observations", "env.actions", "env.decimation", "env.is_finite_horizon", *REWARD_FIELDS)

# Settings that size buffers, draw or log. They change no episode.
_INERT_FIELDS = (
    "env.class_type",
    "env.compute_final_obs",
    "env.episode_length_s",  # Compared as episode_limit_s.
    "env.export_io_descriptors",
    "env.recorders",
    "env.scene.num_envs",
    "env.seed",
    "env.sim.default_visualizer_cfg",
    "env.sim.device",
    "env.sim.logging_level",
    "env.sim.render_interval",
    "env.sim.save_logs_to_file",
    "env.sim.use_fabric",
    "env.sim.visualizer_cfgs",
    "env.ui_window_class_type",
    "env.video_recorders",
    "env.viewer",
)
_INERT_NAMES = ("gpu_", "nconmax", "njmax", "debug_vis", "visual_material", "visualizer_cfg")


def manifest_differences(left: dict[str, Any], right: dict[str, Any]) -> tuple[list[Difference], list[Difference]]:
    """Split what differs into the conditions of the test, and the choices of whoever made the policy.

    A field of the task's config that is not known to be a choice, or inert, counts as a condition.
    """
    for key in (*_CONDITIONS, *_CHOICES, "sensors", "start_event", "env"):
        if key not in left or key not in right:
            raise InputError(f"A manifest lacks {key}. Restore the manifest.json that `evaluate` wrote.")
    sensors = [f"env.scene.{name}" for name in (*left["sensors"], *right["sensors"])]
    # These sections repeat what the manifest states at its top level.
    repeated = [f"env.terminations.{side['success_criterion']['term']}" for side in (left, right)]
    repeated += [f"env.events.{side['start_event']}.params" for side in (left, right)]
    conditions = [d for key in _CONDITIONS for d in differences(left[key], right[key], key)]
    choices = [d for key in _CHOICES for d in differences(left[key], right[key], key)]
    for difference in differences(left["env"], right["env"], "env"):
        field = difference.field
        if within(field, [*_INERT_FIELDS, *repeated]) or any(p.startswith(_INERT_NAMES) for p in field.split(".")):
            continue
        (choices if within(field, [*_POLICY_FIELDS, *sensors]) else conditions).append(difference)
    return conditions, choices
