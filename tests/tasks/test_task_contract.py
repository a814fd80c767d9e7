"""What every registered task must do, and the manual's example of a new one."""

from importlib import metadata

import onnxruntime
import pytest
import torch
from device_watch import DeviceWatch
from isaaclab.sensors import ContactSensorCfg
from isaaclab_rl.rsl_rl import RslRlVecEnvWrapper, handle_deprecated_rsl_rl_cfg
from isaaclab_rl.rsl_rl.utils import create_rsl_rl_runner
from isaaclab_tasks.utils import load_cfg_from_registry, resolve_presets
from stack_task import STACK
from task_rig import TASKS
from tensordict import TensorDict

from assembly_lab.config.runs import open_run
from assembly_lab.contract import task_offer
from assembly_lab.mdp.camera import CAMERA
from assembly_lab.mdp.starts import put
from assembly_lab.rl.checkpoint import Checkpoint


@pytest.fixture(scope="module", params=[*TASKS, STACK])
def rig(request, open_rig):
    with open_rig(request.param, 8) as opened:
        opened.offer = task_offer(request.param)
        yield opened


@pytest.fixture
def state_rig(rig):
    if CAMERA in rig.env.scene.sensors:
        pytest.skip("A camera changes no physics, so the task without one stands for it.")
    return rig


def test_it_has_the_fixed_names(rig):
    env = rig.env
    rewards = set(env.reward_manager.active_terms)
    assert rewards == {"goal"} or {"success", *rig.offer.stages} <= rewards
    assert env.scene["part_contact"].cfg.history_length == env.cfg.decimation
    endings = env.termination_manager
    assert [name for name in endings.active_terms if endings.get_term_cfg(name).time_out] == ["time_out"]


def test_physx_parses_one_env_and_its_copies_are_in_the_order_of_the_origins(rig):
    env = rig.env
    if parsed := getattr(env.sim.physics_manager, "_stage_usda", None):
        assert parsed.count('"Robot"') == (1 if env.cfg.envs_are_apart() else env.num_envs)
    for name in ("table", "robot"):
        assert torch.allclose(env.scene[name].data.root_link_pos_w.torch[:, :2], env.scene.env_origins[:, :2], atol=0.5)


def test_the_arm_is_as_its_description_says(state_rig):
    rig, arm, robot = state_rig, state_rig.env.arm, state_rig.env.scene["robot"]
    rig.reset()
    joints = robot.find_joints(arm.joint_pattern)[0]
    assert joints == list(range(len(joints)))
    assert robot.body_names.index(arm.hand) == robot.num_bodies - (robot.num_joints - len(joints)) - 1
    hand = rig.arm.hand()[:, :5]  # a sixth coordinate is the jaw
    assert torch.allclose(arm.inverse_kinematics(hand), robot.data.joint_pos.torch[:, joints], atol=1e-3)


def test_a_pose_error_changes_what_the_policy_is_told_and_nothing_else(state_rig):
    def outcome(**error):
        rig.reset(**dict.fromkeys((f"pose_error_{axis}_m" for axis in "xyz"), 0.0) | error)
        told = torch.cat(list(rig.observations.values()), dim=1)
        reward = rig.step()
        return told, reward, torch.cat([body.pose for body in rig.state.bodies.values()], dim=1)

    rig = state_rig
    told, reward, poses = outcome()
    for axis in "xyz":
        misled, same_reward, same_poses = outcome(**{f"pose_error_{axis}_m": 0.003})
        assert ((misled - told).abs().amax(dim=1) > 0.1).all()
        assert torch.allclose(same_reward, reward, atol=0.01)
        assert torch.allclose(same_poses, poses, atol=1e-4)


def test_the_expert_succeeds_through_the_stages_and_is_paid_once(rig):
    rig.reset()
    expert, rewards = rig.offer.expert(rig.env), rig.env.reward_manager
    if rewards.active_terms == ["goal"]:
        pytest.skip("A goal pays on every step at it, which test_hindsight.py checks.")
    assert rig.offer.stage(rig.env).max() == 0
    seen, paid = set(), 0.0
    while rig.outcomes[0] is None:
        seen.add(int(rig.offer.stage(rig.env)[0]))
        rig.step(expert(rig.observations))
        paid += dict(rewards.get_active_iterable_terms(0))["success"][0] * rig.env.step_dt
    assert {"Metrics/success_rate", "Metrics/task_reward", "Episode_Reward/effort"} <= set(rig.env.extras["log"])
    rig.run(expert, rig.env.max_episode_length)
    assert set(rig.outcomes) == {"success"}
    assert max(seen) == len(rig.offer.stages) - 1
    assert paid == pytest.approx(rewards.get_term_cfg("success").weight)


