"""Putting a protocol onto a task's config."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from assembly_lab.config.data import active, is_direct, manager_terms, members
from assembly_lab.config.fields import suggestion, within
from assembly_lab.contract import DELAY
from assembly_lab.errors import InputError
from assembly_lab.runtime.curriculum import skip_to_end
from assembly_lab.runtime.protocol import Protocol, ProtocolFile
from assembly_lab.runtime.start_event import RANGE_KINDS, START_EVENT, start_ranges

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnvCfg


def apply_protocol(env_cfg: ManagerBasedRLEnvCfg, task: str, file: ProtocolFile, chosen: Collection[str]) -> Protocol:
    """Set the conditions of the test, and return the protocol with nothing left to the task.

    Args:
        env_cfg: Changed in place.
        task: Its id.
        file: The protocol.
        chosen: The keys of the user's overrides, which win over the protocol.
    """
    validate(env_cfg)
    skip_to_end(env_cfg, chosen)
    protocol = file.for_task(task, env_cfg.start_scales() if hasattr(env_cfg, "start_scales") else None)
    if protocol.episode_limit_s is not None and "env.episode_length_s" not in chosen:
        env_cfg.episode_length_s = protocol.episode_limit_s
    if protocol.observation_noise and is_direct(env_cfg):
        raise InputError(
            "The protocol adds noise to observation terms, and a direct task has no terms. Leave out "
            "observation_noise, and give the task an observation_noise_model."
        )
    terms = {name for group in manager_terms(env_cfg, "observations").values() for name in _terms(group)}
    for name in protocol.observation_noise.keys() - terms:
        raise InputError(
            f"The protocol adds noise to the unknown observation {name!r}. {suggestion(name, sorted(terms))}"
        )
    resolved = {"episode_limit_s": env_cfg.episode_length_s, **_set_ranges(env_cfg, protocol, chosen)}
    protocol = protocol.changed(resolved, "The task's config")
    if start_ranges(env_cfg) and (check := getattr(active(env_cfg.events)[START_EVENT].func, "check", None)):
        check(protocol.starts | protocol.randomisation)
        check(protocol.sweep)
    return protocol


def _set_ranges(env_cfg: ManagerBasedRLEnvCfg, protocol: Protocol, chosen: Collection[str]) -> dict[str, object]:
    """Write the protocol's ranges into the start event, and return all that the event then has, with the delay."""
    params = start_ranges(env_cfg) or {kind: {} for kind in RANGE_KINDS}
    wanted = {"starts": protocol.starts, "randomisation": dict(protocol.randomisation)}
    if DELAY in protocol.starts | protocol.randomisation:
        raise InputError(f"Write {DELAY} beside `episodes` in the protocol, and not among the variables.")
    # A task that delays its own actions, so as to train with the delay, is handed the protocol's.
    if DELAY in params["randomisation"] and protocol.action_delay_steps:
        wanted["randomisation"][DELAY] = protocol.action_delay_steps
    for kind in RANGE_KINDS:
        for name, bounds in wanted[kind].items():
            if name not in params[kind]:
                hint = suggestion(name, params[kind]) if params[kind] else "Its `start` event must be a StartTerm."
                raise InputError(f"The protocol sets {kind}.{name}, which the task does not have. {hint}")
            if not within(f"env.events.{START_EVENT}.params.{kind}.{name}", chosen):
                params[kind][name] = bounds
    variables = dict(params["randomisation"])
    delay = variables.pop(DELAY, protocol.action_delay_steps or (0, 0))
    return {"starts": params["starts"], "randomisation": variables, DELAY: delay}


def validate(env_cfg: ManagerBasedRLEnvCfg) -> None:
    """Refuse a config that is not valid. This also derives the fields that depend on others."""
    if not (env_cfg.decimation >= 1 and env_cfg.sim.dt > 0):
        raise InputError("env.decimation must be at least 1, and env.sim.dt above 0.")
    try:
        env_cfg.validate()
    except (TypeError, ValueError) as error:
        raise InputError(f"The task's config is not valid: {error}") from error


def check_success_term(env_cfg: ManagerBasedRLEnvCfg, name: str, *, survival: bool) -> None:
    """Refuse a success term that the task does not have, or that is only the clock."""
    terms = manager_terms(env_cfg, "terminations")
    if name not in terms:
        raise InputError(
            f"The task has no termination term {name!r}. Name the one that means success with --success_term. "
            f"{suggestion(name, terms)} A criterion that ends no episode goes with --success."
        )
    func = terms[name].func
    if not survival and (func if isinstance(func, str) else getattr(func, "__name__", "")).split(":")[-1] == "time_out":
        raise InputError(
            f"The term {name} only says that the time ran out, so a policy that does nothing would succeed. "
            "Name a term that checks the job. If the job is to last until the limit, use a protocol that has "
            "`survival: true`."
        )


def contact_sensors(env_cfg: ManagerBasedRLEnvCfg) -> list[str]:
    """The names of the scene's contact sensors."""
    from isaaclab.sensors import ContactSensorCfg

    return [name for name, entity in active(env_cfg.scene).items() if isinstance(entity, ContactSensorCfg)]


def sensed_assets(env_cfg: ManagerBasedRLEnvCfg) -> dict[str, str]:
    """The rigid objects and articulations that can be given a contact sensor, each to the path of its bodies."""
    from isaaclab.assets import ArticulationCfg, RigidObjectCfg

    return {
        name: asset.prim_path + "/.*" * isinstance(asset, ArticulationCfg)
        for name, asset in active(env_cfg.scene).items()
        if isinstance(asset, ArticulationCfg | RigidObjectCfg) and hasattr(asset.spawn, "activate_contact_sensors")
    }


def _terms(group: object) -> list[str]:
    """A group's terms, with those that a run switched off."""
    return [name for name, term in members(group).items() if term is None or hasattr(term, "func")]
