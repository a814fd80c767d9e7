"""The one place where this package enters ``isaaclab train``, ``isaaclab play`` and ``isaaclab leapp export``.

Isaac Lab 3.0.0 gives a task no hook in its launcher. It accepts mistyped overrides, never shows the task the agent's
config or the checkpoint's run, unpickles checkpoints, and asks only NVIDIA's server for ``--checkpoint pretrained``.

Each of its backends is a module that calls the same few functions by name. While one runs, those names are replaced
here. The replacements call the originals unless the task is built on this package. Any other task gets
only what it needs to run on a machine with no GPU.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import io
import os
import pkgutil
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Protocol
from unittest import mock

from assembly_lab import machine
from assembly_lab.compat.cpu import prepare_simulator
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from isaaclab.envs import ManagerBasedRLEnvCfg
    from isaaclab_rl.rsl_rl import RslRlBaseRunnerCfg, RslRlVecEnvWrapper
    from rsl_rl.runners import OnPolicyRunner


@dataclass(frozen=True)
class Command:
    """What the user asked the launcher for."""

    training: bool
    library: str
    task: str
    agent_entry: str | None
    overrides: tuple[str, ...]
    """As typed, but that ``--presets=NAME``, which Isaac Lab also takes, is ``presets=NAME``."""
    play_mode: bool
    checkpoint: str | None
    max_iterations: int | None
    device: str | None

    find_checkpoint: Callable[[RslRlBaseRunnerCfg], Path]
    """Isaac Lab's own search, for ``latest``, ``best``, a URL, or no ``--checkpoint`` in play. For rsl_rl only."""

    exporting: bool = False


class Launch(Protocol):
    """What the launcher is to run. It is made from a :class:`Command` before the simulator starts."""

    env_cfg: ManagerBasedRLEnvCfg
    agent_cfg: object
    checkpoint: Path | None

    def create_runner(
        self, env: RslRlVecEnvWrapper, agent_cfg: RslRlBaseRunnerCfg, log_dir: str | None = None
    ) -> OnPolicyRunner:
        """Stands in for Isaac Lab's ``create_rsl_rl_runner``."""

    def stand_ins(self) -> Mapping[str, Callable[[object], object]]:
        """For other names in the library's backend: from what each means there, what it is to mean."""


@functools.cache
def hook_launcher(prepare: str) -> None:
    """Have the launcher call ``prepare``, named as ``module:name``, with each command for a task built on ours.

    It returns a :class:`Launch`. Its module is not imported for any other task.
    """
    from isaaclab_rl.entrypoints import dispatch

    run_backend = dispatch._run_backend

    def hooked(module_name: str, argv: list[str]) -> int | None:
        with _Hooks(importlib.import_module(module_name), prepare).installed():
            return run_backend(module_name, argv)

    dispatch._run_backend = hooked


def built_on_ours(task: str, agent_entry: str | None) -> bool:
    """Whether the task's env config or its agent's config derives from a class of this package."""
    import gymnasium as gym
    from isaaclab_tasks.utils import load_cfg_from_registry

    registered = gym.registry[task].kwargs if task in gym.registry else {}
    entries = [key for key in ("env_cfg_entry_point", agent_entry) if key and registered.get(key)]
    with contextlib.redirect_stdout(io.StringIO()):
        configs = [load_cfg_from_registry(task, key) for key in entries]
    return any(base.__module__.startswith("assembly_lab.") for cfg in configs for base in type(cfg).__mro__)


@contextlib.contextmanager
def _simulate_without_gpu(
    launch_simulation: Callable[..., contextlib.AbstractContextManager[object]], *args: object
) -> Iterator[object]:
    """On a machine with no GPU, any task needs the cure that our own env applies. Warp may load only after Kit."""
    with launch_simulation(*args) as physics:
        import warp as wp

        if not wp.is_cuda_available():
            prepare_simulator(physics)
        yield physics


def _learn_without_gpu(agent_cfg: object) -> None:
    """``--device`` moves only the simulator, and rsl_rl's agents ask for ``cuda:0``."""
    if "device" in getattr(agent_cfg, "__dict__", ()) and not machine.gpus():
        vars(agent_cfg)["device"] = "cpu"


