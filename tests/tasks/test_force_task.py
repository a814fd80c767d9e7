"""The Force task: what its actor can and cannot sense, and that each of its variables does what it says."""

import pytest
import torch
from isaaclab.managers import CurriculumTermCfg
from isaaclab.utils.math import matrix_from_quat
from tensordict import TensorDict

from assembly_lab.config.runs import open_run
from assembly_lab.contract import DELAY, task_offer
from assembly_lab.errors import InputError
from assembly_lab.mdp.conditions import widen_ranges
from assembly_lab.mdp.senses import hand_velocity
from assembly_lab.mdp.starts import put
from assembly_lab.mdp.uncertainty import SENSOR_ERRORS
from assembly_lab.rl.checkpoint import Checkpoint
from assembly_lab.runtime.protocol import load_protocol
from assembly_lab.tasks.gear.force import senses
from assembly_lab.tasks.gear.force.starts import WIDER

FORCE, GEAR = "AssemblyLab-Seat-Gear-Franka-Force", "AssemblyLab-Seat-Gear-Franka"
PERFECT_SENSORS = dict.fromkeys(SENSOR_ERRORS, 0.0)
PLAIN_ARM = {DELAY: 0.0, "stiffness_scale": 1.0, "damping_scale": 1.0, "joint_friction_nm": 0.0}


@pytest.fixture(scope="module")
def rig(open_rig):
    with open_rig(FORCE, 8) as opened:
        yield opened


def test_it_is_the_gear_tasks_test_and_nominal_is_its_own_conditions(rig):
    from isaaclab_tasks.utils import load_cfg_from_registry

    cfg, gear = rig.env.cfg, load_cfg_from_registry(GEAR, "env_cfg_entry_point")
    assert cfg.terminations.success.params == gear.terminations.success.params
    assert type(rig.env.termination_manager.get_term_cfg("success").func) is gear.terminations.success.func
    assert cfg.events.start.params["starts"] == gear.events.start.params["starts"]

    nominal, robust = (load_protocol(name).for_task(FORCE) for name in ("nominal", "robust"))
    assert nominal.starts == load_protocol("nominal").for_task(GEAR).starts
    assert nominal.randomisation | {DELAY: nominal.action_delay_steps} == cfg.events.start.params["randomisation"]
    assert WIDER.items() <= (robust.randomisation | {DELAY: robust.action_delay_steps}).items()


def test_the_actor_is_blind_to_the_gear_its_place_in_the_grip_and_the_teeth(rig):
    def observe():
        env.placed(rig.ids)
        env.observation_manager.reset()
        return {name: group.clone() for name, group in env.observation_manager.compute(update_history=True).items()}

    env = rig.env
    rig.reset()
    rig.run(-0.3, 3)
    before = observe()
    pose = env.scene["gear"].data.root_link_pose_w.torch.clone()
    pose[:, :3] += 0.002 - env.scene.env_origins
    pose[:, 3:] = torch.nn.functional.normalize(pose[:, 3:] + 0.05, dim=1)
    put(env, "gear", rig.ids, pose)
    phase = env.scene["installed"].data.joint_pos.torch + 0.1
    env.scene["installed"].write_joint_state_to_sim_index(position=phase, velocity=0 * phase, env_ids=rig.ids)
    for name in ("grasp_x_m", "grasp_z_m", "installed_phase_rad", "fixture_yaw_rad", "mass_kg", "friction"):
        rig.starts.value(name).add_(0.001)
    after = observe()
    assert torch.equal(before["policy"], after["policy"])
    assert (before["critic"] != after["critic"]).any(dim=1).all()


def test_the_actor_and_the_baseline_ask_for_no_contact_sensor_and_no_true_state(rig, monkeypatch):
    env, asked = rig.env, set()
    rig.reset()
    baseline, lookup = task_offer(FORCE).baseline(env), type(env.scene).__getitem__
    monkeypatch.setattr(type(env.scene), "__getitem__", lambda scene, name: asked.add(name) or lookup(scene, name))
    monkeypatch.setattr(type(env), "state", property(lambda env: pytest.fail("The true state was read.")))
    seen = env.observation_manager.compute_group("policy")
    assert asked == {"wrist", "installed"}
    asked.clear()
    baseline({"policy": seen})
    assert not asked


