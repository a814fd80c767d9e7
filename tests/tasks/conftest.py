import contextlib

import pytest
from task_rig import Rig


@pytest.fixture(scope="session")
def open_rig(request):
    """Opens a task in the real simulator. Only one can be open at a time."""

    @contextlib.contextmanager
    def opened(task, num_envs, *overrides):
        import gymnasium as gym
        from isaaclab.app import launch_simulation
        from isaaclab_tasks.utils import resolve_task_config

        import assembly_lab.tasks  # noqa: F401

        physics, device = (request.config.getoption(name) for name in ("--physics", "--device"))
        cfg, _ = resolve_task_config(task, "rsl_rl_cfg_entry_point", overrides=[f"physics={physics}", *overrides])
        cfg.scene.num_envs, cfg.sim.device, cfg.curriculum, cfg.seed = num_envs, device, None, 3
        with launch_simulation(cfg, {"device": device}), contextlib.closing(gym.make(task, cfg=cfg).unwrapped) as env:
            yield Rig(env)

    return opened
