"""What the hook in a direct env relies on."""

import inspect

from isaaclab.envs import DirectRLEnv


def test_a_direct_env_asks_for_its_endings_after_the_physics_and_before_its_reward_and_reset():
    step = inspect.getsource(DirectRLEnv.step)
    calls = ("self.scene.update(", "self._get_dones()", "self._get_rewards()", "self._reset_envs_from_buffer()")

    assert sorted(calls, key=step.index) == list(calls)
    assert step.count("self._get_dones()") == 1
