"""An env with no episode left stops its parts, and gets them back for the next rollout."""

import pytest
import torch

from assembly_lab.runtime.policies import build_policy
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.rollout import Rollout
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
