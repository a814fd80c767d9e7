"""A run is evaluated, played and resumed with what it was made for. No simulator starts."""

import shlex

import pytest
from isaaclab_tasks.utils import preset

from assembly_lab.config.data import plain
from assembly_lab.config.overrides import find_task, resolve_configs
from assembly_lab.config.resolving import Purpose, check_run_fits, resolve
from assembly_lab.config.runs import open_run
from assembly_lab.config.table import CONDITIONS, POLICY, Role, env_differences
from assembly_lab.errors import InputError
from assembly_lab.runtime.request import Request, repeating
from assembly_lab.runtime.setup import prepare

GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"
UR5 = "AssemblyLab-Seat-Gear-UR5"
AGENT = "rsl_rl_cfg_entry_point"
POSE = "env.scene.robot.init_state.joint_pos"
LOOSE = [
    "env.terminations.success.params.height_m=0.01",
    "env.events.start.params.starts.height_m=[0.0,0.001]",
    "env.episode_length_s=30.0",
]
MADE_FOR = [
    (VIAL, "presets=tight"),
    (VIAL, "presets=tight,hybrid env.parts.opening_m=0.036"),
    (GEAR, "presets=joint"),
    (GEAR, "presets=closeness_bonus env.rewards.seat.weight=7.0 env.rewards.effort.params.force_n=5.0"),
    (GEAR, "physics=newton_mjwarp env.sim.physics.num_substeps=2"),
    (GEAR, "env.parts.teeth=24 env.grip_force_n=20.0"),
    (
        GEAR,
        "env.scene.robot.init_state.joint_pos.panda_joint4=-2.0 env.scene.robot.init_state.joint_pos.panda_joint1=0.1",
    ),
    (GEAR, "env.sim.dt=0.005 env.decimation=10 env.observations.policy.gear_tilt=null"),
    (f"{GEAR}-Camera", "env.scene.wrist_camera.width=32"),
]


def validated(env_cfg):
    env_cfg.validate()
    return plain(env_cfg)


def for_launcher(task, run, purpose, *overrides):
    return resolve(task, overrides, run=open_run(run), purpose=purpose, agent_entry=AGENT)


def repeat(manifest, **given):
    return prepare(repeating(Request(**given), manifest, manifest.parent))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def refusal(call, *args, **kwargs):
    with pytest.raises(InputError) as caught:
        call(*args, **kwargs)
    return str(caught.value)


@pytest.mark.parametrize(("task", "overrides"), MADE_FOR)
def test_a_run_is_evaluated_with_its_own_settings_under_the_standard_test(saved_run, task, overrides):
    setup = prepare(Request(checkpoint=saved_run(*overrides.split(), LOOSE[0], LOOSE[2], task=task)))
    typed = prepare(Request(task, "zero", overrides=overrides.split()))

    assert plain(setup.env_cfg) == plain(typed.env_cfg)
    assert any(note.startswith("Restored") for note in setup.notes)
    assert not any(note.startswith("Using") for note in setup.notes)


def test_play_keeps_the_task_s_test_and_resumed_training_keeps_the_run_s(saved_run):
    made_for = ["presets=joint,closeness_bonus", "env.parts.teeth=24", "physics=newton_mjwarp"]
    network = ["agent.actor.class_name=RNNModel", "agent.actor.rnn_hidden_dim=8", "agent.clip_actions=2.0"]
    training = [*LOOSE, "presets=anneal", "agent.algorithm.gamma=0.9"]
    run = saved_run(*made_for, *network, *training)

    for purpose, overrides in ((Purpose.PLAY, made_for), (Purpose.RESUME, made_for + training)):
        restored, typed = for_launcher(GEAR, run, purpose), resolve(GEAR, overrides + network, agent_entry=AGENT)
        assert validated(restored.env_cfg) == validated(typed.env_cfg)
        assert plain(restored.agent_cfg) == plain(typed.agent_cfg)