class _Hooks:
    """The replacements for one run of one backend. Each takes the function that it replaces as its first argument."""

    def __init__(self, backend: ModuleType, prepare: str) -> None:
        self._backend, self._prepare = backend, prepare
        self._action, _, self._library = backend.__name__.rpartition(".")[2].partition("_")
        self._modules = [backend]
        if self._action == "export":
            self._modules.append(importlib.import_module(f"{backend.__package__}.export_common"))
        self._patches = contextlib.ExitStack()
        self._new_run: Path | None = None

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        with self._patches:
            self._replace("setup_preset_cli", self._parse)
            self._replace("set_hydra_args", self._set_overrides)
            self._replace("resolve_task_config", self._resolve)
            yield

    def _replace(self, name: str, hook: Callable[..., object]) -> None:
        for module in self._modules:
            if original := getattr(module, name, None):
                self._patches.enter_context(mock.patch.object(module, name, functools.partial(hook, original)))

    def _parse(
        self, parse: Callable[..., tuple[Namespace, list[str]]], parser: ArgumentParser, *args: object, **kwargs: object
    ) -> tuple[Namespace, list[str]]:
        self._args, self._overrides = parse(parser, *args, **kwargs)
        return self._args, self._overrides

    def _set_overrides(self, set_hydra_args: Callable[[list[str]], None], overrides: list[str]) -> None:
        """These are the words that neither the launcher nor an ``--external_callback`` took."""
        self._overrides = overrides
        set_hydra_args(overrides)

    def _resolve(
        self,
        resolve: Callable[..., tuple[object, object]],
        task: str | None,
        agent_entry: str | None,
        play_mode: bool = False,
    ) -> object:
        name = (task or "").rpartition(":")[2]
        if not built_on_ours(name, agent_entry):
            self._replace("launch_simulation", _simulate_without_gpu)
            env_cfg, agent_cfg = resolve(task, agent_entry, play_mode=play_mode)
            _learn_without_gpu(agent_cfg)
            return env_cfg, agent_cfg
        self._patches.enter_context(self._ending_cleanly())
        self._patches.enter_context(mock.patch.dict(os.environ))  # What the launch sets does not outlast it.
        command = Command(
            training=self._action == "train",
            library=self._library,
            task=name,
            agent_entry=agent_entry,
            overrides=tuple(re.sub(r"^-+(?=(presets|physics|renderer)=)", "", word) for word in self._overrides),
            play_mode=play_mode,
            checkpoint=getattr(self._args, "checkpoint", None),
            max_iterations=getattr(self._args, "max_iterations", None),
            device=getattr(self._args, "device", None),
            find_checkpoint=self._find_checkpoint,
            exporting=self._action == "export",
        )
        launch: Launch = pkgutil.resolve_name(self._prepare)(command)
        self._replace("launch_simulation", self._simulate)
        self._replace("write_run_manifest", self._start_run)
        if self._library == "rsl_rl":
            self._replace("_resolve_checkpoint", lambda *_: launch.checkpoint and str(launch.checkpoint))
            self._replace("create_rsl_rl_runner", lambda _, *args, **kwargs: launch.create_runner(*args, **kwargs))
        for name, stand_in in launch.stand_ins().items():
            if original := getattr(self._backend, name, None):
                self._patches.enter_context(mock.patch.object(self._backend, name, stand_in(original)))
        return launch.env_cfg, launch.agent_cfg

    def _find_checkpoint(self, agent_cfg: RslRlBaseRunnerCfg) -> Path:
        """The backends search only once the simulator is up, which is too late to restore the run's physics engine."""
        logs = os.path.abspath(os.path.join("logs", "rsl_rl", self._args.experiment_name or agent_cfg.experiment_name))
        env_cfg = () if self._action == "train" else (None,)  # Only the search for `pretrained` reads it.
        try:
            return Path(self._backend._resolve_checkpoint(self._args, agent_cfg, *env_cfg, logs))
        except (ValueError, FileNotFoundError) as error:
            raise InputError(
                f"No checkpoint was found. {error}\nGive --checkpoint a model_<n>.pt, a run folder or `pretrained`."
            ) from error

    @contextlib.contextmanager
    def _simulate(
        self, launch_simulation: Callable[..., contextlib.AbstractContextManager[object]], *args: object
    ) -> Iterator[object]:
        """``launch_simulation`` prints the traceback of whatever leaves its block, and Kit then ends the process."""
        with launch_simulation(*args) as physics, self._ending_cleanly():
            yield physics

    def _start_run(self, write_run_manifest: Callable[..., None], log_dir: str, **about: object) -> None:
        self._new_run = None if os.path.exists(log_dir) else Path(log_dir)
        write_run_manifest(log_dir, **about)

    @contextlib.contextmanager
    def _ending_cleanly(self) -> Iterator[None]:
        """End bad input, and Ctrl-C during the start, with a line of text and no empty run folder."""
        try:
            yield
        except (InputError, KeyboardInterrupt) as error:
            refused = isinstance(error, InputError)
            print(
                f"isaaclab {self._action}: error: {error}" if refused else "Interrupted.", file=sys.stderr, flush=True
            )
            self._discard_empty_run()
            raise SystemExit(2 if refused else 130) from None

    def _discard_empty_run(self) -> None:
        """Remove the folder that this command made, unless a learner has written to it."""
        if self._new_run and {path.name for path in self._new_run.iterdir()} <= {"run.json", "params", "command.txt"}:
            shutil.rmtree(self._new_run)
            for folder in self._new_run.parents[:3]:  # logs/<library>/<experiment>
                with contextlib.suppress(OSError):
                    folder.rmdir()
