"""The gear train task: its parts behave as gears, only a finished train is success, and the actor is not told."""

import math

import pytest
import torch
from isaaclab.utils.math import wrap_to_pi
from task_rig import TRAIN
from tensordict import TensorDict

from assembly_lab.config.runs import open_run
from assembly_lab.contract import DELAY, task_offer
from assembly_lab.mdp.starts import put, yaw_pose
from assembly_lab.mdp.terminations import success_parts
from assembly_lab.parts import tray
from assembly_lab.rl.checkpoint import Checkpoint
from assembly_lab.runtime import readings
from assembly_lab.runtime.protocol import load_protocol
from assembly_lab.tasks.gear_train.layout import BASE_STRAY_M, BASE_TURN_RAD, GEARS
from assembly_lab.tasks.gear_train.mdp.stages import STAGES, stage
from assembly_lab.tasks.gear_train.mdp.turns import turns_of
from assembly_lab.tasks.gear_train.state import seats

PLAIN = {DELAY: 0.0, "joint_friction_nm": 0.0, "stiffness_scale": 1.0, "damping_scale": 1.0}
OPEN, CLOSE = [0, 0, 0, 0, 1.0], [0, 0, 0, 0, -1.0]


@pytest.fixture(scope="module")
def rig(open_rig):
    with open_rig(TRAIN, 6) as opened:
        yield opened


def set_gears(rig, positions, yaws):
    for index, name in enumerate(GEARS):
        pose = yaw_pose(positions[:, index] - rig.env.scene.env_origins, yaws[:, index])
        put(rig.env, name, rig.ids, pose, movable=True)
    rig.env.placed(rig.ids)


def finished_train(rig):
    """Put every gear on its seat, in phase. Returns their positions and angles, for a test to spoil."""
    positions, yaws, layout = seats(rig.env), rig.state.yaw.clone(), rig.state.layout
    set_gears(rig, positions, yaws)
    yaws[:, [0, 2]] -= rig.state.mesh_error / (layout.module_m * layout.teeth[[0, 2]] / 2)
    set_gears(rig, positions, yaws)
    return positions, yaws


def hand_to(rig, tcp, width_m):
    hand = torch.nn.functional.pad(tcp - rig.env.scene.env_origins, (0, 1))
    rig.env.arm.place(rig.env.scene["robot"], rig.ids, hand, rig.env.arm.gripper.fingers_at(width_m, rig.ids))
    rig.env.placed(rig.ids)
    rig.arm.reset(rig.ids)


def grip_first_gear(rig):
    tcp = rig.state.position[:, 0].clone()
    tcp[:, 2] += rig.state.layout.grip_m[0]
    hand_to(rig, tcp, float(rig.state.layout.hub_m[0]))


def unmet(rig, env):
    return {name for name, met in success_parts(rig.env).items() if not met[env]}


def test_turning_the_first_gear_turns_the_third_at_the_tooth_ratio_and_only_through_the_second(rig):
    rig.reset(**PLAIN)
    on_tray = rig.state.position[:, 1].clone()
    positions, yaws = finished_train(rig)
    positions[0, 1] = on_tray[0]
    set_gears(rig, positions, yaws)
    grip_first_gear(rig)
    turn = [0, 0, 0, 0.55, -1.0]
    rig.run(turn, 7)  # takes up the backlash
    turned = torch.zeros_like(yaws)
    for _ in range(20):
        before = rig.state.yaw
        rig.step(turn)
        turned += wrap_to_pi(rig.state.yaw - before)
    assert not rig.ended()
    assert (turned[:, 0] > 0.5).all()
    assert (turned[1:, 1] / turned[1:, 0]).tolist() == pytest.approx([-60 / 40] * 5, rel=0.02)
    assert (turned[1:, 2] / turned[1:, 0]).tolist() == pytest.approx([60 / 20] * 5, rel=0.02)
    assert turned[0, 2].abs() < 0.01