@pytest.mark.parametrize("task", [GEAR, f"{GEAR}-Camera", VIAL, f"{VIAL}-Camera", "AssemblyLab-Assemble-Gears-Franka"])
def test_a_shipped_checkpoint_needs_nothing_restored_but_its_own_reward(task):
    setup, expected = prepare(Request(task)), ["Restored presets=wide from the run."] if task == GEAR else []

    assert [note for note in setup.notes if "run" in note.split() or "run." in note] == expected
    assert for_launcher(task, setup.run.checkpoint, Purpose.PLAY).notes == expected


def test_the_notes_name_each_setting_once(saved_run):
    run = saved_run("presets=closeness_bonus", "physics=newton_mjwarp", "env.parts.teeth=24", "env.decimation=4")

    assert sorted(for_launcher(GEAR, run, Purpose.PLAY).notes) == [
        "Restored env.decimation=4 from the run (the task has 8).",
        "Restored env.parts.teeth=24 from the run (the task has 20).",
        "Restored physics=newton_mjwarp from the run.",
        "Restored presets=closeness_bonus from the run.",
    ]


def test_what_only_the_machine_decides_is_left_alone(saved_run):
    machine = ["env.scene.num_envs=7", "env.sim.device=cuda:3", "env.sim.physics.gpu_collision_stack_size=999999999"]
    run = saved_run(*machine, "env.sim.physics.cooked_collider_cache_dir=/elsewhere", "env.log_dir=/elsewhere")
    restored = for_launcher(GEAR, run, Purpose.RESUME)

    assert (plain(restored.env_cfg), restored.notes) == (plain(resolve_configs(GEAR, [])[0]), [])


def test_typed_values_and_presets_win_and_are_noted(saved_run):
    run = saved_run("presets=closeness_bonus", "physics=newton_mjwarp", "env.parts.teeth=24", "env.parts.bore_m=0.012")
    typed = ["presets=sparse", "physics=ovphysx", "env.parts.teeth=22"]
    setup = prepare(Request(checkpoint=run, overrides=typed))

    assert plain(setup.env_cfg) == plain(
        prepare(Request(GEAR, "zero", overrides=[*typed, "env.parts.bore_m=0.012"])).env_cfg
    )
    assert "Using env.parts.teeth=22, but the run was trained with 24." in setup.notes
    for field in ("env.rewards.seat.func", "env.sim.physics.class_type"):
        assert any(note.startswith(f"Using {field}=") for note in setup.notes)


def test_typing_the_run_s_own_preset_still_restores_the_values_inside_it(saved_run):
    run = saved_run("presets=hybrid", "env.actions.arm.authority=0.7")

    assert prepare(Request(checkpoint=run, overrides=["presets=hybrid"])).env_cfg.actions.arm.authority == 0.7


def test_the_task_s_scene_can_be_asked_for(saved_run):
    run = saved_run("presets=joint", "physics=newton_mjwarp", "env.parts.teeth=24")
    setup = prepare(Request(checkpoint=run, scene="task"))

    assert plain(setup.env_cfg) == plain(prepare(Request(GEAR, "zero", overrides=["presets=joint"])).env_cfg)
    assert "Using env.parts.teeth=20, but the run was trained with 24." in setup.notes


def test_a_function_in_the_scene_is_refused_until_it_is_typed(saved_run):
    run = saved_run("env.scene.gear.spawn.func=assembly_lab.parts.spawners:table")
    message = refusal(prepare, Request(checkpoint=run))
    typed = shlex.split(message.partition("add to the command: ")[2].splitlines()[0])

    assert prepare(Request(checkpoint=run, overrides=typed)).env_cfg.scene.gear.spawn.func.endswith(":table")
    assert "--scene task" in message
    assert prepare(Request(checkpoint=run, scene="task")).env_cfg.scene.gear.spawn.func.endswith(":held_gear")


