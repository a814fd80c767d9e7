"""The agents' settings that the tasks start from: small batches and many updates, since samples are dear on a CPU."""

from __future__ import annotations

from isaaclab.utils import configclass
from isaaclab_rl.rsl_rl import (
    RslRlCNNModelCfg,
    RslRlDistillationAlgorithmCfg,
    RslRlDistillationRunnerCfg,
    RslRlMLPModelCfg,
    RslRlOnPolicyRunnerCfg,
    RslRlPpoAlgorithmCfg,
)

from assembly_lab.envs.env_cfg import DEVICE


@configclass
class AssemblyPPOCfg(RslRlOnPolicyRunnerCfg):
    device: str = DEVICE
    num_steps_per_env: int = 16
    save_interval: int = 25
    init_at_random_ep_len: bool = False
    obs_groups: dict[str, list[str]] = {"actor": ["policy"], "critic": ["policy"]}  # noqa: RUF012
    actor: RslRlMLPModelCfg = RslRlMLPModelCfg(
        hidden_dims=[128, 128],
        activation="elu",
        obs_normalization=True,
        distribution_cfg=RslRlMLPModelCfg.GaussianDistributionCfg(init_std=0.4, std_type="log"),
    )
    critic: RslRlMLPModelCfg = RslRlMLPModelCfg(hidden_dims=[128, 128], activation="elu", obs_normalization=True)
    algorithm: RslRlPpoAlgorithmCfg = RslRlPpoAlgorithmCfg(
        class_name="assembly_lab.rl.ppo:SharedGammaPPO",
        gamma=0.98,
        lam=0.9,
        learning_rate=1e-3,
        schedule="adaptive",
        desired_kl=0.02,
        num_learning_epochs=8,
        num_mini_batches=4,
        clip_param=0.2,
        entropy_coef=0.0,
        value_loss_coef=0.5,
        use_clipped_value_loss=False,
        max_grad_norm=1.0,
    )


@configclass
class WarmStartPPOCfg(RslRlPpoAlgorithmCfg):
    """See :class:`assembly_lab.rl.warm_start.WarmStartPPO`."""

    class_name: str = "assembly_lab.rl.warm_start:WarmStartPPO"
    imitation_iterations: int = 50
    """0 is PPO from scratch."""
    imitation_updates: int = 300
    """Gradient steps in each of them, on batches of 512 steps, or of 2 for each env if that is more."""


@configclass
class ReplayDistillationCfg(RslRlDistillationAlgorithmCfg):
    """See :class:`assembly_lab.rl.distillation.ReplayDistillation`. An epoch is ``num_steps_per_env`` batches."""

    class_name: str = "assembly_lab.rl.distillation:ReplayDistillation"
    num_learning_epochs: int = 6
    gradient_length: int = 1
    learning_rate: float = 1.5e-3
    max_grad_norm: float = 1.0
    loss_type: str = "huber"
    replay_size: int | None = None
    """Steps, of 9 kB each. ``None``: 150,000, or 256 for each env if that is more."""
    batch_size: int | None = None
    """``None``: 128, or 2 for each env if that is more, so that an image is used as often with any number of envs."""
    imitate_expert: bool = False
    """Whether the task's scripted expert teaches, when ``--checkpoint`` names no teacher."""


@configclass
class StudentCfg(RslRlDistillationRunnerCfg):
    """A task adds its ``teacher``, which reads the state. The student never does."""

    device: str = DEVICE
    num_steps_per_env: int = 16
    max_iterations: int = 200
    save_interval: int = 50
    init_at_random_ep_len: bool = False
    obs_groups: dict[str, list[str]] = {"student": ["proprioception", "image"], "teacher": ["policy"]}  # noqa: RUF012
    student: RslRlCNNModelCfg = RslRlCNNModelCfg(
        cnn_cfg=RslRlCNNModelCfg.CNNCfg(
            output_channels=[16, 32, 32], kernel_size=[4, 3, 3], stride=2, activation="relu"
        ),
        hidden_dims=[256, 256],
        activation="elu",
        obs_normalization=True,
        distribution_cfg=RslRlMLPModelCfg.GaussianDistributionCfg(init_std=0.1),
    )
    algorithm: ReplayDistillationCfg = ReplayDistillationCfg()
