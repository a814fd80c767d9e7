"""Everything about an evaluation that can be settled, and refused, before the simulator starts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from assembly_lab.config.data import agents_of, is_direct, plain
from assembly_lab.config.devices import choose_device
from assembly_lab.config.fields import suggestion
from assembly_lab.config.overrides import find_task, parse_overrides
from assembly_lab.config.runs import Run, open_run
from assembly_lab.contract import TaskOffer, task_offer
from assembly_lab.errors import InputError
from assembly_lab.machine import collector_paused
from assembly_lab.results.draws import lasting_differences, unpaired_draws
from assembly_lab.rl.saved_policy import SavedPolicy
from assembly_lab.runtime import conditions
from assembly_lab.runtime.configuring import configure
from assembly_lab.runtime.criterion import LOGGED, Criterion, choose
from assembly_lab.runtime.processes import Processes
from assembly_lab.runtime.protocol import Protocol
from assembly_lab.runtime.request import BASELINES, PRETRAINED, Request, protocol_file
from assembly_lab.runtime.start_event import start_ranges, tied_events

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnvCfg

DEFAULT_TASK = "AssemblyLab-Seat-Gear-Franka"
DEFAULT_FORCE_SENSOR = "part_contact"
MAX_ENVS = {"cpu": 4096, "cuda": 65_536}
DEFAULT_CPU_ENVS = 128


@dataclass(frozen=True)
class Setup:
    """A request, resolved."""

    request: Request
    task: str
    offer: TaskOffer
    protocol_name: str
    protocol: Protocol
    """Complete: it holds the limit and every range that the episodes run with."""
    env_cfg: ManagerBasedRLEnvCfg
    agent: dict[str, object]
    run: Run | None
    checkpoint: SavedPolicy | None
    success_term: str | None
    """The termination term that means success. Without one, there is a :attr:`criterion`."""
    force_sensor: str | None
    notes: list[str]
    """What the user should know about how the request was read."""
    server_metadata: object = None
    """What the policy's server says of itself."""
    criterion: Criterion | None = None

    @property
    def starts_controlled(self) -> bool:
        """Whether episode ``i`` has the same start in every evaluation with this protocol."""
        return start_ranges(self.env_cfg) is not None


@collector_paused()
def prepare(request: Request, processes: Processes | None = None) -> Setup:
    """Resolve a request into the task's config, the protocol and the checked checkpoint. Starts no simulator."""
    processes = processes or Processes()
    file = protocol_file(request)
    flags = {key: value for key in ("episodes", "seed") if (value := getattr(request, key)) is not None}
    Protocol().changed(flags, "The command")
    chosen = parse_overrides(request.overrides)
    if "env.seed" in chosen:
        raise InputError("The protocol owns the seed. Use --seed in place of env.seed.")
    device = choose_device(request.device or chosen.get("env.sim.device"), processes.local_rank)
    task, run = _task_and_run(request)
    offer = task_offer(task)
    if request.policy == "expert" and offer.expert is None:
        raise InputError(f"{task} offers no scripted expert. Use --checkpoint, or --policy zero or random.")
    if request.policy == "baseline" and offer.baseline is None:
        raise InputError(f"{task} offers no classical baseline. Use --checkpoint, or --policy zero or random.")

    env_cfg, agent, checkpoint, notes = configure(request, task, run)
    protocol = conditions.apply_protocol(env_cfg, task, file, chosen).changed(flags, "The command")
    protocol = _action_mode(protocol, checkpoint, notes)
    protocol = protocol.model_copy(update={"survival": protocol.survival or offer.survival})
    criterion = choose(env_cfg, request.success_term, request.success, request.success_when)
    if success_term := None if criterion else request.success_term or "success":
        conditions.check_success_term(env_cfg, success_term, survival=protocol.survival)
    elif request.success is None:
        notes.append(f"The task has no termination term 'success', so success is what it logs as {LOGGED}.")
    notes += _check_direct(env_cfg) if is_direct(env_cfg) else []
    force_sensor = _force_sensor(env_cfg, request.force_sensor, notes)
    env_cfg.sim.device = device
    asked = request.num_envs if request.num_envs is not None else chosen.get("env.scene.num_envs")
    # Where envs differ, every point of a sweep must meet the same ones.
    episodes = protocol.episodes if protocol.sweep and lasting_differences(plain(env_cfg)) else protocol.all_episodes
    env_cfg.scene.num_envs = min(_num_envs(asked, env_cfg), math.ceil(episodes / processes.count))
    conditions.validate(env_cfg)
    notes += _notes_on_starts(env_cfg, protocol)
    metadata = request.server.metadata() if request.server else None
    resolved = protocol, env_cfg, agent, run, checkpoint, success_term, force_sensor, notes, metadata, criterion
    return Setup(request, task, offer, file.name, *resolved)