def test_a_reward_function_that_no_preset_has_is_neither_imported_nor_passed_over_in_silence(saved_run):
    edit((run := saved_run()) / "params/env.yaml", "assembly_lab.mdp.rewards:effort", "no_such_module:run")
    setup = prepare(Request(checkpoint=run))

    assert plain(setup.env_cfg)["rewards"]["effort"]["func"] == "assembly_lab.mdp.rewards:effort"
    assert any(note.endswith("but the run was trained with no_such_module:run.") for note in setup.notes)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\n  teeth: 20", "\n  teeth: many", "env.parts.teeth: the run has many"),
        ("grip_force_n: 30.0", "grip_force_n: .nan", "env.grip_force_n: the run has nan"),
        ("armature: 0.1", "armature: -0.1", "armature: the run has -0.1"),
        ("decimation: 8", "decimation: 0", "decimation is not a number above 0"),
        ("\nsim:", "\nsimulation:", "it lacks sim"),
        ("\nseed:", "\na: &a [*a]\nseed:", "as YAML"),
    ],
)
def test_damaged_settings_are_refused(saved_run, old, new, cause):
    edit((run := saved_run()) / "params/env.yaml", old, new)

    assert cause in refusal(prepare, Request(checkpoint=run))


@pytest.mark.parametrize("content", ["", "[]", '{"library": "rsl_rl", "task": 3}', "[" * 100_000])
def test_a_damaged_run_json_is_refused_and_can_be_done_without(saved_run, content):
    (about := (run := saved_run("env.parts.teeth=24")) / "run.json").write_text(content)

    assert "remove it and give the task with --task" in refusal(open_run, run)
    about.unlink()
    assert prepare(Request(GEAR, checkpoint=run)).env_cfg.parts.teeth == 24


def test_settings_that_were_cut_short_are_refused(saved_run):
    path = (run := saved_run("env.parts.teeth=24")) / "params/env.yaml"
    path.write_text(path.read_text().partition("\nterminations:")[0])

    assert "is damaged" in refusal(open_run, run)


def test_a_preset_that_sets_both_the_parts_and_success_is_not_taken_by_halves(saved_run, derived_task):
    def add_easy(env_cfg):
        env_cfg.parts = preset(default=env_cfg.parts, easy=env_cfg.parts.replace(clearance_m=0.001))
        env_cfg.terminations.success.params["height_m"] = preset(default=0.0005, easy=0.005)

    run = saved_run("presets=easy", task=derived_task(add_easy))
    standard = shlex.split(refusal(prepare, Request(checkpoint=run)).rpartition("add ")[2])

    for overrides, height_m in ((standard, 0.0005), (["presets=easy"], 0.005)):
        env_cfg = prepare(Request(checkpoint=run, overrides=overrides)).env_cfg
        assert (env_cfg.parts.clearance_m, env_cfg.terminations.success.params["height_m"]) == (0.001, height_m)


def test_a_preset_that_depends_on_the_engine_is_restored_and_can_be_typed(saved_run, derived_task):
    def add_firm(env_cfg):
        env_cfg.grip_force_n = preset(default=30.0, firm=preset(default=40.0, newton_mjwarp=50.0))

    task = derived_task(add_firm)
    plain_run, firm = (saved_run("physics=newton_mjwarp", *words, task=task) for words in ([], ["presets=firm"]))

    assert for_launcher(task, plain_run, Purpose.PLAY).notes == ["Restored physics=newton_mjwarp from the run."]
    assert for_launcher(task, firm, Purpose.PLAY).env_cfg.grip_force_n == 50.0
    assert for_launcher(task, plain_run, Purpose.PLAY, "presets=firm").env_cfg.grip_force_n == 50.0


def test_on_a_task_with_other_parts_a_run_keeps_only_its_inputs_and_outputs(saved_run, derived_task):
    task = derived_task(lambda env_cfg: setattr(env_cfg.parts, "teeth", 26))
    interface = ["presets=hybrid", "env.observations.policy.gear_offset.scale=5.0", "env.decimation=4"]
    run = saved_run(*interface, "env.parts.bore_m=0.012", "presets=closeness_bonus", "physics=newton_mjwarp")
    setup = prepare(Request(task, checkpoint=run))

    assert plain(setup.env_cfg) == plain(prepare(Request(task, "zero", overrides=interface)).env_cfg)
    assert any("this task's env.sim.physics, env.parts.teeth, env.parts.bore_m" in note for note in setup.notes)


