"""Which differences between two manifests forbid a comparison, and which are its point."""

from __future__ import annotations

from collections.abc import Mapping

from assembly_lab.config.data import PARTS_SOURCE
from assembly_lab.config.fields import Difference, differences, section, value_at, within
from assembly_lab.config.table import CONDITIONS, Role, Roles
from assembly_lab.errors import InputError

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
CODE_OF = "the code of "
"""Begins the field of a difference in the digest of a function, a class or an asset file."""
AT_THE_END = "at the curriculum's end, "
REWARD_FIELDS = ("env.rewards", "env.gamma", f"{CODE_OF}env.rewards")
VARIABLE = {"physics": ("backend", "env.sim.physics")}
"""The conditions that a comparison can be about, each with its fields."""


def manifest_differences(
    left: Mapping[str, object], right: Mapping[str, object]
) -> tuple[list[Difference], list[Difference]]:
    """Split what differs into the conditions of the test, and the choices of whoever made the policy."""
    for key in (*_CONDITIONS, *_CHOICES, "sensors", "start_event", "env"):
        if key not in left or key not in right:
            raise InputError(f"A manifest lacks {key}. Restore the manifest.json that `evaluate` wrote.")
    envs = section(left, "env"), section(right, "env")
    sensors = [name for side in (left, right) if isinstance(names := side["sensors"], list) for name in names]
    role = Roles(*envs, sensors=sensors)
    # These fields repeat what the manifest states at its top level.
    repeated = ["env.episode_length_s"]
    repeated += [f"env.terminations.{value_at(side, 'success_criterion.term')}" for side in (left, right)]
    repeated += [f"env.events.{side['start_event']}.params" for side in (left, right)]
    conditions = [d for key in _CONDITIONS for d in differences(left[key], right[key], key)]
    choices = [d for key in _CHOICES for d in differences(left[key], right[key], key)]
    for difference in differences(*envs, "env"):
        if difference.field.endswith(PARTS_SOURCE):  # The digest beside it says whether the parts differ.
            continue
        if role(difference.field) is not Role.MACHINE and not within(difference.field, repeated):
            (conditions if role(difference.field) in CONDITIONS else choices).append(difference)
    if "curriculum_end" in left and "curriculum_end" in right:
        ends = differences(left["curriculum_end"], right["curriculum_end"])
        conditions += [d._replace(field=f"{AT_THE_END}{d.field}") for d in ends if role(d.field) in CONDITIONS]
    # A manifest of release 0.1.0 has no digests, and a field that only one side has is listed above.
    code = section(left, "task_code"), section(right, "task_code")
    for field in (field for field in code[0] if field in code[1] and code[0][field] != code[1][field]):
        # The env's own class steps the simulator and can end episodes. The offer holds the expert and the stages.
        is_condition = field == "env.class_type" or (field != "offer" and role(field) in CONDITIONS)
        (conditions if is_condition else choices).append(
            Difference(f"{CODE_OF}{field}", code[0][field], code[1][field])
        )
    return conditions, choices
