"""The gear task in the real simulator, on every arm."""

import math

import pytest
import torch
from isaaclab.utils.math import quat_apply, wrap_to_pi
from task_rig import GEAR_ARMS

from assembly_lab.mdp.starts import put

MAX_INTERPENETRATION_M = 0.0005


@pytest.fixture(scope="module", params=GEAR_ARMS)
def rig(request, open_rig):
    with open_rig(request.param, 8) as opened:
        yield opened


def steer(rig, x=0.0, height=0.03, teeth_off=0.0):
    """The action that takes the gear to an offset from its seat, some teeth out of phase."""
    state, teeth = rig.state, rig.state.parts.teeth
    phase = wrap_to_pi(state.mesh_error * teeth - math.tau * teeth_off) / teeth
    error = torch.stack([state.offset[:, 0] - x, state.offset[:, 1], state.height - height, phase], dim=1)
    return (-0.5 * error / rig.arm.scale - rig.arm.lead()).clamp(-1, 1)


def ram(rig, steps=22):
    """Come down at full speed and push as hard as the actions allow, yielding after each step."""
    for _ in range(steps):
        rig.step([0.0, 0.0, -1.0, 0.0])
        yield rig.state


def open_fingers(rig):
    rig.env.arm.gripper.open(rig.env.scene["robot"], rig.ids)


@pytest.fixture
def locked_partner(rig):
    installed = rig.env.scene["installed"]
    limits = installed.data.joint_effort_limits.torch.clone()
    installed.write_joint_effort_limit_to_sim_index(limits=limits + 100.0)
    yield
    installed.write_joint_effort_limit_to_sim_index(limits=limits)


def test_the_arm_tracks_its_target_and_the_grasp_holds(rig):
    rig.reset()
    rig.run(0.0, 3)
    hand, grip = rig.arm.hand(), rig.state.grip_offset.norm(dim=1)
    action = torch.tensor([1.0, -1.0, 1.0, 1.0], device=hand.device) * 0.5
    rig.run(action, 10)
    rig.run(0.0, 5)
    assert (rig.arm.hand() - hand - 10 * action * rig.arm.scale).div(rig.arm.scale).abs().max() < 0.5
    assert (rig.state.grip_offset.norm(dim=1) - grip).abs().max() < 0.0003
    assert rig.state.tilt.max() < 0.02
    assert not rig.ended()


def test_the_observed_offset_is_off_by_the_pose_error_for_the_whole_episode(rig):
    rig.reset(pose_error_x_m=0.002, pose_error_y_m=-0.001, pose_error_z_m=0.0005)
    for _ in range(3):
        error_mm = rig.observations["policy"][:, :3] - 1000 * rig.state.offset
        assert torch.allclose(error_mm.cpu(), torch.tensor([2.0, -1.0, 0.5]), atol=1e-3)
        rig.step([0.5, 0.0, -0.5, 0.0])


def test_a_wrist_sensor_feels_the_gears_weight_and_the_fixtures_push(rig):
    if "wrist" not in rig.env.scene.sensors:
        pytest.skip("The arm has no wrist sensor.")
    rig.reset(offset_x_m=-0.003, offset_y_m=0.0, height_m=0.005)
    assert not rig.state.wrist_wrench.any()
    rig.run(0.0, 6)
    weight = 9.81 * rig.starts.value("mass_kg")
    force, torque = rig.state.wrist_wrench.split(3, dim=1)
    assert torch.allclose(force[:, 2], -weight, atol=0.1)
    assert force[:, :2].abs().max() < 0.1
    assert torch.allclose(torque.norm(dim=1), weight * rig.state.grip_offset[:, :2].norm(dim=1), atol=0.002)
    *_, state = ram(rig, 20)
    assert state.mean_force[:, 2].min() > 10
    assert torch.allclose(state.wrist_wrench[:, 2], state.mean_force[:, 2] - weight, atol=0.5)


def test_only_friction_holds_the_gear(rig):
    rig.reset()
    open_fingers(rig)
    rig.run(0.0, 6)
    assert set(rig.outcomes) <= {"gear_dropped", "force_limit"}


def test_a_resting_gear_reads_its_weight(rig):
    rig.reset(difficulty=0.0)
    open_fingers(rig)
    rig.run(0.0, 4)
    weight = 9.81 * rig.starts.value("mass_kg")
    assert torch.allclose(rig.state.forces.sum(dim=2).mean(dim=1)[:, 2], weight, rtol=0.03)