def test_on_another_robot_a_run_keeps_its_units_and_takes_that_robot_s_controller(saved_run):
    units = ["presets=hybrid", "env.actions.arm.scale=(0.001,0.001,0.001,0.01)", "env.decimation=4"]
    run = saved_run(*units, "env.actions.arm.tcp_offset_m=0.2", "env.scene.robot.actuators.arm.armature=0.3")
    setup = prepare(Request(UR5, checkpoint=run))

    assert plain(setup.env_cfg) == plain(prepare(Request(UR5, "zero", overrides=units)).env_cfg)
    assert any("Here it has this task's" in note and "env.scene.robot" in note for note in setup.notes)


def test_a_controller_that_another_robot_lacks_is_refused(saved_run, derived_task):
    def change_arm(env_cfg):
        env_cfg.actions.arm, env_cfg.scene.robot.spawn.func = env_cfg.actions.arm.default, "other:spawn"

    assert f"--task {GEAR}" in refusal(
        prepare, Request(derived_task(change_arm), checkpoint=saved_run("presets=hybrid"))
    )


def test_a_student_gets_its_teacher_s_settings_and_parts(saved_run):
    settings = ["presets=hybrid", "env.observations.policy.gear_offset.scale=5.0", "env.parts.teeth=24"]
    run, task = saved_run(*settings, "agent.actor.hidden_dims=[7]", *LOOSE), f"{GEAR}-Camera"
    student = for_launcher(task, run, Purpose.TEACH)

    assert validated(student.env_cfg) == validated(resolve_configs(task, settings)[0])
    assert student.agent_cfg.teacher.hidden_dims == [7]
    assert for_launcher(task, run, Purpose.TEACH, "env.observations.image.rgb.scale=2.0", "env.parts.teeth=22")
    for override in ("env.decimation=4", "presets=joint", "agent.teacher.activation=relu"):
        assert "would not get the settings" in refusal(for_launcher, task, run, Purpose.TEACH, override)


def test_a_shared_env_names_the_overrides_that_a_run_needs(saved_run):
    run = open_run(saved_run("presets=joint,sparse", "env.parts.teeth=24", "env.observations.policy.gear_tilt=null"))
    needed = shlex.split(refusal(check_run_fits, GEAR, [], run).partition("Add to the command:")[2])

    assert sorted(needed) == ["env.observations.policy.gear_tilt=null", "env.parts.teeth=24", "presets=joint"]
    check_run_fits(GEAR, needed, run)
    check_run_fits(GEAR, [*needed, "env.parts.teeth=20"], run)
    assert "env.decimation is 4, and was 8" in refusal(check_run_fits, GEAR, [*needed, "env.decimation=4"], run)


@pytest.mark.parametrize("typed", [False, True])
def test_a_manifest_s_scene_wins_over_another_checkpoint_s(saved_run, saved_manifest, typed):
    first = [
        "presets=hybrid,closeness_bonus",
        "physics=newton_mjwarp",
        "env.parts.teeth=24",
        "env.sim.dt=0.004166666666666667",
    ]
    request = Request(GEAR, "zero", overrides=first) if typed else Request(checkpoint=saved_run(*first))
    baseline, own = prepare(request), ["presets=joint,sparse", "env.observations.policy.gear_tilt=null"]
    run = saved_run(*own, "env.parts.bore_m=0.012", "env.scene.robot.init_state.joint_pos.panda_joint4=-2.0")
    setup = repeat(saved_manifest(request), checkpoint=run)
    alone = prepare(Request(checkpoint=run))

    assert env_differences(plain(baseline.env_cfg), plain(setup.env_cfg), CONDITIONS) == []
    changed = env_differences(plain(alone.env_cfg), plain(setup.env_cfg), POLICY)
    assert [(d.field, d.left, d.right) for d in changed if "history" not in d.field] == [("env.decimation", 8, 16)]


