"""An env with no episode left stops its parts and its arm, and gets them back for the next rollout."""

import itertools
import weakref

import pytest
import torch

from assembly_lab.runtime.policies import build_policy
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.rollout import IDLE, Rollout
from assembly_lab.runtime.setup import prepare
from assembly_lab.runtime.simulator import launch


def test_an_idle_env_s_vial_hangs_in_the_air_and_falls_in_the_next_rollout():
    setup = prepare(Request("AssemblyLab-Place-Vial-SO101", "zero", num_envs=2, device="cpu"))

    def fall(episodes):
        rollout, vial = Rollout(env, setup, episodes), env.scene["vial"]
        lifted = vial.data.root_link_pose_w.torch + torch.tensor([0, 0, 0.03, 0, 0, 0, 0])
        vial.write_root_pose_to_sim_index(root_pose=lifted)
        force = {"force": lambda env: env.state.forces.sum(dim=2).mean(dim=1)[:, 2]}
        last = next(step for step in rollout.run(build_policy(setup, rollout), force) if step.steps[0] == 10)
        weight = 9.81 * rollout.variables["mass_kg"][:2]
        return (lifted - vial.data.root_link_pose_w.torch)[:, 2].tolist(), (last.readings["force"] / weight).tolist()

    with launch(setup) as env:
        (one_fell, _), (both_fell, weights) = fall([0]), fall([0, 1])

    assert one_fell == pytest.approx([0.03, 0.0], abs=0.002)
    assert both_fell == pytest.approx([0.03, 0.03], abs=0.002)
    assert weights == pytest.approx([1, 1], rel=0.1)


@pytest.mark.parametrize(("decimation", "sleeps"), [(8, True), (56, False)])
def test_an_idle_arm_sleeps_and_wakes_and_a_busy_one_never_does(decimation, sleeps):
    overrides = [f"env.decimation={decimation}"]
    setup = prepare(Request("AssemblyLab-Seat-Gear-Franka", "zero", num_envs=2, device="cpu", overrides=overrides))

    def joints_moved(episodes):
        """In the last of some steps of rising, for each env."""
        rollout = Rollout(env, setup, episodes)
        joints = {"joints": lambda env: env.scene["robot"].data.joint_pos.torch}
        steps = list(itertools.islice(rollout.run(lambda seen: torch.tensor([[0, 0, 0.2, 0]] * 2), joints), 12))
        assert not any(step.done.any() for step in steps)
        return (steps[-1].readings["joints"] != steps[-2].readings["joints"]).any(dim=1).tolist()

    with launch(setup) as env:
        assert joints_moved([0]) == [True, not sleeps]
        assert joints_moved([0, 1]) == [True, True]


def test_a_closed_env_is_freed_before_the_next_is_made():
    setup = prepare(Request("AssemblyLab-Place-Vial-SO101", "zero", num_envs=1, device="cpu"))
    with launch(setup) as env:
        first = weakref.ref(env)
    del env
    with launch(setup):
        assert first() is None


def test_an_idle_env_is_not_reset_when_its_clock_runs_out(capfd):
    """PhysX would log an error for each velocity that the reset gave to a disabled body."""
    overrides = ["env.episode_length_s=0.4"]
    setup = prepare(Request("AssemblyLab-Seat-Gear-Franka", "zero", num_envs=2, device="cpu", overrides=overrides))
    with launch(setup) as env:
        rollout = Rollout(env, setup, [0, 1, 2, IDLE, 3])
        ended = [step.ended.tolist() for step in rollout.run(build_policy(setup, rollout)) if len(step.ended)]
    assert ended == [[0, 1], [0], [0]]
    assert "PhysX error" not in "".join(capfd.readouterr())
