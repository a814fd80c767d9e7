"""Skipping the reads and writes of the physics ticks on which nobody needs them.

Isaac Lab 3.0.0 sends every asset's targets to the simulator, and reads its velocities back, on each tick of a control
step. Most assets need that only at the step's two ends. This replaces two methods of each such asset, and tells the
ticks apart by the env's private tick counter.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isaaclab.assets import Articulation, RigidObject
    from isaaclab.envs import ManagerBasedRLEnv

# The efforts that actuators report after a step are computed in its last write, from the velocities of the update
# before that and from the positions that the write before that one read. So the step's end is left as it is.
LAST_TICKS_WRITTEN = 2
LAST_TICKS_READ = 3


def spare_idle_assets(env: ManagerBasedRLEnv) -> None:
    """Skip the middle ticks for every asset whose targets change only between control steps.

    That leaves out an asset with an explicit actuator, or with an action term that does not declare ``holds_targets``.
    """
    terms = map(env.action_manager.get_term, env.action_manager.active_terms)
    driven = {term.cfg.asset_name for term in terms if not getattr(term, "holds_targets", False)}
    for name, asset in (env.scene.articulations | env.scene.rigid_objects).items():
        actuators = getattr(asset, "actuators", {})
        if name not in driven and all(actuators[group].is_implicit_model for group in actuators):
            idle = _IdleAsset(env, asset)
            asset.write_data_to_sim, asset.update = idle.write, idle.update


def read_every_tick(asset: Articulation | RigidObject) -> None:
    """Undo the skipping of one asset's reads."""
    vars(asset).pop("update", None)


def ticks_left(env: ManagerBasedRLEnv) -> int:
    """How many ticks of this control step come after the present one. It is 0 between steps."""
    return -env._sim_step_counter % env.cfg.decimation


class _IdleAsset:
    """Stands in for an asset's ``write_data_to_sim`` and ``update``."""

    def __init__(self, env: ManagerBasedRLEnv, asset: Articulation | RigidObject) -> None:
        self._env, self._asset = env, asset
        self._write, self._update = asset.write_data_to_sim, asset.update
        self._unread_s = 0.0

    def write(self) -> None:
        left = ticks_left(self._env)
        has_new_targets = left == self._env.cfg.decimation - 1
        if has_new_targets or left < LAST_TICKS_WRITTEN or self._is_pushed():
            self._write()

    def update(self, dt: float) -> None:
        self._unread_s += dt
        if ticks_left(self._env) < LAST_TICKS_READ or self._is_pushed():
            self._update(self._unread_s)
            self._unread_s = 0.0

    def _is_pushed(self) -> bool:
        """An external force acts only on the ticks on which it is written."""
        return self._asset.permanent_wrench_composer.active or self._asset.instantaneous_wrench_composer.active