def test_a_repeat_is_the_same_whatever_the_run_s_files_now_say(saved_run, saved_manifest):
    run = saved_run("presets=closeness_bonus", "env.parts.teeth=24", "env.observations.policy.gear_tilt.scale=(1,2,3)")
    request = Request(checkpoint=run, overrides=["env.parts.bore_m=0.012"])
    first, manifest = prepare(request), saved_manifest(request)
    edit(run / "params/env.yaml", "teeth: 24", "teeth: 22")
    again = repeat(manifest)

    assert env_differences(plain(first.env_cfg), plain(again.env_cfg), set(Role)) == []
    assert again.env_cfg.observations.policy.gear_tilt.scale == (1, 2, 3)


def test_a_checkpoint_that_moved_repeats_with_the_recorded_overrides(saved_run, saved_manifest):
    run = saved_run()
    manifest = saved_manifest(Request(checkpoint=run, overrides=["env.decimation=4"]))
    moved = run.rename(run.with_name("moved"))

    assert "Give it with --checkpoint" in refusal(repeat, manifest)
    assert repeat(manifest, checkpoint=moved).env_cfg.decimation == 4


def test_a_control_period_that_does_not_fit_the_manifest_s_time_step_is_refused(saved_run, saved_manifest):
    manifest, run = saved_manifest(Request(GEAR, "zero")), saved_run("env.sim.dt=0.01")
    override = refusal(repeat, manifest, checkpoint=run).rpartition("add ")[2].rstrip(".")
    setup = repeat(manifest, checkpoint=run, overrides=[override])

    assert (setup.env_cfg.sim.dt, setup.env_cfg.decimation) == (1 / 120, 10)
    assert "The policy acts 12 times a second, but was trained at 12.5." in setup.notes


@pytest.mark.parametrize(
    ("override", "needs"),
    [
        ("env.rewards.seat.weight=nan", "a finite number"),
        ("env.rewards.seat.weight=1e999", "a finite number"),
        ("env.observations.policy.gear_tilt.clip=(-inf,inf)", "a finite number"),
        ("env.actions.arm.scale=[1,1,1,-1e999]", "a finite number"),
        ("env.actions.arm.scale=[1,1,1,'a']", "a list of numbers"),
        ("env.actions.arm.scale=2", "a list"),
        ("env.events.start.params.randomisation.mass_kg=[-1,1]", "a number above 0"),
        ("env.events.start.params.randomisation={'friction':[-1,1]}", "a number of 0 or more"),
        ("env.sim.physics_material.static_friction=-1.0", "a number of 0 or more"),
        ("env.scene.robot.actuators.arm.stiffness.panda_joint3=-1.0", "a number of 0 or more"),
        ("env.terminations.force_limit.params.limit_n=-5", "a number of 0 or more"),
        ("env.episode_length_s=-1", "a number above 0"),
        ("agent.algorithm.gamma=1.5", "a number from 0 to 1"),
        ("++env.rewards.seat.wieght=1", "Did you mean weight?"),
        ("env.events.start.params.starts.hieght_m=[0,1]", "Did you mean height_m?"),
        ("agent.obs_groups.actr=['policy']", "Did you mean actor?"),
        ("agent.actor.rnn_type=gru", "agent.actor has no 'rnn_type'"),
    ],
)
def test_an_impossible_override_is_refused(override, needs):
    assert needs in refusal(resolve, find_task(GEAR), [override], agent_entry=AGENT)


def test_negative_values_that_mean_something_are_taken():
    overrides = ["env.rewards.joint_limit.weight=-3.0", "env.sim.gravity=(0,0,-1)", "env.curriculum.difficulty=null"]
    env_cfg = resolve(find_task(GEAR), overrides, agent_entry=AGENT, play_mode=True).env_cfg

    assert (env_cfg.rewards.joint_limit.weight, env_cfg.sim.gravity) == (-3.0, (0, 0, -1))