def test_only_a_finished_train_is_success(rig):
    rig.reset(**PLAIN)
    on_tray, layout = rig.state.position[:, 1].clone(), rig.state.layout
    positions, yaws = finished_train(rig)
    in_phase, on_teeth, swapped, two_of_three, on_tip = range(1, 6)
    positions[[in_phase, on_teeth], 1, 2] += layout.teeth_top_m + 0.0001
    yaws[on_teeth, 1] += math.pi / 40
    positions[swapped] = positions[swapped, [0, 2, 1]]
    yaws[swapped, 1:] = rig.starts.value("fixture_yaw_rad")[swapped] + torch.tensor([0, math.pi / 20]).to(yaws)
    positions[two_of_three, 1] = on_tray[two_of_three]
    positions[on_tip, 1] += torch.tensor([0.0, 0.003, float(layout.shaft_m[1])]).to(positions)
    set_gears(rig, positions, yaws)
    rig.run(OPEN, 14)

    assert rig.outcomes[:5] == ["success", "success", None, None, None]
    assert rig.outcomes[on_tip] != "success"
    assert unmet(rig, on_teeth) == {"seated", "meshed"}
    assert rig.state.height[on_teeth, 1].item() == pytest.approx(layout.teeth_top_m, abs=0.0003)
    assert unmet(rig, swapped) == unmet(rig, two_of_three) == {"on_shaft", "seated", "meshed"}
    assert rig.state.height[swapped].abs().max() < 0.0002
    reached = [STAGES[index] for index in stage(rig.env)[[on_teeth, swapped, two_of_three]]]
    assert reached == ["gear2_mesh", "gear3_pick", "gear2_pick"]


def test_a_finished_train_is_not_success_until_the_fingers_let_go_and_the_grip_is_no_load(rig):
    rig.reset(**PLAIN)
    finished_train(rig)
    grip_first_gear(rig)
    rig.run(CLOSE, 10)
    assert not rig.ended()
    assert all(unmet(rig, env) == {"released"} for env in range(6))
    assert rig.state.held[:, 0].all()
    assert rig.state.peak_force.max() < rig.env.cfg.actions.gripper.force_n / 3
    rig.run(OPEN, 9)
    assert set(rig.outcomes) == {"success"}


def test_the_peak_force_covers_the_fingers_against_the_tray_a_shaft_and_a_gear(rig):
    rig.reset(**PLAIN, tray_order=0.0, gear1_y_m=-0.02, gear2_y_m=-0.02, gear3_y_m=-0.02)
    layout, tcp = rig.state.layout, seats(rig.env)[:, 1].clone()
    tcp[:, 2] += layout.shaft_m[1]
    tcp[2:4] = rig.state.position[2:4, 2] + torch.tensor([0.0, 0.0, 0.02]).to(tcp)
    tcp[4:] = layout.tray + rig.env.scene.env_origins[4:] + torch.tensor([0.03, 0.03, 0.0]).to(tcp)
    tcp[:, 1] += 0.01
    tcp[:, 2] += rig.env.arm.gripper.pad_reach_m + 0.0005
    tcp[2:4, 1] += 0.017  # so that one finger is over the hub as they open
    tcp[:2, 1] += 0.017
    hand_to(rig, tcp, layout.open_width_m)
    press = torch.tensor([0, 0, -0.2, 0, 1.0]).repeat(6, 1)
    press[1::2, 2] = 0.0
    rig.run(press, 10)
    reported = readings.peak_force("part_contact", task_offer(TRAIN).peak_force)(rig.env)
    assert (reported[::2] > 5.0).all()
    assert (reported[1::2] < 3.5).all()  # the heaviest gear's weight
    assert rig.state.fingers_free.tolist() == [False, True] * 3


def test_a_gear_that_tips_over_or_leaves_the_tray_ends_the_episode(rig):
    rig.reset()
    pose = torch.cat([rig.state.position[:, 2] - rig.env.scene.env_origins, rig.state.bodies["gear3"].pose[:, 3:]], 1)
    pose[0, 1:3] = torch.tensor([0.3, 0.005])
    pose[1, 2:] = torch.tensor([0.03, 1.0, 0.0, 0.0, 0.0])
    put(rig.env, "gear3", rig.ids, pose, movable=True)
    rig.env.placed(rig.ids)
    rig.run(OPEN, 2)
    assert rig.outcomes == ["gear_dropped"] * 2 + [None] * 4