def test_an_episodes_first_observation_holds_nothing_of_the_episode_before(state_rig):
    rig, firsts = state_rig, []
    for steps in (1, 20):
        rig.reset()
        expert = rig.offer.expert(rig.env)
        for _ in range(steps):
            rig.step(expert(rig.observations))
        rig.reset()
        firsts.append(torch.cat([*rig.observations.values(), torch.stack([*rig.state.progress.values()], 1)], dim=1))
        for sensor in rig.env.scene.sensors.values():
            if isinstance(sensor.cfg, ContactSensorCfg):
                assert not sensor.data.force_matrix_w_history.torch.any()
                assert not sensor.data.net_forces_w_history.torch.any()
    assert torch.allclose(*firsts, atol=1e-4)


def test_standing_still_ends_only_at_the_time_limit(rig):
    rig.reset()
    rig.run(0.0, 10)
    assert not rig.ended()
    rig.env.episode_length_buf[:] = rig.env.max_episode_length - 1
    rig.step()
    assert set(rig.outcomes) == {"time_out"}
    assert rig.env.reset_time_outs.all()


def test_wild_actions_keep_everything_finite_and_the_target_close(state_rig):
    rig = state_rig
    rig.reset()
    for _ in range(20):
        hand = rig.arm.hand()
        reward = rig.step(100 * torch.randn(rig.env.num_envs, rig.action_dim))
        assert reward.isfinite().all()
        assert all(group.isfinite().all() for group in rig.observations.values())
        lead = (rig.arm.processed_actions - hand).abs()[~rig.env.reset_buf].cpu()
        assert (lead <= torch.tensor(rig.arm.cfg.max_lead) + 1e-6).all()
    assert not rig.ended() & {"success", "invalid_state"}


def test_a_nan_or_a_wild_speed_ends_one_episode_as_invalid_and_that_env_recovers(rig):
    rig.reset()
    part = rig.env.scene[rig.env.cfg.part_names[-1]]
    velocity = torch.zeros(1, 6, device=rig.env.device)
    velocity[0, 2] = 50.0
    part.write_root_velocity_to_sim_index(root_velocity=velocity, env_ids=rig.ids[:1])
    action = torch.zeros(rig.env.num_envs, rig.action_dim)
    action[1] = torch.nan
    assert rig.step(action).isfinite().all()
    assert rig.outcomes[:2] == ["invalid_state"] * 2
    assert not any(rig.outcomes[2:])
    rig.outcomes = [None] * rig.env.num_envs
    rig.run(0.0, 3)
    assert not rig.ended()
    assert all(group.isfinite().all() for group in rig.observations.values())


def test_no_tick_waits_for_the_device_and_every_tensor_names_its_device(rig):
    rig.reset()
    expert = rig.offer.expert(rig.env)
    with DeviceWatch() as stepping:
        rig.env.step(expert(rig.observations))
    with DeviceWatch() as resetting:
        rig.env.reset()
    assert stepping.calls > 200
    assert not stepping.waits
    assert not stepping.assumed + resetting.assumed


