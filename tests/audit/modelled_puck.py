"""The audited puck, with a small model: a cell for each step of its way."""

import dataclasses

import audited_puck
import gymnasium as gym
import torch
from puck_tasks import terms

from assembly_lab.contract import SmallModel

STEP_M = 0.04


def puck_model(env):
    cells = torch.arange(8, device=env.device)
    distance = STEP_M * (cells - 0.5)
    pushes = torch.tensor([0, 1, -1], device=env.device)
    successors = (cells[:, None] - pushes).clamp(0, 7)
    pose = torch.zeros(8, 7, device=env.device)
    pose[:, 0] = -distance

    def locate():
        return (terms.to_goal(env)[:, 0] / STEP_M + 0.5).round().long().clamp(0, 7)

    return SmallModel(
        coordinates={"distance_m": distance},
        moves=("stay", "forward", "back"),
        successors=successors,
        endings={"success": successors == 0},
        starts=cells == 6,
        readings={"scene.env_origins": 0 * pose[:, :3], "scene.puck.data.root_link_pose_w.torch": pose},
        locate=locate,
        follow=lambda moves: lambda observations: pushes[moves[locate()], None].float(),
    )


OFFER = dataclasses.replace(audited_puck.OFFER, small_model=puck_model)
gym.register(
    id="Puck-Modelled",
    entry_point="puck_tasks.terms:PuckEnv",
    disable_env_checker=True,
    kwargs=gym.spec("Puck-Audited").kwargs | {"assembly_lab_entry_point": "modelled_puck:OFFER"},
)
