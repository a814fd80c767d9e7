"""What the user asked for, and what a manifest adds to it when a run is repeated or resumed."""

from __future__ import annotations

import dataclasses
import hashlib
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from assembly_lab.config.data import names_code
from assembly_lab.config.fields import bullets
from assembly_lab.config.overrides import find_task, overrides_with_roles, parse_overrides
from assembly_lab.config.runs import open_run
from assembly_lab.config.sources import MADE_FOR, Saved
from assembly_lab.config.table import WORLD, Role, Roles
from assembly_lab.contract import Policy
from assembly_lab.errors import PROGRAM, InputError, quoted
from assembly_lab.results.folder import MANIFEST, read_manifest
from assembly_lab.results.schema import Criterion, Manifest, PolicyRecord
from assembly_lab.rl.saved_policy import SavedPolicy
from assembly_lab.runtime.criterion import LOGGED, SuccessFunction
from assembly_lab.runtime.protocol import Protocol, ProtocolFile, load_protocol, shipped_protocols
from assembly_lab.runtime.server import DEFAULT_TIMEOUT_S, PolicyServer

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv

PRETRAINED = "pretrained"
BASELINES = ("expert", "baseline", "zero", "random")


@dataclass(frozen=True)
class RecordedCheckpoint:
    """The checkpoint that a manifest's episodes were run with."""

    sha256: str | None
    other_files: dict[str, str]
    manifest: Path
    resuming: bool
    pretrained: bool
    task: str | None
    """The task that the user gave, if any."""

    def check(self, checkpoint: SavedPolicy) -> None:
        """Refuse a checkpoint with other contents."""
        changed = path = checkpoint.path
        if checkpoint.sha256 == self.sha256:
            others = sorted(name for name, _ in checkpoint.other_files.items() ^ self.other_files.items())
            if not others:
                return
            changed = path.with_name(others[0])
        mixed = ", and its episodes cannot be mixed with those that have finished" if self.resuming else ""
        given = PRETRAINED if self.pretrained else quoted(path)
        task = f" --task {shlex.quote(self.task)}" if self.task else ""
        raise InputError(
            f"{changed} has changed: its SHA-256 is not the manifest's{mixed}. Restore the earlier file, or put this "
            "one through the same test, into a new folder:\n"
            f"  {PROGRAM} evaluate --protocol {quoted(self.manifest)} --checkpoint {given}{task}"
        )


@dataclass(frozen=True)
class Request:
    """The arguments of :func:`assembly_lab.evaluation.evaluate`, which describes them. ``None`` is "not given"."""

    task: str | None = None
    policy: Policy | str | None = None
    make_policy: Callable[[ManagerBasedRLEnv], Policy] | None = None
    checkpoint: str | Path | None = None
    protocol: str | Path | Protocol | ProtocolFile | None = None
    episodes: int | None = None
    seed: int | None = None
    num_envs: int | None = None
    device: str | None = None
    success_term: str | None = None
    success: str | SuccessFunction | None = None
    success_when: Literal["once", "end"] | None = None
    force_sensor: str | None = None
    prompt: str | None = None
    chunk_steps: int | None = None
    server_timeout: float | None = None
    overrides: Sequence[str] = ()
    scene: Literal["run", "task"] | None = None

    recorded_task: str | None = None
    """The task that a manifest names."""
    recorded_env: Saved | None = None
    """The env config that a manifest holds, with the roles of the fields that it decides."""
    recorded_checkpoint: RecordedCheckpoint | None = None

    @property
    def policies(self) -> int:
        """How many ways of acting were given."""
        return sum(given is not None for given in (self.policy, self.make_policy, self.checkpoint))

    @property
    def server(self) -> PolicyServer | None:
        """The policy's server, if the policy is an address."""
        if isinstance(self.policy, str) and "://" in self.policy:
            timeout_s = _given(self.server_timeout, DEFAULT_TIMEOUT_S)
            return PolicyServer(self.policy, self.prompt, self.chunk_steps, timeout_s)
        if (self.prompt, self.chunk_steps, self.server_timeout) != (None, None, None):
            raise InputError("--prompt, --chunk_steps and --server_timeout belong to --policy ws://HOST:PORT.")
        return None


def manifest_path(protocol: object) -> Path | None:
    """The manifest that ``--protocol`` names, as a file or by its result folder; ``None`` for anything else."""
    if not isinstance(protocol, str | Path):
        return None
    path = Path(protocol)
    if path.suffix.lower() == ".json":
        return path
    return path / MANIFEST if path.is_dir() and protocol not in shipped_protocols() else None


def repeating(request: Request, path: Path, folder: Path, *, resuming: bool = False) -> Request:
    """Fill in what the request leaves out from a manifest.

    Args:
        request: What the user gave, which wins.
        path: The manifest.
        folder: The result folder that the manifest describes.
        resuming: Whether a policy in the request is the recorded one, and so keeps its overrides.
    """
    manifest = read_manifest(path)
    policy = manifest["policy"]
    same_policy = resuming or not request.policies or _has_moved_to(request.checkpoint, policy, folder)
    if not request.policies:
        request = _with_recorded_policy(request, policy, path, folder)
    if (served := policy.get("server")) and "://" in str(request.policy):
        request = dataclasses.replace(request, prompt=_given(request.prompt, served["prompt"]))
        if same_policy or (request.server and request.server.name == policy["name"]):
            request = dataclasses.replace(request, chunk_steps=_given(request.chunk_steps, served["chunk_steps"]))
            same_policy = True
    if same_policy and policy["sha256"]:
        checkpoint = RecordedCheckpoint(
            policy["sha256"],
            policy.get("other_files", {}),
            path,
            resuming,
            request.checkpoint == PRETRAINED,
            request.task,
        )
        request = dataclasses.replace(request, recorded_checkpoint=checkpoint)

    # Another policy takes the same test in the same scene, with its own settings.
    left_out = (frozenset() if same_policy else MADE_FOR - WORLD) | (
        WORLD if request.scene and not resuming else frozenset()
    )
    keys = {key: value for key, value in manifest.items() if key in Protocol.model_fields}
    return dataclasses.replace(
        _with_recorded_criterion(request, manifest["success_criterion"], path),
        protocol=_given(request.protocol, ProtocolFile(manifest["protocol"], keys)),
        num_envs=_given(request.num_envs, manifest["num_envs"]),
        force_sensor=_given(request.force_sensor, manifest["force_sensor"]),
        overrides=_overrides(request, _inherited(request, manifest, left_out), path),
        recorded_task=manifest["task"],
        recorded_env=Saved("manifest", manifest["task"], manifest["env"], MADE_FOR - left_out, lends_scene=True),
    )