def test_the_exports_of_the_shipped_policy_act_as_its_checkpoint(rig, tmp_path):
    if rig.offer.pretrained is None:
        pytest.skip("The task ships no policy.")
    run, env = open_run(rig.offer.pretrained), rig.env
    agent = resolve_presets(load_cfg_from_registry(env.spec.id, "rsl_rl_cfg_entry_point"))
    agent.device = env.device
    agent = handle_deprecated_rsl_rl_cfg(agent, metadata.version("rsl-rl-lib"))
    runner = create_rsl_rl_runner(RslRlVecEnvWrapper(env), agent)
    runner.load(str(run.checkpoint), map_location=env.device)
    runner.export_policy_to_jit(str(tmp_path), "policy.pt")  # as `isaaclab play` does
    runner.export_policy_to_onnx(str(tmp_path), "policy.onnx")
    script, session = torch.jit.load(tmp_path / "policy.pt"), onnxruntime.InferenceSession(tmp_path / "policy.onnx")

    rig.reset()
    checkpoint = Checkpoint(run, run.agent)
    actor = checkpoint.actor(TensorDict(rig.observations), rig.action_dim, env.device)
    for _ in range(15):
        actions = actor(rig.observations)
        groups = [rig.observations[group].cpu() for group in run.agent["obs_groups"][checkpoint.role]]
        state, images = torch.cat([g for g in groups if g.dim() == 2], dim=1), [g for g in groups if g.dim() == 4]
        assert torch.allclose(script(state, images) if images else script(state), actions.cpu(), atol=1e-3)
        feed = {put.name: value[:1].numpy() for put, value in zip(session.get_inputs(), [state, *images], strict=True)}
        assert session.run(None, feed)[0] == pytest.approx(actions[:1].cpu().numpy(), abs=1e-3)
        rig.step(actions)


@pytest.fixture
def camera_rig(rig):
    if CAMERA not in rig.env.scene.sensors:
        pytest.skip("The task has no camera.")
    rig.student_groups = load_cfg_from_registry(rig.env.spec.id, "rsl_rl_cfg_entry_point").obs_groups["student"]
    return rig


def test_objects_reach_the_student_only_through_the_image(camera_rig):
    rig, env = camera_rig, camera_rig.env
    rig.reset()
    before = {name: group.clone() for name, group in rig.observations.items()}
    for name, asset in (env.scene.rigid_objects | env.scene.articulations).items():
        if name not in ("robot", "table"):
            pose = asset.data.root_link_pose_w.torch.clone()
            pose[:, :3] += 0.01 + 0.02 * torch.rand_like(pose[:, :3]) - env.scene.env_origins
            put(env, name, rig.ids, pose)
    env.placed(rig.ids)
    env.scene["wrist_camera"].reset()
    after = env.observation_manager.compute()
    changed = {name for name in after if not torch.equal(before[name], after[name])}
    assert changed == {"policy", "image"}
    assert changed.intersection(rig.student_groups) == {"image"}
    terms = env.observation_manager.active_terms
    touch = {"hand_height_near", "wrist_wrench", "recent_lead", "last_motion"}
    expected = {"joints", "hand_pose", "target_lead", "rgb"} | (touch if "gear" in env.cfg.part_names else set())
    assert {term for group in rig.student_groups for term in terms[group]} == expected


def test_the_picture_follows_from_the_start_alone_and_its_colours_and_viewpoint_vary(camera_rig):
    rig = camera_rig
    rig.reset()
    first = rig.observations["image"].clone()
    rig.run(0.5, 4)
    assert (rig.observations["image"] - first).abs().mean() > 0.01
    rig.reset()
    assert (rig.observations["image"] - first).abs().mean() < 0.001

    camera, robot = rig.env.scene["wrist_camera"], rig.env.scene["robot"]
    hand = robot.body_names.index(rig.env.arm.hand)
    reach = (camera.data.pos_w.torch - robot.data.body_link_pose_w.torch[:, hand, :3]).norm(dim=1)
    assert 0.0005 < (reach - torch.tensor(camera.cfg.offset.pos).norm()).abs().max() < 0.0035
    assert first.mean(dim=(2, 3)).std(dim=0).min() > 0.02


def test_the_shipped_student_does_the_job_only_while_it_sees(camera_rig):
    rig = camera_rig
    if rig.offer.pretrained is None:
        pytest.skip("The task ships no student.")
    rig.reset()
    run = open_run(rig.offer.pretrained)
    student = Checkpoint(run, run.agent).actor(TensorDict(rig.observations), rig.action_dim, rig.env.device)
    sighted = (rig.ids < 5)[:, None, None, None]
    rig.run(lambda seen: student({**seen, "image": seen["image"] * sighted}), 85)
    assert rig.outcomes[:5].count("success") >= 4
    assert "success" not in rig.outcomes[5:]