def test_a_gear_slides_down_a_slope_only_if_its_friction_is_too_low(rig):
    slope = math.atan(0.5)
    rig.reset(friction=[0.3, 0.7] * 4, fixture_x_m=0.0, fixture_y_m=0.0, fixture_yaw_rad=0.0)
    base = rig.env.scene["base"]
    # On the tilted plate, well away from the shaft. The hand is left behind, so only the physics is stepped.
    turn = torch.tensor([math.sin(slope / 2), 0.0, 0.0, math.cos(slope / 2)], device=rig.env.device).repeat(8, 1)
    plate, on_plate = torch.tensor([[0.2, 0.25, 0.2], [0.05, 0.0, -0.0019]], device=rig.env.device)[:, None]
    put(rig.env, "base", rig.ids, torch.cat([plate.expand(8, 3), turn], dim=1))
    put(rig.env, "gear", rig.ids, torch.cat([plate + quat_apply(turn, on_plate.expand(8, 3)), turn], 1), movable=True)
    for _ in range(12):
        rig.env.sim.step(render=False)
        rig.env.scene.update(rig.env.physics_dt)
    slid = (rig.state.pose[:, 1] - base.data.root_link_pose_w.torch[:, 1]).abs()
    assert slid[::2].min() > 0.005
    assert slid[1::2].max() < 0.003


def test_turning_a_seated_gear_turns_the_installed_one_in_reverse_at_the_tooth_ratio(rig):
    def angles():
        rotation = rig.state.rotation
        installed = rig.env.scene["installed"].data.joint_pos.torch[:, 0]
        return torch.stack([torch.atan2(rotation[:, 1, 0], rotation[:, 0, 0]), installed])

    rig.reset(difficulty=0.0, yaw_rad=-0.5)
    rig.run([0.0, 0.0, -0.3, 1.0], 6)
    before = angles()
    rig.run([0.0, 0.0, 0.0, 1.0], 25)
    held, installed = wrap_to_pi(angles() - before)
    parts = rig.state.parts
    assert not rig.ended()
    assert held.min() > math.tau / parts.teeth
    play = parts.clearance_m / parts.radius(parts.installed_teeth)  # the held gear can shift on its shaft
    assert (installed + held * parts.teeth / parts.installed_teeth).abs().max() < play


def test_half_a_tooth_off_stays_blocked_and_is_no_success(rig, locked_partner):
    rig.reset(fixture_yaw_rad=0.0)
    rig.run(lambda _: steer(rig, teeth_off=0.5), 22)
    parts = rig.state.parts
    for state in ram(rig):
        # The gear may tilt on its shaft, so measure its lower face where the teeth overlap.
        slope = -state.axis[:, 0] / state.axis[:, 2]
        face = torch.minimum(*(state.height + slope * parts.radius(parts.teeth, out) for out in (-1, 1)))
        assert face.min() > parts.face_width_m - MAX_INTERPENETRATION_M
    assert face.max() < parts.face_width_m + 0.0005
    assert state.peak_force.min() > 10
    assert {"seated", "meshed"} <= rig.unmet()
    assert not rig.ended()


def test_off_the_shaft_stays_blocked_and_is_no_success(rig):
    rig.reset()
    rig.run(lambda _: steer(rig, x=-0.003), 22)
    top = rig.state.parts.shaft_height_m
    for state in ram(rig):
        assert state.height.min() > top - MAX_INTERPENETRATION_M
    assert state.height.max() < top + 0.0002
    assert state.peak_force.min() > 10
    assert {"on_shaft", "seated"} <= rig.unmet()
    assert not rig.ended()


def test_a_gear_that_circles_down_the_chamfer_is_never_thrown(rig):
    """Without its skin, PhysX throws it with over 50 N."""
    if "Franka" not in rig.env.spec.id:
        pytest.skip("A stiffer arm knocks harder than a false contact does.")
    angles, top = torch.linspace(0, 5.5, 8, device=rig.env.device), rig.state.parts.shaft_height_m
    loads = []
    for angle in (angles, angles + 1, angles + 2):
        rig.reset(offset_x_m=0.0014 * angle.cos(), offset_y_m=0.0014 * angle.sin(), height_m=0.0002)
        for _ in range(16):
            x, y = -torch.nn.functional.normalize(rig.state.offset[:, :2], dim=1).T
            lead = 0.001 * torch.stack([x - 2 * y, y + 2 * x, -torch.ones_like(x), 0 * x], dim=1)
            rig.step(rig.arm.seek(lead).clamp(-0.3, 0.3))
            loads.append(rig.state.peak_force * (rig.state.height > top - 0.0015))
    assert (torch.stack(loads) > 0).sum() > 50
    assert torch.stack(loads).max() < 35


