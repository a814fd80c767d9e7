"""DAgger on the task's scripted expert, as the first iterations of a PPO run."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING

import torch
from tensordict import TensorDict

from assembly_lab.contract import Policy, reset_policies
from assembly_lab.errors import InputError
from assembly_lab.rl.examples import action_loss, build_expert, examples, predictions
from assembly_lab.rl.ppo import SharedGammaPPO

if TYPE_CHECKING:
    from rsl_rl.models import MLPModel
    from rsl_rl.storage import RolloutStorage

MAX_LABELS = 1_000_000
LEAST_BATCH, BATCH_PER_ENV = 512, 2


class WarmStartPPO(SharedGammaPPO):
    """For ``imitation_iterations``, fits the actor to the expert's labels and the critic to the returns.

    The expert drives at first and hands over to the actor, env by env, so that the labels come to cover the
    actor's own mistakes. After that, every step is rsl_rl's PPO, and the expert is never called.
    """

    def __init__(
        self,
        actor: MLPModel,
        critic: MLPModel,
        storage: RolloutStorage,
        imitation_iterations: int,
        imitation_updates: int,
        **ppo_settings: object,
    ) -> None:
        super().__init__(actor, critic, storage, **ppo_settings)  # type: ignore[arg-type]
        if imitation_iterations > 0 and imitation_updates < 1:
            raise InputError(f"agent.algorithm.imitation_updates must be at least 1, and is {imitation_updates}.")
        self._iterations, self._updates = imitation_iterations, imitation_updates
        self._done = 0
        self._labels: list[torch.Tensor] = []
        self._dataset: TensorDict | None = None
        self._imitator = torch.optim.Adam([*self.actor.parameters(), *self.critic.parameters()])

    @functools.cached_property
    def expert(self) -> Policy:
        """The task's scripted expert."""
        return build_expert(self.env, "agent.algorithm.imitation_iterations=0")

    @property
    def _imitating(self) -> bool:
        return self._done < self._iterations

    def _experts_share(self) -> float:
        """The share of envs that the expert drives. It falls to 0 over the first third of the imitation."""
        return max(0.0, 1 - 3 * self._done / self._iterations)

    def train_mode(self) -> None:
        super().train_mode()
        if self._imitating:  # This builds the expert, or refuses, before anything is logged.
            reset_policies([self.expert], torch.ones(self.env.num_envs, dtype=torch.bool, device=self.env.device))

    def act(self, obs: TensorDict) -> torch.Tensor:
        actions = super().act(obs)
        if not self._imitating:
            return actions
        label = self.expert(obs).to(self.device, copy=True)
        self._labels.append(label)
        driven = int(len(actions) * self._experts_share())
        noisy = label + actions - self.actor.output_mean
        return torch.cat([noisy[:driven], actions[driven:]])

    def process_env_step(
        self, obs: TensorDict, rewards: torch.Tensor, dones: torch.Tensor, extras: dict[str, torch.Tensor]
    ) -> None:
        super().process_env_step(obs, rewards, dones, extras)
        if self._imitating:
            reset_policies([self.expert], dones.to(self.env.device, torch.bool))

    def update(self) -> dict[str, float]:
        if not self._imitating:
            return super().update()
        storage, observations = self.storage, self.storage.observations.flatten(0, 1)
        self.actor.update_normalization(observations)
        self.critic.update_normalization(observations)
        returns = examples(self.critic, storage, storage.returns, storage.saved_hidden_state_c)
        dataset = examples(self.actor, storage, torch.stack(self._labels), storage.saved_hidden_state_a)
        if self._dataset is not None:
            most = MAX_LABELS * len(dataset) // len(observations)
            dataset = TensorDict.cat([dataset, self._dataset[: max(0, most - len(dataset))]])
        self._imitator.param_groups[0]["lr"] = 1e-4 + 2e-3 * math.cos(math.pi / 2 * self._done / self._iterations) ** 2

        # The critic waits for the actor's own returns, and for a normaliser that has seen whole episodes.
        fit_critic, value = self._experts_share() == 0, storage.returns.new_zeros(())
        batch = max(LEAST_BATCH, BATCH_PER_ENV * storage.num_envs)
        for update in range(self._updates):
            loss = behaviour = action_loss(*predictions(self.actor, dataset, batch))
            if fit_critic and update % 4 == 0:
                value = torch.nn.functional.mse_loss(*predictions(self.critic, returns, batch))
                loss = behaviour + value
            self._imitator.zero_grad()
            loss.backward()
            if self.is_multi_gpu:
                self.reduce_parameters()
            self._imitator.step()

        self._done += 1
        self._dataset = dataset if self._imitating else None
        self._labels.clear()
        storage.clear()
        return {"behaviour": behaviour.item(), "value": value.item()}

    def save(self) -> dict[str, object]:
        """A checkpoint from the middle of the imitation also holds the labels so far, and the imitation's optimiser."""
        saved = {**super().save(), "imitation_iterations": self._done}
        if self._dataset is not None:
            saved["imitation"] = {"dataset": self._dataset.to_dict(), "optimizer": self._imitator.state_dict()}
        return saved

    def load(self, loaded_dict: dict[str, object], load_cfg: dict[str, bool] | None, strict: bool) -> bool:
        """A resumed run goes on imitating from where it stopped. A policy of plain PPO does not begin to."""
        done, imitation = loaded_dict.get("imitation_iterations"), loaded_dict.get("imitation")
        self._done = done if isinstance(done, int) else self._iterations
        if self._imitating and isinstance(imitation, dict):
            dataset = TensorDict(imitation["dataset"], batch_size=[len(imitation["dataset"]["target"])])
            if not self.actor.is_recurrent or dataset["target"].shape[1] == self.storage.num_transitions_per_env:
                self._dataset = dataset.apply(lambda values: values.to(self.device))
            self._imitator.load_state_dict(imitation["optimizer"])
        return super().load(loaded_dict, load_cfg, strict)
