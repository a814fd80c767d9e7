"""The tasks' forces when PhysX reads them several times too high, as it does on a GPU."""

import pytest
import torch
from device_watch import DeviceWatch
from multiplied_forces import multiply_forces
from task_rig import GEAR, TRAIN, VIAL

from assembly_lab.compat.contact_forces import MAX_MULTIPLE, balance_forces, multiple_of
from assembly_lab.contract import task_offer


@pytest.fixture(autouse=True)
def only_with_the_cpus_physx(request):
    if (request.config.getoption("--physics"), request.config.getoption("--device")) != ("ovphysx", "cpu"):
        pytest.skip("The fault is planted in the readings of ovphysx on a CPU.")


def assert_true_forces(env, truth):
    """At every tick of the last step, in the envs that it did not reset. Returns the largest force."""
    sensor, going = env.scene["part_contact"], env.episode_length_buf > 0
    by_tick = truth[sensor][: env.cfg.decimation][::-1]
    histories = sensor.data.net_forces_w_history.torch, sensor.data.force_matrix_w_history.torch
    for read, true in zip(histories, zip(*by_tick, strict=True), strict=True):
        true = torch.stack(true).unflatten(1, (-1, env.num_envs)).movedim(2, 0)
        assert torch.allclose(read[going], true[going], atol=0.011)
    return true.norm(dim=-1).max()


@pytest.mark.parametrize(("task", "steps"), [(GEAR, 40), (VIAL, 20), (TRAIN, 60)])
def test_the_sensor_reads_the_true_force_on_every_tick_of_the_experts_work(open_rig, monkeypatch, task, steps):
    truth = multiply_forces(monkeypatch, [1, 2, 3, 4, 8])
    with open_rig(task, 4) as rig:
        rig.reset()
        expert, largest = task_offer(task).expert(rig.env), 0
        for _ in range(steps):
            truth.clear()
            rig.step(expert(rig.observations))
            largest = max(largest, assert_true_forces(rig.env, truth))
        assert largest > 0.1
        assert balance_forces(rig.env, "part_contact").take_unbalanced_share() == 0
        with DeviceWatch() as watch:
            rig.env.scene.write_data_to_sim()
            rig.env.sim.step(render=False)
            rig.env.scene.update(rig.env.physics_dt)
        assert not watch.waits
        assert not watch.assumed


def test_a_push_on_the_part_is_not_taken_for_a_multiple(open_rig, monkeypatch):
    truth = multiply_forces(monkeypatch, [1, 2])
    with open_rig(TRAIN, 4) as rig:
        rig.reset()
        gears = [rig.env.scene[name] for name in rig.env.cfg.part_names]
        down = [gear.data.body_mass.torch[..., None] * torch.tensor([0.1, 0.0, -2 * 9.81]) for gear in gears]
        gears[0].permanent_wrench_composer.set_forces_and_torques_index(forces=down[0])
        gears[1].permanent_wrench_composer.set_forces_and_torques_index(forces=down[1], is_global=True)
        for _ in range(3):
            gears[2].instantaneous_wrench_composer.set_forces_and_torques_index(forces=down[2])
            truth.clear()
            rig.step()
            assert assert_true_forces(rig.env, truth) > -1.4 * down[0].min()
        assert balance_forces(rig.env, "part_contact").take_unbalanced_share() == 0


def test_only_a_whole_multiple_in_the_same_direction_is_divided():
    generator = torch.Generator().manual_seed(0)
    needed = torch.nn.functional.normalize(torch.randn(1000, 3, generator=generator), dim=1)
    needed *= 1 + 80 * torch.rand(1000, 1, generator=generator)
    whole = torch.randint(1, MAX_MULTIPLE + 1, (1000, 1), generator=generator).float()
    multiple, fits = multiple_of(whole * needed, needed * (1 + 0.03 * torch.rand(1000, 3, generator=generator)))
    assert fits.all()
    assert torch.equal(multiple, whole)
    for wrong in (1.5 * needed, 0.5 * needed, -2 * needed, 20 * needed, torch.nan * needed):
        multiple, fits = multiple_of(wrong, needed)
        assert not fits.any()
        assert (multiple == 1).all()
    assert multiple_of(torch.zeros(3), torch.zeros(3)) == (1, True)
