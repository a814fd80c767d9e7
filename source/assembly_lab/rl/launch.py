"""What ``isaaclab train`` and ``isaaclab play`` do differently on a task built on this package.

:mod:`assembly_lab.compat.launcher` makes a :class:`TaskLaunch` from the user's command, before the simulator starts.
"""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from assembly_lab.config.devices import choose_device
from assembly_lab.config.presets import SELECTORS
from assembly_lab.config.resolving import Purpose, resolve
from assembly_lab.config.runs import Run, open_run
from assembly_lab.contract import task_offer
from assembly_lab.envs.env_cfg import GPU_ENVS, HAS_GPU, AssemblyEnvCfg
from assembly_lab.errors import PROGRAM, InputError
from assembly_lab.machine import collector_paused
from assembly_lab.rl.checkpoint import CheckpointFile, read_checkpoint
from assembly_lab.rl.discount import share_discount
from assembly_lab.rl.progress import read_progress
from assembly_lab.rl.resuming import Resumption
from assembly_lab.rl.shipped import playable_copy, shipped_run, shipped_teacher

if TYPE_CHECKING:
    from isaaclab_rl.rsl_rl import RslRlBaseRunnerCfg, RslRlVecEnvWrapper

    from assembly_lab.compat.launcher import Command
    from assembly_lab.rl.runner import Runner

TRUST_VARIABLE = "ASSEMBLY_LAB_TRUST_CHECKPOINT"

_SEARCH_KEYS = (
    *SELECTORS,
    "agent.experiment_name",
    "agent.load_run",
    "agent.load_checkpoint",
    "agent.algorithm.imitate_expert",
)
"""The overrides that bear on where a checkpoint is looked for."""


