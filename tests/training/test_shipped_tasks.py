"""Training on the gear and the vial."""

import re
import shutil

import pytest
import torch
import yaml

import assembly_lab.tasks  # noqa: F401
from assembly_lab.config.runs import open_run
from assembly_lab.contract import task_offer

GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"


def shipped_actor(task):
    return torch.load(open_run(task_offer(task).pretrained).checkpoint, weights_only=True)["actor_state_dict"]


def test_the_shipped_gear_policy_is_fine_tuned_from_full_starts(isaaclab):
    words = ["--checkpoint", "pretrained", "--num_envs", 4, "--max_iterations", 1, "env.rewards.effort.weight=-3"]
    done = isaaclab("train", GEAR, *words, "agent.algorithm.learning_rate=1e-5", "agent.algorithm.schedule=fixed")
    assert done.run.env["rewards"]["effort"]["weight"] == -3
    assert list(done.logged("Curriculum/difficulty").values()) == [pytest.approx(1.0, abs=0.05)]
    change = (done.saved["actor_state_dict"]["mlp.0.weight"] - shipped_actor(GEAR)["mlp.0.weight"]).abs().max()
    assert 0 < change < 0.01


def test_a_vial_run_imitates_the_expert_and_then_goes_on_with_ppo(isaaclab):
    overrides = ["agent.algorithm.imitation_iterations=2", "agent.algorithm.imitation_updates=20"]
    done = isaaclab("train", VIAL, "--num_envs", 4, "--max_iterations", 3, *overrides)
    assert re.findall(r"Mean (behaviour|surrogate) loss", done.out) == ["behaviour", "behaviour", "surrogate"]
    assert done.saved["imitation_iterations"] == 2


def test_a_student_is_distilled_from_the_shipped_teacher(isaaclab):
    words = [
        "--num_envs",
        4,
        "--max_iterations",
        2,
        "agent.algorithm.num_learning_epochs=1",
        "agent.algorithm.replay_size=200",
    ]
    done = isaaclab("train", f"{VIAL}-Camera", *words)
    first, last = torch.load(done.folder / "model_0.pt", weights_only=True), done.saved
    assert not torch.equal(*(saved["student_state_dict"]["cnns.image.0.weight"] for saved in (first, last)))
    torch.testing.assert_close(last["teacher_state_dict"], shipped_actor(VIAL), rtol=0, atol=0)


def test_the_shipped_teacher_does_not_teach_other_actions(refused):
    assert "env.actions" in refused("train", f"{VIAL}-Camera", "presets=joint")


@pytest.mark.slow
def test_a_camera_task_gives_a_users_teacher_its_own_observation_settings(isaaclab, tmp_path):
    teacher = shutil.copytree(task_offer(GEAR).pretrained, tmp_path / "teacher")
    settings = open_run(teacher).env
    settings["observations"]["policy"]["gear_offset"]["scale"] = 1.0
    (teacher / "params" / "env.yaml").write_text(yaml.dump(settings, sort_keys=False))
    done = isaaclab("train", f"{GEAR}-Camera", "--checkpoint", teacher, "--num_envs", 2, "--max_iterations", 1)
    observations = done.run.env["observations"]
    assert observations["policy"]["gear_offset"]["scale"] == 1.0
    assert observations["image"] and observations["proprioception"]


@pytest.mark.slow
def test_the_shipped_student_is_fine_tuned_at_the_end_of_its_schedule(isaaclab):
    words = ["--checkpoint", "pretrained", "--num_envs", 2, "--max_iterations", 1, "agent.algorithm.replay_size=200"]
    done = isaaclab("train", f"{VIAL}-Camera", *words, "agent.algorithm.num_learning_epochs=1")
    assert done.logged("Loss/learning_rate") == {200: pytest.approx(0.02 * 1.5e-3)}
