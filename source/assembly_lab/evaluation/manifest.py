"""``manifest.json``: all that is needed to repeat a run, and to tell whether two can be compared."""

from __future__ import annotations

import copy
import hashlib
import inspect
import json
import math
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path, PurePath
from typing import Literal, NotRequired, TypedDict, cast

import gymnasium as gym
import torch

from assembly_lab.compat.direct import DIRECT_ENDINGS
from assembly_lab.config.data import active, is_direct, manager_terms, plain
from assembly_lab.config.fields import bullets, section, within
from assembly_lab.config.table import Role, Roles
from assembly_lab.config.task_code import task_code
from assembly_lab.contract import OFFER_KEY
from assembly_lab.evaluation.scoring import INVALID, TIME_OUT
from assembly_lab.results.conditions import manifest_differences
from assembly_lab.results.folder import FORMAT_VERSION
from assembly_lab.results.sample import sampling_of
from assembly_lab.results.schema import Ending, Manifest, PolicyRecord
from assembly_lab.runtime.request import PRETRAINED
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.simulator import CURRICULUM_END, force_balance
from assembly_lab.runtime.start_event import START_EVENT, tied_events

_PACKAGES = (
    "assembly-lab",
    "isaaclab",
    "isaacsim",
    "ovphysx",
    "newton",
    "mujoco-warp",
    "warp-lang",
    "torch",
    "rsl-rl-lib",
)
_BACKENDS = {"OvPhysxCfg": "ovphysx", "PhysxCfg": "isaacsim_physx", "NewtonCfg": "newton"}
_FOLDER_FIELD = re.compile(r"(^|_)dir(_path)?$")
_FILE_FIELD = re.compile(r"(?<!prim)(?<!spawn)(?<!material)_(path|file)s?$")


class Findings(TypedDict):
    """The part of the manifest that only the running env knows, and what it shows of the sampling."""

    measures: list[str]
    endings: dict[str, Ending]
    episode_limit_steps: int
    reward_terms: list[str]
    force_sampling: Literal["physics_tick", "control_step"] | None
    device_name: str
    curriculum_end: dict[str, object]
    success_at_start: NotRequired[float]
    unbalanced_force_share: NotRequired[float]
    drew: NotRequired[Literal["at startup", "in episodes"]]
    """When the task drew from a global generator."""


def describe(setup: Setup, folder: Path, processes: int) -> Manifest:
    """The part of the manifest that is known before the simulator starts."""
    from isaaclab.sensors import SensorBaseCfg

    cfg, env = setup.env_cfg, portable(plain(setup.env_cfg))
    spec = gym.spec(setup.task)
    code = {"env.class_type": spec.entry_point, "offer": spec.kwargs.get(OFFER_KEY)}
    if setup.criterion:
        criterion: Mapping[str, object] = setup.criterion.record(cfg)
        code["success_criterion"] = setup.criterion.function
    else:
        term = section(env, f"terminations.{setup.success_term}")
        criterion = {"term": setup.success_term, "func": term["func"], "params": term["params"]}
    fields = {
        "format_version": FORMAT_VERSION,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "task": setup.task,
        "policy": _policy(setup, folder),
        "protocol": setup.protocol_name,
        **setup.protocol.model_dump(mode="json"),
        "starts_controlled": setup.starts_controlled,
        "start_event": START_EVENT if setup.starts_controlled else None,
        "success_criterion": criterion,
        "stages": list(setup.offer.stages) if setup.offer.stage else [],
        "force_sensor": setup.force_sensor,
        "safe_force_n": setup.offer.safe_force_n,
        "sensors": [name for name, entity in active(cfg.scene).items() if isinstance(entity, SensorBaseCfg)],
        "overrides": list(setup.request.overrides),
        "notes": list(setup.notes),
        "device": cfg.sim.device,
        "num_envs": cfg.scene.num_envs,
        "processes": processes,
        "backend": _backend(cfg.sim.physics),
        "physics_rate_hz": round(1 / cfg.sim.dt, 9),
        "control_rate_hz": round(1 / (cfg.sim.dt * cfg.decimation), 9),
        "software": _software(),
        "env": env,
        "task_code": task_code(cfg, code),
    }
    manifest = cast(Manifest, fields)  # The protocol's keys are not known to the type checker.
    manifest["sampling"] = sampling_of(manifest, cfg.scene.num_envs * processes, tied_events(cfg))
    return manifest