def test_the_wrist_feels_on_which_side_the_shaft_is(rig):
    across = torch.tensor([[0.004, 0.0], [-0.004, 0.0], [0.0, 0.004], [0.0, -0.004]]).repeat(2, 1)
    rig.reset(offset_x_m=across[:, 0], offset_y_m=across[:, 1], height_m=0.002, grasp_x_m=0.0, **PERFECT_SENSORS)
    for _ in range(10):
        rig.step(
            torch.nn.functional.pad(rig.arm.seek(torch.tensor([0.0, 0.0, -0.003, 0.0]).to(rig.ids.device)), (0, 1))
        )
    wrench = senses.wrist_wrench(rig.env).cpu()
    weight = 9.81 * rig.starts.value("mass_kg").cpu()
    assert torch.allclose(wrench[:, 2] + weight, rig.state.mean_force[:, 2].cpu(), atol=1.0)
    side = torch.stack([-wrench[:, 4], wrench[:, 3]], dim=1)
    assert (torch.cosine_similarity(side, -across) > 0.5).all()


def test_the_sensors_errors_have_their_sizes_and_follow_from_the_episode(rig):
    def readings(**sizes):
        rig.reset(**PERFECT_SENSORS | sizes)
        found = []
        for step in range(60):
            rig.env.episode_length_buf[:] = step
            found.append(torch.cat([read(rig.env) for read in sensors], dim=1))
        return torch.stack(found).cpu()

    sensors = (senses.wrist_wrench, senses.hand_offset, hand_velocity)
    rig.reset()
    rig.run(-1.0, 2)
    exact = readings()
    assert not exact[..., :6].any(), "The wrist's last reading of an episode must not reach the next."
    noise = {name: bounds[0] for name, bounds in SENSOR_ERRORS.items() if "noise" in name}
    noisy = readings(**noise)
    sizes = torch.tensor(list(noise.values())).repeat_interleave(torch.tensor([3, 3, 3, 4]))
    assert torch.allclose((noisy - exact).std(dim=(0, 1)), sizes, rtol=0.1)
    torch.rand(3)
    assert torch.allclose(readings(**noise), noisy, atol=1e-6)

    bias = (readings(force_bias_n=2.0, torque_bias_nm=0.1) - exact)[..., :6] / torch.tensor([2.0] * 3 + [0.1] * 3)
    assert (bias == bias[0]).all()
    assert 0.8 < bias.abs().max() <= 1.0


def test_an_action_arrives_after_its_delay_and_counts_in_the_lead_at_once(rig):
    delays = rig.ids % 4
    rig.reset(**{DELAY: delays.float().cpu()})
    start = rig.arm.processed_actions[:, 0].clone()
    for step in range(5):
        rig.step(torch.tensor([0.5 * (step == 0), 0, 0, 0, 0]))
        moved = (rig.arm.processed_actions[:, 0] - start) / rig.arm.scale[0]
        assert torch.allclose(moved, 0.5 * (delays <= step), atol=1e-3)
        reckoned = rig.arm.lead()[:, 0] + (rig.arm.hand()[:, 0] - start) / rig.arm.scale[0]
        assert torch.allclose(reckoned, torch.full_like(reckoned, 0.5), atol=1e-3)
    rig.step(1.0)
    rig.reset(**{DELAY: delays.float().cpu()})
    assert rig.arm.lead().abs().max() < 1e-3


