"""A teacher is given what it was trained with, under any id and with no shipped policy."""

import shutil

import pytest
import torch
from rsl_rl.models import MLPModel
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict

from assembly_lab.rl.agent_cfg import ReplayDistillationCfg
from assembly_lab.rl.checkpoint import Checkpoint
from assembly_lab.rl.distillation import ReplayDistillation


@pytest.fixture
def lessons(monkeypatch):
    """Each step of distillation: the observations, the teacher's label, and which episodes it ended."""
    steps, original = [], ReplayDistillation.process_env_step

    def recorded(self, obs, rewards, dones, extras):
        steps.append((self.transition.observations.clone(), self.transition.privileged_actions.clone(), dones.clone()))
        original(self, obs, rewards, dones, extras)

    monkeypatch.setattr(ReplayDistillation, "process_env_step", recorded)
    return steps


def assert_labels_are_the_teachers(run, lessons, scale):
    teacher = Checkpoint(run, run.agent).actor(TensorDict(policy=torch.zeros(4, 1), batch_size=[4]), 1, "cpu")
    for observations, label, dones in lessons:
        torch.testing.assert_close(observations["rough"], (observations["policy"] / scale).clamp(0, 0.5))
        torch.testing.assert_close(label, teacher(observations).clamp(-1, 1))
        teacher.reset(dones)


def test_a_teacher_gets_its_own_settings_and_the_student_keeps_them(isaaclab, refused, changed_run, lessons):
    student = isaaclab("train", "Pupil-v3", "--checkpoint", changed_run.run.checkpoint, "--no-resume_optimizer_state")
    assert student.run.checkpoint.name == "model_2.pt"
    resumed = isaaclab("train", "Pupil-v3", "--checkpoint", student.folder, "--max_iterations", 1)
    assert (resumed.saved["num_updates"], resumed.saved["schedule_iterations"]) == (4, 3)
    assert_labels_are_the_teachers(changed_run.run, lessons, scale=3.0)
    for run in (student.run, resumed.run):
        assert (run.env["actions"]["slide"]["scale"], run.env["decimation"], run.agent["clip_actions"]) == (
            2.0,
            5,
            0.75,
        )

    isaaclab("play", "Pupil-v3", "--checkpoint", resumed.folder)
    assert "--task Pupil-v3" in refused("train", "Puck", "--checkpoint", student.folder)


def test_the_expert_teaches_until_a_checkpoint_names_another_teacher(isaaclab, changed_run, lessons):
    scripted = ["agent.algorithm.imitate_expert=true", "--max_iterations", 1]
    student = isaaclab("train", "Pupil-v3", *scripted)
    isaaclab("train", "Pupil-v3", "--checkpoint", student.folder, "--max_iterations", 1)
    assert len(lessons) == 32
    assert all((label == 1).all() for _, label, _ in lessons)
    lessons.clear()
    isaaclab("train", "Pupil-v3", *scripted, "--checkpoint", changed_run.folder)
    assert_labels_are_the_teachers(changed_run.run, lessons, scale=3.0)


def test_a_step_is_replayed_as_often_with_any_number_of_envs():
    def uses_and_iterations_kept(num_envs):
        seen = TensorDict(policy=torch.zeros(num_envs, 1), batch_size=[num_envs])
        models = [MLPModel(seen, {"actor": ["policy"]}, "actor", 1, [2]) for _ in range(2)]
        storage = RolloutStorage("distillation", num_envs, 16, seen, [1], "cpu")
        defaults = ReplayDistillationCfg()
        learner = ReplayDistillation(*models, storage, defaults.replay_size, defaults.batch_size, gradient_length=1)
        return defaults.num_learning_epochs * learner.batch_size / num_envs, learner.replay_size // (16 * num_envs)

    assert uses_and_iterations_kept(64) == (12, 146)
    assert uses_and_iterations_kept(4096) == (12, 16)


def test_a_recurrent_teacher_keeps_its_memory_across_updates(isaaclab, recurrent_run, lessons):
    isaaclab(
        "train", "Pupil-v3", "--checkpoint", recurrent_run.folder, "env.events.start.params.starts.distance_m=[1.0,1.2]"
    )
    assert_labels_are_the_teachers(recurrent_run.run, lessons, scale=10.0)


@pytest.mark.parametrize(
    "override",
    [
        "env.observations.policy.to_goal.scale=10.0",
        "env.actions.slide.scale=1.0",
        "env.decimation=4",
        "agent.clip_actions=1.0",
    ],
)
def test_an_override_that_would_mislead_the_teacher_is_refused(refused, changed_run, override):
    assert override.partition("=")[0] in refused("train", "Pupil-v3", "--checkpoint", changed_run.folder, override)


def test_a_teacher_without_its_settings_is_refused(refused, changed_run, tmp_path):
    assert "params/" in refused("train", "Pupil-v3", "--checkpoint", shutil.copy(changed_run.run.checkpoint, tmp_path))


def test_a_recurrent_student_is_sent_to_a_learner_that_keeps_the_order(isaaclab, refused, changed_run):
    words = ["train", "Pupil-v3", "--checkpoint", changed_run.folder, "--max_iterations", 1]
    words += ["agent.student.class_name=RNNModel", "agent.student.rnn_hidden_dim=4"]
    remedy = "agent.algorithm.class_name=Distillation"
    assert remedy in refused(*words)
    assert "rnn.rnn.weight_hh_l0" in isaaclab(*words, remedy).saved["student_state_dict"]
