"""Supervised examples from a rollout, for a network with or without a memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from tensordict import TensorDict

from assembly_lab.contract import Policy, task_offer
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from rsl_rl.models import MLPModel
    from rsl_rl.storage import RolloutStorage


def build_expert(env: ManagerBasedRLEnv, override: str) -> Policy:
    """The task's scripted expert. ``override`` is what a user can type to train without one."""
    build = task_offer(env.spec.id).expert
    if build is None:
        raise InputError(
            f"{env.spec.id} offers no expert to imitate. Register it with an assembly_lab_entry_point that has one, "
            f"or add {override}."
        )
    return build(env)


def action_loss(actions: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Linear beyond a tenth of full scale, so that a learner which cannot tell two cases apart takes the likelier."""
    return torch.nn.functional.smooth_l1_loss(actions, labels, beta=0.1)


def input_groups(model: MLPModel) -> list[str]:
    """The observation groups that a network reads. Only a CNN has images among them."""
    return [*model.obs_groups, *getattr(model, "obs_groups_2d", ())]


def examples(
    model: MLPModel, storage: RolloutStorage, targets: torch.Tensor, memories: list[torch.Tensor] | None
) -> TensorDict:
    """A copy of the rollout, with a row for each step or, for a recurrent network, for each env's run of steps.

    Args:
        model: The network to be fitted.
        storage: The full rollout.
        targets: What it should give, shape (steps, num_envs, outputs).
        memories: The storage's record of its hidden states, each of shape (steps, layers, num_envs, width).
    """
    steps = TensorDict(
        obs=storage.observations.select(*input_groups(model)), target=targets, batch_size=targets.shape[:2]
    )
    if not model.is_recurrent:
        return steps.flatten(0, 1).clone()
    assert memories is not None
    steps["done"] = storage.dones[..., 0]
    rows = TensorDict(steps.permute(1, 0).to_dict(), batch_size=[storage.num_envs])
    rows["memory"] = torch.stack([part[0] for part in memories]).permute(2, 0, 1, 3)
    return rows.clone()


def predictions(model: MLPModel, rows: TensorDict, steps: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The network's outputs and their targets, on about ``steps`` steps drawn at random from the rows.

    A recurrent network starts each row from the hidden state that it had in the rollout, and its live one is kept.
    """
    length = rows["target"].shape[1] if model.is_recurrent else 1
    batch = rows[torch.randint(len(rows), (max(1, steps // length),), device=rows["target"].device)]
    if not model.is_recurrent:
        return model(batch["obs"]), batch["target"]
    live, outputs = model.get_hidden_state(), []
    memory = [part.contiguous() for part in batch["memory"].permute(1, 2, 0, 3)]
    for step in range(length):
        model.reset(hidden_state=memory[0] if len(memory) == 1 else (memory[0], memory[1]))  # A GRU's, or an LSTM's.
        outputs.append(model(TensorDict({name: obs[:, step] for name, obs in batch["obs"].items()}, len(batch))))
        after, going_on = model.get_hidden_state(), (batch["done"][:, step, None] == 0)
        memory = [part * going_on for part in (after if isinstance(after, tuple) else (after,)) if part is not None]
    model.reset(hidden_state=live)
    return torch.stack(outputs, dim=1), batch["target"]
