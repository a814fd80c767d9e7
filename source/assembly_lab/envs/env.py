"""The environment that every task runs in: Isaac Lab's, with one shared view of the task's state."""

from __future__ import annotations

import contextlib
import functools
import pkgutil
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import torch
from isaaclab.envs import ManagerBasedRLEnv
from isaaclab.sensors import ContactSensorCfg
from isaaclab.utils.math import quat_mul

from assembly_lab import compat
from assembly_lab.compat.cloning import native_cloning
from assembly_lab.compat.contact_forces import balance_forces
from assembly_lab.compat.contact_resets import stay_clear_after_resets
from assembly_lab.compat.cpu import is_ovphysx, is_ovphysx_on_cpu
from assembly_lab.compat.threads import one_torch_thread
from assembly_lab.compat.ticks import spare_idle_assets
from assembly_lab.envs.state import BodyState, TaskState
from assembly_lab.machine import collector_paused
from assembly_lab.mdp.camera import CAMERA
from assembly_lab.mdp.mount import Mount
from assembly_lab.mdp.starts import yaw_pose
from assembly_lab.quantities import BASE, POSE, POSE_UNIT, Quantity
from assembly_lab.robots.hand import Hand

if TYPE_CHECKING:
    from isaaclab.envs.common import VecEnvStepReturn

    from assembly_lab.envs.env_cfg import AssemblyEnvCfg


@functools.cache
def _true_pose(name: str) -> Quantity:
    return Quantity(f"{name}_pose", POSE_UNIT, BASE, f"The true pose of the scene's `{name}`.", POSE, measurable=False)


class AssemblyEnv(ManagerBasedRLEnv):
    """Terms read geometry from :attr:`state`, so that it is defined in one place and computed once a step."""

    cfg: AssemblyEnvCfg

    def __init__(self, cfg: AssemblyEnvCfg, **kwargs: object) -> None:
        compat.prepare_simulator(cfg.sim.physics)
        self.arm = cfg.arm()
        """The arm's description. The simulated one is ``scene["robot"]``."""
        self._state_type: type[TaskState] = pkgutil.resolve_name(cfg.state_type)
        self._state_tick: int | None = None
        origin = torch.zeros(cfg.scene.num_envs, 7, device=cfg.sim.device)
        origin[:, 6] = 1.0
        self._poses_before = {name: origin.clone() for name in cfg.part_names}
        self._shares_cores = is_ovphysx_on_cpu(cfg.sim) and sys.platform == "linux"
        copied = is_ovphysx(cfg.sim.physics) and cfg.envs_are_apart()
        with collector_paused(), native_cloning() if copied else contextlib.nullcontext():
            super().__init__(cfg, **kwargs)
        spare_idle_assets(self)
        for name, sensor in self.scene.sensors.items():
            if isinstance(sensor.cfg, ContactSensorCfg):
                stay_clear_after_resets(sensor)
                balance_forces(self, name)

    def load_managers(self) -> None:
        self.hand = Hand(self.scene, "robot", self.arm.hand, self.arm.tcp_offset_m)
        """The arm's hand, with its tool centre point and its wrist sensor."""
        if CAMERA in self.scene.sensors:
            self.camera_mount = Mount(self.scene[CAMERA], self.scene["robot"])
        super().load_managers()

    @property
    def state(self) -> TaskState:
        """The task's view of the simulator as it is now: an instance of ``cfg.state_type``."""
        tick = self.sim.get_physics_step_count()
        if tick != self._state_tick:
            self._state, self._state_tick = self._seen_through(lambda pose: pose), tick
        return self._state

    def misjudged_state(self, offset: torch.Tensor, yaw: torch.Tensor) -> TaskState:
        """The state as it would seem if each part were moved by ``offset`` (num_envs, 3) and turned by ``yaw``."""
        turn = yaw_pose(offset, yaw)[:, 3:]
        return self._seen_through(lambda pose: torch.cat([pose[:, :3] + offset, quat_mul(turn, pose[:, 3:])], dim=1))

    def placed(self, env_ids: torch.Tensor | slice) -> None:
        """Call after writing a state to the simulator, so that the jump is seen and is not taken for motion."""
        for name, before in self._poses_before.items():
            before[env_ids] = self.pose(name)[env_ids]
        self.forget_state()

    def forget_state(self) -> None:
        """Have :attr:`state` read the simulator again, though no tick has passed."""
        self._state_tick = None

    def remember_poses(self) -> None:
        """Take the parts' present poses as those from which the next step's motion is measured."""
        for name, before in self._poses_before.items():
            before[:] = self.pose(name)

    def pose(self, name: str) -> torch.Tensor:
        """A part's or fixture's true position (m) and (x, y, z, w) quaternion in the world, shape (num_envs, 7)."""
        return _true_pose(name).read(lambda: self.scene[name].data.root_link_pose_w.torch)

    def step(self, action: torch.Tensor) -> VecEnvStepReturn:
        with one_torch_thread() if self._shares_cores else contextlib.nullcontext():
            self.remember_poses()
            return super().step(action)

    def _seen_through(self, distort: Callable[[torch.Tensor], torch.Tensor]) -> TaskState:
        bodies = {
            name: BodyState(distort(self.pose(name)), distort(before), self.step_dt)
            for name, before in self._poses_before.items()
        }
        return self._state_type(self, bodies)