@pytest.mark.parametrize(
    ("name", "easy", "hard"), [("stiffness_scale", 1.3, 0.7), ("damping_scale", 0.7, 1.3), ("joint_friction_nm", 0, 1)]
)
def test_weak_springs_strong_dampers_and_friction_slow_the_hand(rig, name, easy, hard):
    rig.reset(**PLAIN_ARM | {name: torch.tensor([easy, hard]).repeat_interleave(4).float()})
    start = rig.arm.hand()[:, 1].clone()
    rig.run(torch.tensor([0.0, 1.0, 0, 0, 0]), 4)
    free, held_back = (rig.arm.hand()[:, 1] - start).chunk(2)
    assert 0 < held_back.max() < 0.9 * free.min()


def test_training_draws_whole_delays_evenly_and_widens_only_its_share(rig):
    cfg = CurriculumTermCfg(func=widen_ranges, params={"ranges": WIDER, "share": 0.5})
    widen_ranges(cfg, rig.env)
    values = dict(zip(rig.starts.names, rig.starts.source(rig.ids.repeat(2000)).T, strict=True))
    wider = values["fixture_tilt_rad"] > 0
    assert wider.float().mean() == pytest.approx(0.5, abs=0.02)
    assert values["pose_error_x_m"][~wider].max() <= 0.0025 < values["pose_error_x_m"][wider].max() <= 0.005
    for delays, count in ((values[DELAY][~wider], 2), (values[DELAY][wider], 3)):
        shares = [(delays == steps).float().mean().item() for steps in range(count)]
        assert shares == pytest.approx([1 / count] * count, abs=0.02)
    with pytest.raises(InputError, match="Cannot widen"):
        widen_ranges(cfg.replace(params={"ranges": {"tilt": (0, 1)}, "share": 0.5}), rig.env)


def seat(rig, policy, **fixed):
    """Run one episode in each env. Returns whether the seated signal was on at its end, and ever on falsely."""
    rig.reset(height_m=0.01, offset_x_m=0.0, offset_y_m=0.0, **fixed)
    signal, running = task_offer(FORCE).success_signal, torch.ones_like(rig.ids, dtype=torch.bool)
    last = false = ~running
    while running.any():
        actions = policy(rig.observations)
        rig.step(actions)
        last = torch.where(running, actions[:, 4] > 0, last)
        running = running & ~rig.env.reset_buf
        false = false | (running & torch.gt(*signal(rig.env)))
    return last, false


def test_a_tilted_fixture_leans_any_way_and_can_still_be_assembled(rig):
    seat(rig, task_offer(FORCE).expert(rig.env), fixture_tilt_rad=0.01745)
    assert rig.outcomes.count("success") >= 7
    seat(rig, task_offer(FORCE).baseline(rig.env), fixture_tilt_rad=0.01745)
    assert set(rig.outcomes) == {"success"}
    for name in ("base", "installed"):
        lean = matrix_from_quat(rig.env.scene[name].data.root_link_pose_w.torch[:, 3:])[:, :2, 2]
        assert lean.norm(dim=1).cpu() == pytest.approx([0.01745] * 8, rel=0.01)
        assert lean.mean(dim=0).norm() < 0.012


def test_the_baseline_seats_the_gear_by_touch_and_never_says_so_falsely(rig):
    said, falsely = seat(rig, task_offer(FORCE).baseline(rig.env))
    assert rig.outcomes.count("success") >= 7
    assert not falsely.any()
    assert said.sum() >= 4  # It waits to feel the seat, and an episode can end before it has.


def test_the_shipped_policy_seats_the_gear_5_mm_from_its_estimate_and_knows_it(rig):
    run = open_run(task_offer(FORCE).pretrained)
    actor = Checkpoint(run, run.agent).actor(TensorDict(rig.observations), rig.action_dim, rig.env.device)
    angles = torch.arange(8) * torch.pi / 4
    errors = {"pose_error_x_m": 0.005 * angles.cos(), "pose_error_y_m": 0.005 * angles.sin()}
    said, _ = seat(rig, lambda seen: actor({"policy": seen["policy"]}), **errors)
    assert rig.outcomes.count("success") >= 7
    assert said.sum() >= 7