def protocol_file(request: Request) -> ProtocolFile:
    """The protocol that a request names; ``quick`` if it names none."""
    if isinstance(request.protocol, Protocol):
        return ProtocolFile("custom", request.protocol.model_dump())
    return (
        request.protocol if isinstance(request.protocol, ProtocolFile) else load_protocol(request.protocol or "quick")
    )


def _given[T](given: T | None, recorded: T) -> T:
    return recorded if given is None else given


def _with_recorded_criterion(request: Request, recorded: Criterion, path: Path) -> Request:
    kind, when = recorded.get("kind"), recorded["params"].get("when")
    if request.success_term is not None or (request.success is not None and not kind):
        return request
    if not kind:
        return dataclasses.replace(request, success_term=recorded["term"])
    if request.success is None and ":" in recorded["term"]:
        raise InputError(
            f"{path} names a function as success, and a file may not choose code. If you trust it, add to the command: "
            f"--success {shlex.quote(recorded['term'])}"
        )
    if request.success_when is None and when in ("once", "end") and request.success not in ("logged", LOGGED):
        request = dataclasses.replace(request, success_when="end" if when == "end" else "once")
    return dataclasses.replace(request, success=_given(request.success, recorded["term"]))


def _with_recorded_policy(request: Request, policy: PolicyRecord, path: Path, folder: Path) -> Request:
    if policy["kind"] in BASELINES:
        return dataclasses.replace(request, policy=policy["kind"])
    if policy.get("server"):
        if not PolicyServer(policy["name"]).is_local:
            raise InputError(
                f"{path} names a server on another machine, which a file may not choose. If you trust it, add "
                f"--policy {shlex.quote(policy['name'])} to the command."
            )
        return dataclasses.replace(request, policy=policy["name"])
    if policy["checkpoint"] is None:
        raise InputError(f"{path} records the Python policy {policy['name']}. Pass it to evaluate(), or give a policy.")
    if (checkpoint := _recorded_checkpoint(policy, folder)) is None:
        raise InputError(
            f"{path} names the checkpoint {policy['checkpoint']}, which has moved. Give it with --checkpoint."
        )
    return dataclasses.replace(request, checkpoint=checkpoint)


def _recorded_checkpoint(policy: PolicyRecord, folder: Path) -> str | Path | None:
    if policy["checkpoint"] in (None, PRETRAINED):
        return policy["checkpoint"]
    places = (folder.resolve() / (policy["checkpoint_from_result"] or ""), Path(str(policy["checkpoint"])))
    return next((place.resolve() for place in places if place.is_file()), None)


def _has_moved_to(given: str | Path | None, policy: PolicyRecord, folder: Path) -> bool:
    """Whether the recorded checkpoint is gone, and the user gave the same file in another place."""
    if given in (None, PRETRAINED) or not policy["sha256"] or _recorded_checkpoint(policy, folder):
        return False
    content = open_run(Path(str(given)).expanduser(), alone=True).checkpoint.read_bytes()
    return hashlib.sha256(content).hexdigest() == policy["sha256"]


def _inherited(request: Request, manifest: Manifest, left_out: frozenset[Role]) -> list[str]:
    """The manifest's overrides, less those of the roles that it does not decide."""
    if not left_out:
        return manifest["overrides"]
    # The time step comes with the manifest's scene. Were it typed, the control rate would change with it.
    dropped = ("env.sim.dt=", "agent.") if Role.INTERFACE in left_out else ("env.sim.dt=",)
    overrides = [override for override in manifest["overrides"] if not override.startswith(dropped)]
    # A policy that has no run, such as the expert, acts through the presets that the manifest's policy had.
    has_run = request.checkpoint is not None
    presets = [] if has_run or request.scene else [o for o in overrides if o.startswith("presets=")]
    task = find_task(request.task or manifest["task"], typed=request.task is not None)
    role = Roles(manifest["env"], sensors=manifest["sensors"])
    others = [override for override in overrides if override not in presets]
    return [*presets, *overrides_with_roles(task, others, role, frozenset(Role) - left_out)]


def _overrides(request: Request, recorded: list[str], path: Path) -> list[str]:
    typed = parse_overrides(request.overrides)
    kept = [override for override in recorded if override.partition("=")[0] not in typed]
    if unsafe := [o for o in kept if any(names_code(*item) for item in parse_overrides([o]).items())]:
        raise InputError(
            f"These overrides in {path} name code or files, which a file may not choose:\n"
            f"{bullets(map(shlex.quote, unsafe), limit=len(unsafe))}\nIf you trust them, add them to the command."
        )
    return [*kept, *request.overrides]