def test_a_blocked_hand_settles_at_the_springs_force_without_hammering(rig):
    rig.reset(fixture_x_m=torch.linspace(-0.075, 0.075, 8), offset_x_m=-0.003, offset_y_m=0.0, height_m=0.005)
    loads = torch.cat([state.forces.sum(dim=2)[:, :, 2] for state in ram(rig, 20)][-4:], dim=1)
    pressed = rig.arm.cfg.stiffness[2] * rig.arm.cfg.max_lead[2] + 9.81 * rig.starts.value("mass_kg")
    assert (loads - pressed[:, None]).abs().max() < 1.5


def test_each_env_presses_with_its_own_stiffness_and_moves_with_its_own_damping(rig, monkeypatch):
    scales = torch.tensor([[1.0, 0.7, 1.3, 1.0] * 2, [1.0, 1.0, 1.0, 1.5] * 2], device=rig.env.device)[:, :, None]
    monkeypatch.setattr(rig.arm, "stiffness_scale", scales[0])
    monkeypatch.setattr(rig.arm, "damping_scale", scales[1])
    rig.reset(offset_x_m=-0.003, offset_y_m=0.0, height_m=0.02)
    rig.run([0.0, 0.0, -1.0, 0.0], 5)
    assert rig.state.speed[3] < 0.85 * rig.state.speed[0]
    rig.run([0.0, 0.0, -1.0, 0.0], 20)
    pressed = rig.state.mean_force[:, 2] - 9.81 * rig.starts.value("mass_kg")
    assert torch.allclose(pressed, 10 * rig.arm.stiffness_scale[:, 0], atol=0.5)


def test_resting_beside_the_shaft_at_the_seats_height_is_no_success(rig):
    rig.reset(fixture_yaw_rad=0.0)
    rig.run(lambda _: steer(rig, x=-0.035), 25)
    rig.run(lambda _: steer(rig, x=-0.035, height=0.0015), 25)
    assert rig.state.height.abs().max() < 0.0005
    assert rig.unmet() == {"on_shaft", "meshed"}
    assert not rig.ended()


def test_passing_through_the_seat_at_speed_is_no_success(rig):
    rig.reset(difficulty=0.0)
    touched, rising = torch.zeros_like(rig.ids), torch.zeros_like(rig.ids).bool()
    for _ in range(30):
        rig.step(torch.nn.functional.pad(torch.where(rising, 0.9, -1.0)[:, None], (2, 1)))
        seated = rig.state.height.abs() < 0.0005
        touched += seated
        rising = seated | (rising & (rig.state.height < 0.001))
    assert touched.min() >= 4
    assert not rig.ended()


def test_the_peak_force_sees_an_impact_between_control_steps(rig):
    rig.reset(difficulty=0.0)
    open_fingers(rig)
    rig.run(0.0, 2)
    pose = rig.state.pose.clone()
    pose[:, :3] -= rig.env.scene.env_origins
    pose[:, 2] += 0.003
    put(rig.env, "gear", rig.ids, pose, movable=True)
    rig.step()
    weight = 9.81 * rig.starts.value("mass_kg")
    assert (rig.state.peak_force > 2 * weight).all()
    assert (rig.state.forces[:, 0].norm(dim=2).sum(dim=1) < 1.5 * weight).all()


@pytest.mark.parametrize("difficulty", [0.0, 0.2, 0.5, 1.0])
def test_no_start_of_the_curriculum_is_a_success_or_a_collision(rig, difficulty):
    rig.reset(difficulty=difficulty)
    assert rig.state.height.min() > 0.0015
    rig.step()
    assert rig.state.peak_force.max() < 5
    rig.run(0.0, 8)
    assert not rig.ended()


def test_success_on_the_last_step_is_a_termination(rig):
    rig.reset(difficulty=0.0)
    steps = 0
    while rig.outcomes[0] is None:
        rig.step([0.0, 0.0, -0.3, 0.0])
        steps += 1
    rig.reset(difficulty=0.0)
    rig.env.episode_length_buf[:] = rig.env.max_episode_length - steps
    rig.run([0.0, 0.0, -0.3, 0.0], steps)
    assert steps >= 5
    assert rig.outcomes[0] == "success"
