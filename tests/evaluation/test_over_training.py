"""``--all_checkpoints``, on a run whose checkpoints slide the puck at known speeds."""

import json
import math
import shutil

import pytest
import torch

from assembly_lab.evaluation import Observer, evaluate_checkpoints
from assembly_lab.results import load_result
from assembly_lab.rl.progress import logged_scalars

ACTIONS = {0: 0.1, 2: 0.5, 10: 0.3, 11: math.nan}
"""By iteration. The run's action scale is 2, so the puck moves 0.08 m a step for each unit."""


@pytest.fixture
def run(trained_run, tmp_path):
    folder = shutil.copytree(trained_run, tmp_path / "run", ignore=shutil.ignore_patterns("*.pt"))
    saved = torch.load(trained_run / "model_1.pt", weights_only=True)
    for iteration, action in ACTIONS.items():
        saved["actor_state_dict"]["mlp.4.weight"].zero_()
        saved["actor_state_dict"]["mlp.4.bias"].fill_(action)
        torch.save(saved | {"iter": iteration}, folder / f"model_{iteration}.pt")
    return folder


class Watch(Observer):
    def __init__(self, stop_at=None):
        self.envs, self.stop_at, self.ran = [], stop_at, []

    def planned(self, setup, folder, episodes):
        self.name = folder.name

    def started(self, rollout):
        self.envs.append(rollout.env)

    def stepped(self, step, rows):
        self.ran += [self.name] * len(rows)
        if self.name == self.stop_at and rows:
            raise KeyboardInterrupt


def successes(folder, action):
    return sum(row["distance_m"] <= 20 * 0.08 * action for row in load_result(folder).episodes)


def test_every_checkpoint_is_scored_in_one_env_and_the_best_again_on_fresh_episodes(run, tmp_path, cli):
    output, watch = tmp_path / "all", Watch(stop_at="model_10")
    with pytest.raises(KeyboardInterrupt):
        evaluate_checkpoints(run, episodes=16, num_envs=8, device="cpu", output=output, observers=[watch])
    assert len(watch.envs) == 3
    assert len(set(map(id, watch.envs))) == 1
    first = (output / "checkpoints/model_0/manifest.json").read_text()

    done = cli("evaluate", "--resume", output, "--device", "cpu", "--min_success", 0.99)
    found = json.loads((output / "checkpoints.json").read_text())

    assert done.status == 1, done.err
    assert (output / "checkpoints/model_0/manifest.json").read_text() == first
    assert [each["step"] for each in found["checkpoints"]] == [0, 2, 10]
    counts = [successes(output / each["result"], ACTIONS[each["step"]]) for each in found["checkpoints"]]
    assert [each["successes"] for each in found["checkpoints"]] == counts
    assert counts[0] < counts[2] < counts[1]
    assert "NaN weights" in found["skipped"]["model_11.pt"]

    best, chosen_on = load_result(output / "best"), load_result(output / "checkpoints/model_2")
    assert (found["best"]["checkpoint"], found["best"]["successes"]) == ("model_2.pt", successes(best.folder, 0.5))
    assert not {row["start_id"] for row in best.episodes} & {row["start_id"] for row in chosen_on.episodes}
    assert "The best checkpoint is model_2.pt. On fresh episodes (seed 1)" in done.out

    logged = [row["Train/mean_reward"] for row in logged_scalars(run).values() if "Train/mean_reward" in row]
    assert found["training_return"]["values"] == logged != []
    page = (output / "checkpoints.html").read_text()
    assert all(f'"Chart: {title}"' in page for title in ("Success", "Return", "Completion time", "Peak force"))
    assert "already complete" in cli("evaluate", "--resume", output).err


@pytest.mark.slow
def test_a_task_that_draws_its_own_starts_gives_each_checkpoint_those_of_an_evaluation_of_its_own(
    run, evaluate_puck, tmp_path
):
    options = {"task": "Puck-Foreign", "success_term": "arrived", "episodes": 8, "num_envs": 4}
    evaluate_checkpoints(run, device="cpu", output=tmp_path / "all", **options)
    alone, among = evaluate_puck(None, checkpoint=run / "model_10.pt", **options), tmp_path / "all/checkpoints/model_10"

    assert [row["steps"] for row in load_result(among).episodes] == [row["steps"] for row in alone.episodes]
    assert load_result(among).manifest["sampling"] == alone.manifest["sampling"]


@pytest.mark.parametrize("words", [[], ["--policy", "zero"], ["--checkpoint", "pretrained"]])
def test_it_needs_a_run_folder(cli, words):
    done = cli("evaluate", "--task", "Puck", "--all_checkpoints", *words)

    assert (done.status, "--all_checkpoints needs" in done.err) == (2, True)