def describe_running(setup: Setup, rollout: Rollout, measures: list[str], drew_at_startup: bool) -> Findings:
    """What a finished rollout has shown."""
    env = rollout.env
    endings: dict[str, Ending] = {
        INVALID: {"kind": "termination", "meaning": "A state, action or reward was not a number."},
        TIME_OUT: {"kind": "truncation", "meaning": "The episode limit passed."},
    }
    if is_direct(env.cfg):
        endings |= {name: {"kind": "termination", "meaning": text} for name, text in DIRECT_ENDINGS.items()}
    for name in manager_terms(setup.env_cfg, "terminations"):
        term = env.termination_manager.get_term_cfg(name)
        summary = inspect.cleandoc(term.func.__doc__ or "").partition("\n\n")[0].replace("\n", " ")
        truncates = name in rollout.endings.clocks
        endings[name] = {"kind": "truncation" if truncates else "termination", "meaning": summary or None}
    every_tick = env.cfg.decimation == 1 or not env.sim.physics_manager.handles_decimation()
    found: Findings = {
        "measures": measures,
        "curriculum_end": portable(env.extras[CURRICULUM_END]),
        "endings": endings,
        "episode_limit_steps": env.max_episode_length,
        "reward_terms": rollout.reward_terms,
        "force_sampling": ("physics_tick" if every_tick else "control_step") if setup.force_sensor else None,
        "device_name": torch.cuda.get_device_name(env.device) if "cuda" in env.device else platform.machine(),
    }
    if balance := force_balance(env, setup):
        found["unbalanced_force_share"] = balance.take_unbalanced_share()
    if drew_at_startup or rollout.generators.task_drew:
        found["drew"] = "in episodes" if rollout.generators.task_drew else "at startup"
    return found


def add_findings(manifest: Manifest, found: Findings) -> None:
    """Complete a manifest, in place."""
    drew, sampling = found.pop("drew", None), manifest["sampling"]
    if drew == "in episodes" and not sampling["unpaired_draws"]:
        sampling["unpaired_draws"].append("what the task draws from a global generator")
    if drew == "at startup" and not sampling["envs_differ"]:
        sampling["envs_differ"].append("what the task draws as it is created")
    manifest.update(cast(Manifest, found))
    criterion = manifest["success_criterion"] = copy.deepcopy(manifest["success_criterion"])
    for field, value in found["curriculum_end"].items():
        where, _, name = field.rpartition(".")
        if where == f"env.terminations.{criterion['term']}.params":
            criterion["params"][name] = value


def what_changed(recorded: Manifest, manifest: Manifest) -> list[str]:
    """A note, if a run that repeats an earlier one will not meet the same conditions or software."""
    conditions, choices = manifest_differences(recorded, manifest)
    if recorded.get("curriculum_end"):  # This run's curriculum has yet to set the criterion.
        conditions = [d for d in conditions if not within(d.field, ["success_criterion.params"])]
    changed = conditions + [d for d in choices if within(d.field, ("software", "device"))]
    return [f"These differ from the earlier manifest:\n{bullets(changed)}"] if changed else []


def portable(settings: Mapping[str, object]) -> dict[str, object]:
    """Plain data as strict JSON, without this machine's folders. A file keeps the last two parts of its path."""
    return {key: _portable(item, key) for key, item in settings.items()}


