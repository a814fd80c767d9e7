"""What ``compat/``'s ``cloning``, ``cpu``, ``renderer``, ``reward_sums`` and ``shutdown`` rely on in the simulator."""

import contextlib
import importlib.util
from pathlib import Path

import pytest
import warp as wp

from assembly_lab import compat


def source(package, path):
    """Read as text: some of these modules can be imported only under Isaac Sim."""
    return (Path(importlib.util.find_spec(package).origin).parent / path).read_text()


@pytest.mark.skipif(wp.is_cuda_available(), reason="the patch is for machines without CUDA")
def test_pinned_memory_can_be_had_without_cuda():
    assert "pinned=True" in source("isaaclab_ov", "assets/articulation/articulation.py")
    compat.prepare_simulator(None)
    assert wp.zeros(3, device="cpu", pinned=True).numpy().tolist() == [0, 0, 0]


def test_isaac_lab_still_fixes_physxs_threads_where_they_are_replaced():
    manager = source("isaaclab_ov", "physics/ovphysx_manager.py")
    assert "import_ovphysx()" in manager
    assert "ovphysx.PhysXConfig(" in manager
    assert "num_threads=8" in manager


def test_the_camera_still_keeps_its_renderer_and_the_renderer_its_model():
    assert "self._renderer = " in source("isaaclab", "sensors/camera/camera.py")
    assert "self.backend.model" in source("isaaclab_newton", "renderers/newton_warp_renderer.py")


def test_the_episode_sums_are_cleared_after_the_curriculum_has_run():
    assert "self._episode_sum_buf.add_(self._step_reward, alpha=dt)" in source("isaaclab", "managers/reward_manager.py")
    env = source("isaaclab", "envs/manager_based_rl_env.py")
    assert env.index("self.curriculum_manager.compute(") < env.index("self.reward_manager.reset(")


def test_the_steps_rewards_are_kept_before_they_are_multiplied_by_the_control_period():
    assert "torch.sum(self._step_reward, dim=1, out=self._reward_buf).mul_(dt)" in source(
        "isaaclab", "managers/reward_manager.py"
    )


def test_a_launcher_learns_the_exit_status_from_system_exit():
    assert "exit_code = exc.code" in source("isaaclab", "app/sim_launcher.py")
    seen = []

    @contextlib.contextmanager
    def launcher():
        try:
            yield
        except SystemExit as stop:
            seen.append(stop.code)
            raise

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compat.shutdown, "OPEN_LAUNCHERS", contextlib.ExitStack())
        compat.shutdown.OPEN_LAUNCHERS.enter_context(launcher())
        compat.close_launchers(2)
    assert seen == [2]


def test_isaac_lab_still_parses_every_env_on_a_cpu_unless_told_otherwise():
    manager = source("isaaclab_ov", "physics/ovphysx_manager.py")
    assert 'full_stage = cls._requires_full_stage or ovphysx_device == "cpu"' in manager
    assert "_serialize_stage(sim.stage, cls._clone_recipes, full_stage, plan)" in manager