class TaskLaunch:
    """Checks the overrides, reads the checkpoint as data, and restores the settings of its run.

    Raises:
        InputError: An override, the checkpoint or their combination cannot be used.
    """

    @collector_paused()
    def __init__(self, command: Command) -> None:
        self._command = command
        self._typed = [override.partition("=")[0].lstrip("+") for override in command.overrides]
        self.checkpoint: Path | None = None
        self._file: CheckpointFile | None = None
        self._resumption: Resumption | None = None
        run, purpose, distilling = None, Purpose.RESUME if command.training else Purpose.PLAY, False

        if command.library == "rsl_rl":
            searching = [override for override in command.overrides if override.partition("=")[0] in _SEARCH_KEYS]
            agent_cfg = resolve(command.task, searching, agent_entry=command.agent_entry).agent_cfg
            distilling = agent_cfg.class_name == "DistillationRunner"
            if path := _find_checkpoint(command, agent_cfg, distilling):
                run = open_run(path) if path.is_dir() or (path.parent / "params").exists() else None
                self.checkpoint = (run.checkpoint if run else path).absolute()
                self._file = read_checkpoint(self.checkpoint)
                purpose = self._purpose(self._file, run, distilling)
        else:
            _keep_code_from_running(command)

        self.env_cfg, self.agent_cfg, notes = resolve(
            command.task,
            command.overrides,
            run=run,
            purpose=purpose,
            agent_entry=command.agent_entry,
            play_mode=command.play_mode,
        )
        if command.exporting and isinstance(self.env_cfg, AssemblyEnvCfg):
            raise InputError(
                f"LEAPP cannot trace {command.task}, whose terms read the simulator through env.hand and env.state. "
                f"Use: {PROGRAM} export --task {shlex.quote(command.task)} --checkpoint CHECKPOINT --output DIR"
            )
        self._place()
        share_discount(self.env_cfg, self.agent_cfg, self._typed, training=command.training and not distilling)
        if self.checkpoint and not run:
            notes.append(f"{self.checkpoint} has no params/ beside it, so none of its run's settings is restored.")
        if self._file and purpose is Purpose.RESUME:
            notes += self._resume(self._file, run)
        for note in notes:
            print(f"[assembly-lab] {note}")

    def create_runner(
        self, env: RslRlVecEnvWrapper, agent_cfg: RslRlBaseRunnerCfg, log_dir: str | None = None
    ) -> Runner:
        """The runner that trains or plays, in place of rsl_rl's own."""
        from assembly_lab.rl.runner import Runner

        return Runner(env, agent_cfg, log_dir, self._file, self._resumption)

    def stand_ins(self) -> Mapping[str, Callable[[object], object]]:
        """What makes the launcher's Stable-Baselines3 backend run SAC, if the agent asks for that."""
        if self._command.library != "sb3" or self.agent_cfg.get("algorithm") != "SAC":
            return {}
        from assembly_lab.rl.hindsight import stand_ins

        return stand_ins(self.agent_cfg["n_steps"])

    def _place(self) -> None:
        """Isaac Lab's ``--device`` moves the simulator alone. The agent and the default env count follow it here."""
        device = self.env_cfg.sim.device = choose_device(self._command.device or self.env_cfg.sim.device)
        if hasattr(self.agent_cfg, "device") and "agent.device" not in self._typed:
            self.agent_cfg.device = device
        sized_for_gpu = HAS_GPU and self.env_cfg.scene.num_envs == GPU_ENVS and "env.scene.num_envs" not in self._typed
        if device == "cpu" and sized_for_gpu and isinstance(self.env_cfg, AssemblyEnvCfg):
            self.env_cfg.scene.num_envs = self.env_cfg.cpu_envs()

    def _purpose(self, file: CheckpointFile, run: Run | None, distilling: bool) -> Purpose:
        """What the checkpoint is for: to be played, to be trained further, or to teach a student."""
        command = self._command
        if distilling and file.role == "actor" and command.training:
            if run is None:
                raise InputError(
                    f"{self.checkpoint} has no params/ beside it, so the settings that this teacher was trained with "
                    "are unknown. Give --checkpoint the file in its run folder."
                )
            return Purpose.TEACH
        if distilling != (file.role == "student"):
            held, wanted = ("a PPO actor", "a student") if distilling else ("a distilled student", "a PPO actor")
            flags = {"--task": run.task, "--agent": run.agent_entry_point} if run else {}
            own = shlex.join(word for flag, value in flags.items() if value for word in (flag, value))
            raise InputError(
                f"{self.checkpoint} holds {held}, and the agent of {command.task} is {wanted}. "
                f"Pass the task and the agent that it was trained with{f': {own}' if own else '.'}"
            )
        return Purpose.RESUME if command.training else Purpose.PLAY

    def _resume(self, file: CheckpointFile, run: Run | None) -> list[str]:
        """Carry the run on. With no budget typed, an unfinished one trains to the end that was planned for it."""
        progress = read_progress(file.saved, run)
        if progress is None:
            raise InputError(f"{self.checkpoint} does not say which iteration it is from, so it cannot be resumed.")
        self._resumption = Resumption(progress, file, run, self._typed)
        if not progress.remaining or self._command.max_iterations is not None or "agent.max_iterations" in self._typed:
            return []
        self.agent_cfg.max_iterations = progress.remaining
        return [f"Training for the {progress.remaining} iterations that are left of {progress.planned_iterations}."]


def _find_checkpoint(command: Command, agent_cfg: RslRlBaseRunnerCfg, distilling: bool) -> Path | None:
    """The checkpoint file or the run folder that the command means, if any."""
    given = command.checkpoint
    if given == "pretrained":
        if command.training and distilling and task_offer(command.task).pretrained is None:
            return shipped_teacher(command.task)
        return shipped_run(command.task) if command.training else playable_copy(shipped_run(command.task))
    if not given and command.training:
        scripted = getattr(agent_cfg.algorithm, "imitate_expert", False)
        return shipped_teacher(command.task) if distilling and not scripted else None
    if not given or given in ("latest", "best") or "://" in given or given.startswith("wandb:"):
        return command.find_checkpoint(agent_cfg)
    path = Path(given).expanduser()
    return path if path.exists() else open_run(path).checkpoint  # That refuses it, as the other commands do.


def _keep_code_from_running(command: Command) -> None:
    """The other libraries load their own checkpoints, so they are held to tensors, or refused where they cannot be."""
    if (command.training and not command.checkpoint) or os.environ.get(TRUST_VARIABLE) == "1":
        return
    if command.library == "sb3":
        raise InputError(
            "A Stable-Baselines3 checkpoint holds pickles, which can run any code as they are loaded. "
            f"If you trust this one, repeat the command with the environment variable {TRUST_VARIABLE}=1."
        )
    os.environ["TORCH_FORCE_WEIGHTS_ONLY_LOAD"] = "1"