def _portable(value: object, field: str) -> object:
    if isinstance(value, dict):
        return portable(value)
    if isinstance(value, list):
        return [_portable(item, field) for item in value]
    if isinstance(value, str) and PurePath(value).is_absolute():
        if _FOLDER_FIELD.search(field):
            return None
        if _FILE_FIELD.search(field) and "prim" not in field:
            return "/".join(["...", *PurePath(value).parts[1:][-2:]])
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def policy_name(setup: Setup) -> str:
    """A short name for tables and folders."""
    if setup.run:
        checkpoint = setup.run.checkpoint.resolve()
        return PRETRAINED if _is_pretrained(setup) else f"{setup.run.folder.resolve().name}/{checkpoint.name}"
    if server := setup.request.server:
        return server.name
    given = setup.request.make_policy or setup.request.policy
    return given if isinstance(given, str) else getattr(given, "__name__", type(given).__name__)


def _is_pretrained(setup: Setup) -> bool:
    return setup.run is not None and setup.request.checkpoint in (None, PRETRAINED)


def _policy(setup: Setup, folder: Path) -> PolicyRecord:
    about: PolicyRecord = {
        "kind": setup.request.policy if isinstance(setup.request.policy, str) else "callable",
        "name": policy_name(setup),
        "checkpoint": None,
        "checkpoint_from_result": None,
        "sha256": None,
        "agent": None,
        "trained_with": None,
    }
    if server := setup.request.server:
        about["kind"] = "server"
        about["server"] = {
            "prompt": server.prompt,
            "chunk_steps": server.chunk_steps,
            "metadata": setup.server_metadata,
        }
    if setup.run and setup.checkpoint:
        about["library"], about["other_files"] = setup.run.library, setup.checkpoint.other_files
        about["kind"], about["checkpoint"], about["sha256"] = "checkpoint", PRETRAINED, setup.checkpoint.sha256
        about["agent"], about["unfinished"] = portable(plain(setup.agent)), setup.checkpoint.unfinished
        role, trained = Roles(setup.run.env), plain(setup.run.env)
        # The interface, the scene and the engine are restored, so the manifest's own env shows them.
        kept = {key: item for key, item in trained.items() if role(f"env.{key}") not in (Role.INTERFACE, Role.MACHINE)}
        about["trained_with"] = portable({key: item for key, item in kept.items() if key not in ("scene", "sim")})
        if not _is_pretrained(setup):
            path = setup.run.checkpoint.resolve()
            about["checkpoint"] = os.path.relpath(path)
            about["checkpoint_from_result"] = os.path.relpath(path, folder.resolve())
    return about


def _backend(physics: object) -> str:
    name = _BACKENDS.get(type(physics).__name__, type(physics).__name__)
    solver = type(getattr(physics, "solver_cfg", None)).__name__.removesuffix("SolverCfg").lower()
    return f"{name}_{solver}" if name == "newton" else name


def _software() -> dict[str, str | bool | None]:
    versions: dict[str, str | bool | None] = {"python": platform.python_version()}
    for name in _PACKAGES:
        versions[name] = next((found.version for found in metadata.distributions(name=name)), None)
    # A commit does not tell two sets of uncommitted changes apart.
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return versions | _commit() | {"source_sha256": hashlib.sha256(source).hexdigest()}


def _commit() -> dict[str, str | bool | None]:
    """Of this package: from its checkout, or from the record that an install from a git URL leaves."""
    root = Path(__file__).parents[3]
    if (root / ".git").exists() and (root / "source" / "assembly_lab").is_dir() and shutil.which("git"):
        commit, changes = (
            subprocess.run(["git", "--no-optional-locks", *words], cwd=root, capture_output=True, text=True).stdout
            for words in (["rev-parse", "HEAD"], ["status", "--porcelain", "--", "source", "config"])
        )
        return {"commit": commit.strip() or None, "uncommitted_changes": bool(changes)}
    origin = json.loads(metadata.distribution("assembly-lab").read_text("direct_url.json") or "{}")
    return {"commit": origin.get("vcs_info", {}).get("commit_id"), "uncommitted_changes": None}
