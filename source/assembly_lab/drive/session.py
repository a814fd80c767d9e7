"""One env, stepped in real time under a person's or a script's control."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from assembly_lab.compat.viser_page import viser_server
from assembly_lab.config.data import plain
from assembly_lab.config.fields import section
from assembly_lab.config.overrides import find_task, parse_overrides
from assembly_lab.contract import Behaviour
from assembly_lab.drive.controls import YOU, Controls
from assembly_lab.errors import InputError
from assembly_lab.interrupts import check_interrupt, interruptible
from assembly_lab.report.gauges import Gauges
from assembly_lab.results import wording
from assembly_lab.runtime import readings
from assembly_lab.runtime.as_trained import FINISH, finisher, prepare_as_trained
from assembly_lab.runtime.memory import clear_memory
from assembly_lab.runtime.protocol import MAX_EPISODE_LIMIT_S
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.search_result import SEARCH, SearchResult, load_find
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.simulator import launch
from assembly_lab.runtime.simulator_log import SimulatorLog

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from tensordict import TensorDict
    from viser import GuiApi

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8080
IDLE_POLL_S = 0.1
CONTROLS_WIDTH = 380


@interruptible()
def drive(
    task: str | None = None,
    overrides: Sequence[str] = (),
    *,
    find: str | Path | None = None,
    seed: int | None = None,
    port: int = DEFAULT_PORT,
    device: str | None = None,
    success_term: str | None = None,
    force_sensor: str | None = None,
    verbose: bool = False,
    serving: Callable[[str], None] = print,
) -> None:
    """Serve the page on loopback until interrupted. The simulation runs only while the page is open.

    Args:
        task: An installed task's id; by default the search's, else the gear task.
        overrides: In Isaac Lab's syntax.
        find: What ``audit --search`` saved. It drives at first, with the overrides that it was found under.
        seed: Chooses the starts.
        port: The first to try; 0 takes any free one.
        device: By default CUDA where there is one, else the CPU.
        success_term: The termination term that means success; default ``success``.
        force_sensor: The contact sensor to show; default ``part_contact``.
        verbose: Show what the simulator prints.
        serving: Is told the page's address once it is up.
    """
    from isaaclab_visualizers.viser import ViserVisualizerCfg

    if not 0 <= port <= 65535:
        raise InputError(f"--port is {port}, and must be from 0 to 65535.")
    found = None if find is None else load_find(find)
    if found:
        task, seed = task or find_task(found.task, typed=False), found.seed if seed is None else seed
        overrides = found.overrides_with(overrides)
    setup = prepare_as_trained(
        Request(
            task, seed=seed, device=device, overrides=overrides, success_term=success_term, force_sensor=force_sensor
        )
    )
    if setup.success_term is None:
        raise InputError("The task has no termination term 'success'. Name the one to show with --success_term.")
    cfg = setup.env_cfg
    cfg.scene.num_envs = 1
    if not found and "env.episode_length_s" not in parse_overrides(overrides):
        cfg.episode_length_s = MAX_EPISODE_LIMIT_S
    cfg.sim.visualizer_cfgs = [
        ViserVisualizerCfg(bind_address=LOOPBACK, port=port, enable_live_plots=False, verbose=False)
    ]

    with tempfile.TemporaryDirectory() as scratch:
        log = SimulatorLog(Path(scratch, "simulator.log"), echo=verbose)
        with log.capture(), launch(setup) as env, log.python_output_shown():
            _serve(env, setup, found, serving, log.check)


def _serve(
    env: ManagerBasedRLEnv,
    setup: Setup,
    found: SearchResult | None,
    serving: Callable[[str], None],
    check: Callable[[], None],
) -> None:
    offer, endings = setup.offer, env.termination_manager
    server = viser_server(env.sim.visualizers[0])
    server.gui.configure_theme(show_share_button=False)
    server.gui.main_panel.dock_right()
    server.gui.main_panel.set_width(CONTROLS_WIDTH)
    rollout = Rollout(env, setup, range(setup.protocol.episodes))
    state: dict[str, Callable[[], str]] = {"time": lambda: f"{env.episode_length_buf.item() * env.step_dt:.1f} s"}
    if stage := offer.stage:
        state["stage"] = lambda: offer.stages[int(stage(env))]
    if sensor := setup.force_sensor:
        state["force"] = lambda: f"{readings.peak_force(sensor, setup.offer.peak_force)(env).item():.1f} N"
    if measures := offer.measures:
        state |= {name: partial(lambda name: f"{measures(env)[name].item():.3g}", name) for name in measures(env)}
    shown: dict[str, str] = {}
    criterion: dict[str, bool] = {}

    def look(env: ManagerBasedRLEnv) -> torch.Tensor:
        """The rollout takes its readings before a reset, so the last step of an episode shows as it was."""
        parts = offer.criterion(env) if offer.criterion else {"success": endings.get_term(setup.success_term)}
        shown.update({label: read() for label, read in state.items()})
        criterion.update({name: bool(met) for name, met in parts.items()})
        return env.episode_length_buf

    drivers = _Drivers(env, setup, found, server.gui)
    params = section(plain(setup.env_cfg.terminations), f"{setup.success_term}.params")
    note = wording.shaping_note(plain(setup.env_cfg.rewards))
    gauges = Gauges(server.gui, wording.definitions(offer.criterion_meanings, params), note)
    terms = env.reward_manager.active_terms
    sums, last, due = torch.zeros(len(terms), dtype=torch.float64), "-", time.monotonic()
    for index, step in enumerate(rollout.run(drivers, {"look": look})):
        paid = step.rewards[0].cpu()
        sums += paid
        if ended := env.episode_length_buf.item() == 0:
            outcome = next((name for name in endings.active_terms if endings.get_term(name)), "reset")
            last = f"{outcome}, return {sums.sum():+.2f}"
        rewards = dict(zip(terms, zip(paid.tolist(), sums.tolist(), strict=True), strict=True))
        gauges.show(shown | {"last episode": last}, criterion, rewards)
        if index == 0:
            serving(f"http://{server.get_host()}:{server.get_port()}")
        if ended:
            sums.zero_()
            drivers.controls.release()
        check()
        while not server.get_clients():
            check_interrupt()
            time.sleep(IDLE_POLL_S)
        due = max(due + env.step_dt, time.monotonic())
        time.sleep(max(0.0, due - time.monotonic()))


class _Drivers:
    """The policy of whoever the page has chosen: the person, one of the task's behaviours, or a search's result."""

    def __init__(self, env: ManagerBasedRLEnv, setup: Setup, found: SearchResult | None, gui: GuiApi) -> None:
        offer = setup.offer
        scripts = [Behaviour(SEARCH, "", found)] if found else []
        scripts += [Behaviour(FINISH, "", expert)] if (expert := finisher(offer)) else []
        self._env = env
        self._scripts = {script.name: script for script in (*scripts, *offer.behaviours)}
        self._policies = {name: script.policy(env) for name, script in self._scripts.items()}
        self._resets = [clear_memory(policy, 1, env.device, in_step=True) for policy in self._policies.values()]
        numbered = [f"action {index}" for index in range(env.action_manager.total_action_dim)]
        names = offer.action_names if len(offer.action_names) == len(numbered) else numbered
        self.controls = Controls(gui, names, list(self._scripts), SEARCH if found else YOU, env.sim.request_reset)

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        if (name := self.controls.driver) == YOU:
            return self.controls.action()
        if interfere := self._scripts[name].interfere:
            interfere(self._env, torch.arange(1, device=self._env.device))
        return self._policies[name](observations)

    def reset(self, dones: torch.Tensor) -> None:
        for reset in self._resets:
            reset(dones)
