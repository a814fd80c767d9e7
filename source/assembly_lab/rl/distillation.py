"""rsl_rl's distillation, fed from everything seen so far, since on a CPU an image costs ten gradient samples."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import torch
from rsl_rl.algorithms import Distillation
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict

from assembly_lab.compat.runner import batches_from
from assembly_lab.config.fields import value_at
from assembly_lab.contract import Policy, reset_policies
from assembly_lab.errors import InputError
from assembly_lab.rl.examples import action_loss, build_expert, input_groups

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from isaaclab_rl.rsl_rl import RslRlVecEnvWrapper
    from rsl_rl.models import MLPModel

HANDOVER_SHARE = 0.15
"""The share of the run over which the teacher hands the envs over to the student."""
LEAST_REPLAY, REPLAY_PER_ENV = 150_000, 256
LEAST_BATCH, BATCH_PER_ENV = 128, 2


class ReplayDistillation(Distillation):
    """DAgger. The loss and the optimiser's loop are rsl_rl's; its batches are drawn from a ring of past steps."""

    env: ManagerBasedRLEnv
    learning_rate: float
    iterations: int
    """The length of the run, over which the learning rate falls."""

    def __init__(
        self,
        student: MLPModel,
        teacher: MLPModel,
        storage: RolloutStorage,
        replay_size: int | None,
        batch_size: int | None,
        imitate_expert: bool = False,
        loss_type: str = "mse",
        **distillation_settings: object,
    ) -> None:
        if student.is_recurrent:
            raise InputError(
                "A recurrent student cannot learn from steps that are replayed in random order. "
                "Add agent.algorithm.class_name=Distillation, which is rsl_rl's own and keeps the order."
            )
        sharp = loss_type == "smooth_l1"
        distillation_settings["loss_type"] = "huber" if sharp else loss_type
        super().__init__(student, teacher, storage, **distillation_settings)  # type: ignore[arg-type]
        if sharp:
            self.loss_fn = action_loss
        self.replay_size = replay_size or max(LEAST_REPLAY, REPLAY_PER_ENV * storage.num_envs)
        self.batch_size = batch_size or max(LEAST_BATCH, BATCH_PER_ENV * storage.num_envs)
        self._first_rate, self._imitating_expert = self.learning_rate, imitate_expert
        self._ring: TensorDict | None = None
        self._seen = 0

    @staticmethod
    def construct_algorithm(
        obs: TensorDict, env: RslRlVecEnvWrapper, cfg: dict[str, object], device: str
    ) -> Distillation:
        algorithm, iterations = Distillation.construct_algorithm(obs, env, cfg, device), cfg["max_iterations"]
        assert isinstance(algorithm, ReplayDistillation) and isinstance(iterations, int)
        algorithm.env, algorithm.iterations = env.unwrapped, iterations
        return algorithm

    @functools.cached_property
    def expert(self) -> Policy:
        """The task's scripted expert."""
        return build_expert(self.env, "agent.algorithm.imitate_expert=false")

    def train_mode(self) -> None:
        super().train_mode()
        if self._imitating_expert:  # This builds the expert, or refuses, before anything is logged.
            reset_policies([self.expert], torch.ones(self.env.num_envs, dtype=torch.bool, device=self.env.device))

    def act(self, obs: TensorDict) -> torch.Tensor:
        actions = super().act(obs)
        labels = self.expert(obs).to(self.device) if self._imitating_expert else self.transition.privileged_actions
        labels = self.transition.privileged_actions = labels.clamp(-1, 1)
        driven = int(len(actions) * max(0.0, 1 - self.num_updates / (HANDOVER_SHARE * self.iterations)))
        return torch.cat([(labels + actions - self.student.output_mean)[:driven], actions[driven:]])

    def process_env_step(
        self, obs: TensorDict, rewards: torch.Tensor, dones: torch.Tensor, extras: dict[str, torch.Tensor]
    ) -> None:
        super().process_env_step(obs, rewards, dones, extras)
        if self._imitating_expert:
            reset_policies([self.expert], dones.to(self.env.device, torch.bool))

    def update(self) -> dict[str, float]:
        seen = self.storage.observations.flatten(0, 1)
        if not self._seen:
            self.student.update_normalization(seen)
        new = seen.select(*input_groups(self.student)).apply(_packed)
        new["label"] = self.storage.privileged_actions.flatten(0, 1)
        if self._ring is None:
            self._ring = new.new_zeros(max(self.replay_size, len(new)))
        self._ring[(self._seen + torch.arange(len(new), device=self.device)) % len(self._ring)] = new
        self._seen += len(new)
        left = math.cos(math.pi / 2 * min(1.0, self.num_updates / self.iterations)) ** 2
        self.optimizer.param_groups[0]["lr"] = self.learning_rate = self._first_rate * (0.02 + 0.98 * left)
        # rsl_rl rewinds a recurrent teacher to replay the rollout. Here the labels are stored, so it keeps its memory.
        memory, self.last_hidden_states = self.teacher.get_hidden_state(), (None, None)
        with batches_from(self.storage, self._batches):
            losses = super().update()
        self.teacher.reset(hidden_state=memory)
        return losses

    def _batches(self) -> Iterator[RolloutStorage.Batch]:
        assert self._ring is not None
        no_ends = torch.zeros(self.batch_size, 1, dtype=torch.bool, device=self.device)
        for _ in range(self.storage.num_transitions_per_env):
            rows = self._ring[torch.randint(min(self._seen, len(self._ring)), (self.batch_size,), device=self.device)]
            yield RolloutStorage.Batch(
                observations=rows.apply(_unpacked), privileged_actions=rows["label"], dones=no_ends
            )

    def save(self) -> dict[str, object]:
        schedule = {"num_updates": self.num_updates, "schedule_iterations": self.iterations}
        return {**super().save(), **schedule, "imitates_expert": self._imitating_expert}

    def load(self, loaded_dict: dict[str, object], load_cfg: dict[str, bool] | None, strict: bool) -> bool:
        """A resumed student goes on with the handover and the fall of the learning rate that its first run began.

        It also keeps its teacher. A policy that is loaded to teach takes the expert's place.
        """
        self._imitating_expert = bool(loaded_dict.get("imitates_expert"))
        updates = loaded_dict.get("num_updates")
        schedule = loaded_dict.get("schedule_iterations") or value_at(loaded_dict, "infos.planned_iterations")
        if isinstance(updates, int):
            self.num_updates = updates
            self.iterations = schedule if isinstance(schedule, int) else self.iterations
        return super().load(loaded_dict, load_cfg, strict)


def _packed(values: torch.Tensor) -> torch.Tensor:
    """Images are kept as the camera's bytes, with the channels last, which is the fast layout for a convolution."""
    return ((values + 0.5) * 255).round().clamp(0, 255).byte().permute(0, 2, 3, 1) if values.dim() == 4 else values


def _unpacked(values: torch.Tensor) -> torch.Tensor:
    return values.permute(0, 3, 1, 2) / 255 - 0.5 if values.dim() == 4 else values