def _task_and_run(request: Request) -> tuple[str, Run | None]:
    if request.policies > 1:
        raise InputError("Give either a checkpoint or a policy, not both.")
    if not request.server and isinstance(request.policy, str) and request.policy not in BASELINES:
        hint = suggestion(request.policy, [*BASELINES, "ws://HOST:PORT"])
        raise InputError(f"There is no policy {request.policy!r}. {hint} A file goes with --checkpoint.")
    if not (request.policy is None or isinstance(request.policy, str) or callable(request.policy)):
        raise InputError(f"The policy {request.policy!r} cannot be called. Give a run or its file as checkpoint=.")
    path = None if request.checkpoint in (None, PRETRAINED) else Path(str(request.checkpoint)).expanduser()
    run = open_run(path, alone=True) if path else None
    if run and not (request.task or request.recorded_task or run.task):
        raise InputError(f"No run.json beside {run.checkpoint} names its task. Give it with --task.")
    name = request.task or request.recorded_task or (run and run.task) or DEFAULT_TASK
    task = find_task(str(name), typed=request.task is not None)
    if request.checkpoint == PRETRAINED or not request.policies:
        folder = task_offer(task).pretrained
        if folder is None or not folder.is_dir():
            raise InputError(f"{task} has no pretrained policy. Give --checkpoint, or --policy expert, zero or random.")
        run = open_run(folder)
    return task, run


def _action_mode(protocol: Protocol, checkpoint: SavedPolicy | None, notes: list[str]) -> Protocol:
    if protocol.action_mode == "deterministic" or (checkpoint and checkpoint.gaussian):
        return protocol
    if checkpoint:
        raise InputError(
            f"Sampled actions need a Gaussian policy, and {checkpoint.path} is not one. Use deterministic."
        )
    notes.append("Only a checkpoint's actions can be sampled; this policy's are used as they come.")
    return protocol.model_copy(update={"action_mode": "deterministic"})


def _force_sensor(env_cfg: ManagerBasedRLEnvCfg, asked: str | None, notes: list[str]) -> str | None:
    sensors, assets = conditions.contact_sensors(env_cfg), conditions.sensed_assets(env_cfg)
    if (asked or DEFAULT_FORCE_SENSOR) in sensors or asked in assets:
        return asked or DEFAULT_FORCE_SENSOR
    if asked not in (None, DEFAULT_FORCE_SENSOR):
        raise InputError(f"The task has no contact sensor {asked!r}. {suggestion(str(asked), [*sensors, *assets])}")
    remedy = f"Choose one of {', '.join(sensors or assets)} with --force_sensor." if sensors or assets else ""
    notes.append(f"Force is not measured, as the task has no {DEFAULT_FORCE_SENSOR}. {remedy}".strip())
    return None


def _check_direct(env_cfg: ManagerBasedRLEnvCfg) -> list[str]:
    from gymnasium.spaces import Box
    from isaaclab.envs.utils.spaces import spec_to_gym_space

    agents = agents_of(env_cfg)
    for space in map(spec_to_gym_space, [env_cfg.action_spaces[name] for name in agents] or [env_cfg.action_space]):
        if not (isinstance(space, Box) and len(space.shape) == 1):
            raise InputError(f"The task's actions are {space}, and only a row of continuous actions can be evaluated.")
    notes = [
        "This direct task has no managers to say what its reward terms are, why an episode ended or which joints its "
        "actions drive. The return is therefore one total, every early ending is `terminated`, and joint limits are "
        "not checked."
    ]
    if agents:
        notes.append(f"The agents {', '.join(agents)} are scored as one team, whose return is the sum of theirs.")
    return notes


def _num_envs(asked: int | None, env_cfg: ManagerBasedRLEnvCfg) -> int:
    kind = torch.device(env_cfg.sim.device).type
    if asked is None:
        return min(env_cfg.scene.num_envs, DEFAULT_CPU_ENVS if kind == "cpu" else MAX_ENVS[kind])
    if not isinstance(asked, int) or not 1 <= asked <= MAX_ENVS[kind]:
        raise InputError(f"num_envs is {asked}, and must be from 1 to {MAX_ENVS[kind]:,} on the {kind} device.")
    return asked


def _notes_on_starts(env_cfg: ManagerBasedRLEnvCfg, protocol: Protocol) -> list[str]:
    if start_ranges(env_cfg) is None:
        return ["The task draws its own starts, so they vary with the policy and num_envs; comparisons are unpaired."]
    if loose := unpaired_draws(plain(env_cfg), tied_events(env_cfg), protocol.observation_noise):
        return [f"Comparisons are unpaired, because the episode's number does not decide {', '.join(loose)}."]
    if all(low == high for low, high in (protocol.starts | protocol.randomisation).values()):
        return ["Every range is a single value, so all episodes share one start."]
    return []
