"""Starting the simulator for a :class:`Setup`."""

from __future__ import annotations

import contextlib
import copy
import traceback
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import gymnasium as gym
import torch

from assembly_lab import compat, streams
from assembly_lab.compat import contact_forces
from assembly_lab.compat.direct import after_physics, as_one_agent
from assembly_lab.compat.resting import ready_to_rest
from assembly_lab.compat.shutdown import closing, free_closed_envs
from assembly_lab.config.data import agents_of, is_direct, members
from assembly_lab.config.overrides import parse_overrides
from assembly_lab.errors import InputError
from assembly_lab.runtime.conditions import sensed_assets
from assembly_lab.runtime.curriculum import run_to_end
from assembly_lab.runtime.setup import Setup

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv, ManagerBasedRLEnvCfg

INVALID_TERM, LIMIT_TERM = "evaluator_invalid", "evaluator_limit"
"""Termination terms that follow the task's own. They are the last look at an episode before its env is reset."""
FORCE_SENSOR = "evaluator_force"
CURRICULUM_END = "curriculum_end"
"""The key in ``env.extras`` of what the curriculum has changed."""


@contextlib.contextmanager
def launch(setup: Setup, share: object = 0) -> Iterator[ManagerBasedRLEnv]:
    """Create the task's env, ready for a :class:`~assembly_lab.runtime.rollout.Rollout`.

    Args:
        setup: Its config is copied, not changed.
        share: Tells the processes apart, so that a task which draws its own starts does not repeat them.
    """
    from isaaclab.app import launch_simulation
    from isaaclab.managers import TerminationTermCfg

    cfg = copy.deepcopy(setup.env_cfg)
    cfg.seed = streams.key(setup.protocol.seed, f"simulator/{share}") % 2**31
    if not is_direct(cfg):
        cfg.terminations = cfg.terminations or {}
        members(cfg.terminations)[INVALID_TERM] = TerminationTermCfg(func=_never)
        members(cfg.terminations)[LIMIT_TERM] = TerminationTermCfg(func=_never, time_out=True)
    if setup.force_sensor:
        _add_own_sensor(cfg, setup.force_sensor)
    try:
        compat.OPEN_LAUNCHERS.enter_context(launch_simulation(cfg, {"device": cfg.sim.device}))
        compat.prepare_simulator(cfg.sim.physics)
        free_closed_envs()
        with ready_to_rest(cfg):
            env: ManagerBasedRLEnv = gym.make(setup.task, cfg=cfg).unwrapped
    except InputError:
        raise
    except (Exception, SystemExit) as error:  # A task's own code can fail in any way, and the launcher exits.
        traceback.print_exc()
        raise InputError(
            f"{setup.task} could not be created: {type(error).__name__}: {error}\n"
            "Check the overrides. --verbose shows the simulator's output and the traceback."
        ) from error
    with closing(env):
        env.extras[CURRICULUM_END] = run_to_end(env, parse_overrides(setup.request.overrides))
        force_balance(env, setup)
        yield as_one_agent(env) if agents_of(cfg) else env


def reported_sensor(env: ManagerBasedRLEnv, name: str) -> str:
    """The scene's name for the sensor that is read when the force of ``name`` is asked for."""
    return FORCE_SENSOR if FORCE_SENSOR in env.scene.sensors else name


def force_balance(env: ManagerBasedRLEnv, setup: Setup) -> contact_forces.ForceBalance | None:
    """What corrects the reported force, if it needs that. The first call starts it."""
    return contact_forces.balance_forces(env, reported_sensor(env, setup.force_sensor)) if setup.force_sensor else None


def hook(env: ManagerBasedRLEnv, term: str, function: Callable[[], torch.Tensor]) -> None:
    """Make one of the evaluator's termination terms call ``function``."""
    env.termination_manager.get_term_cfg(term).func = lambda env: function()


def unhook(env: ManagerBasedRLEnv) -> None:
    """Leave the endings to the task's own terms."""
    if is_direct(env.cfg):
        after_physics(env, None)
        return
    for term in (INVALID_TERM, LIMIT_TERM):
        env.termination_manager.get_term_cfg(term).func = _never


def _never(env: ManagerBasedRLEnv) -> torch.Tensor:
    return torch.zeros(env.num_envs, dtype=torch.bool, device=env.device)


def _add_own_sensor(cfg: ManagerBasedRLEnvCfg, name: str) -> None:
    """Add a twin of a sensor that misses ticks, or that needs a correction which its task does not make.

    Changing the sensor itself would change the terms that read it. An asset that is named in its place is given one.
    """
    from isaaclab.sensors import ContactSensorCfg

    from assembly_lab.envs.env_cfg import AssemblyEnvCfg

    reads_high = contact_forces.multiplies_forces(cfg.sim) and not isinstance(cfg, AssemblyEnvCfg)
    sensor = getattr(cfg.scene, name)
    if bodies := sensed_assets(cfg).get(name):
        sensor.spawn.activate_contact_sensors = True
        setattr(cfg.scene, FORCE_SENSOR, ContactSensorCfg(prim_path=bodies, history_length=cfg.decimation))
    elif reads_high or sensor.history_length < cfg.decimation or sensor.update_period > cfg.sim.dt:
        twin = sensor.replace(history_length=cfg.decimation, update_period=0.0, debug_vis=False)
        setattr(cfg.scene, FORCE_SENSOR, twin)