def test_at_the_limits_of_the_starts_nothing_touches_anything_but_its_floor(rig):
    side = torch.tensor([1.0, -1.0] * 3)
    strays = {f"{gear}_y_m": -tray.STRAY_M[1] for gear in GEARS}
    strays |= {"gear1_x_m": side * tray.STRAY_M[0], "gear2_x_m": -side * tray.STRAY_M[0], "gear3_x_m": tray.STRAY_M[0]}
    orders = [0.5, 2.5, 1.5, 3.5, 4.5, 6.0]
    rig.reset(tray_order=orders, fixture_y_m=BASE_STRAY_M, fixture_yaw_rad=side * BASE_TURN_RAD, **strays)
    before = rig.state.position.clone()
    assert len({tuple(order) for order in before[..., 0].argsort(dim=1).tolist()}) == 6
    rig.run(OPEN, 3)
    assert (rig.state.position - before).abs().max() < 0.0001
    assert rig.state.peak_force.max() < 3.5


def test_a_start_from_each_stage_is_at_that_stage_and_keeps_hold_of_its_gear(rig):
    rig.reset(moves_done=torch.arange(6.0))
    assert turns_of(rig.env).turn.tolist() == [0, 0, 1, 1, 2, 2]
    rig.run(torch.tensor([OPEN, CLOSE] * 3), 4)
    expected = [f"{gear}_{step}" for gear in ("gear1", "gear3", "gear2") for step in ("pick", "carry")]
    assert [STAGES[index] for index in stage(rig.env)] == expected
    assert turns_of(rig.env).holding().tolist() == [False, True] * 3


def test_the_turn_does_not_pass_when_a_gear_is_let_go_away_from_its_seat_or_the_fingers_close_on_nothing(rig):
    rig.reset(**PLAIN, moves_done=[0.0, 1.0] * 3, height_m=0.002)
    turns = turns_of(rig.env)
    rig.run(CLOSE, 5)
    assert turns.holding().tolist() == [False, True] * 3
    rig.step(OPEN)
    assert not turns.turn.any()


def test_the_actor_is_blind_to_the_teeth_and_to_gears_that_move_after_its_one_look(rig):
    def observe():
        rig.env.observation_manager.reset()
        return {name: group.clone() for name, group in rig.env.observation_manager.compute(update_history=True).items()}

    rig.reset(moves_done=torch.arange(6.0))
    before = observe()
    set_gears(rig, rig.state.position + 0.002, rig.state.yaw + torch.tensor([0.03, 0.0, 0.1]).to(rig.state.yaw))
    after = observe()
    assert torch.equal(before["policy"], after["policy"])
    assert ((before["critic"] - after["critic"]).abs().amax(dim=1) > 0.1).all()


def test_the_estimates_are_off_by_the_episodes_errors(rig):
    errors = {"pose_error_x_m": 0.002, "gear1_error_y_m": -0.001, "tray_error_z_m": 0.0005}
    exact = {name: 0.0 for name in rig.starts.names if "error" in name}
    rig.reset(moves_done=[0.0, 1.0] * 3, **exact | errors)
    goal = turns_of(rig.env).goal() + rig.env.scene.env_origins
    assert (rig.state.position[0, 0] - goal[0]).tolist() == pytest.approx([0.0, -0.001, 0.0005], abs=1e-5)
    assert (seats(rig.env)[1, 0] - goal[1]).tolist() == pytest.approx([0.002, 0.0, 0.0], abs=1e-5)


def test_nominal_is_the_tasks_own_conditions(rig):
    nominal, own = load_protocol("nominal").for_task(TRAIN), rig.env.cfg.events.start.params
    assert nominal.randomisation | {DELAY: nominal.action_delay_steps} == own["randomisation"]
    assert nominal.starts == {name: pytest.approx(bounds, abs=1e-4) for name, bounds in own["starts"].items()}


@pytest.mark.slow
def test_zero_and_random_actions_seat_nothing(rig):
    rig.reset()
    moving, furthest = (rig.ids % 2)[:, None], 0
    while not all(rig.outcomes):
        rig.step(moving * (2 * torch.rand(6, 5, device=rig.env.device) - 1))
        furthest = max(furthest, int(stage(rig.env).max()))
    assert "success" not in rig.outcomes
    assert furthest < STAGES.index("gear1_release")


@pytest.mark.slow
def test_the_shipped_policy_assembles_the_train(rig):
    rig.reset()
    run = open_run(task_offer(TRAIN).pretrained)
    actor = Checkpoint(run, run.agent).actor(TensorDict(rig.observations), rig.action_dim, rig.env.device)
    rig.run(actor, rig.env.max_episode_length)
    assert rig.outcomes.count("success") >= 5
