"""Settings for the gear train task: imitate the expert, with starts from every stage."""

from __future__ import annotations

from isaaclab.utils import configclass

from assembly_lab.rl.agent_cfg import AssemblyPPOCfg, WarmStartPPOCfg


@configclass
class GearTrainPPOCfg(AssemblyPPOCfg):
    experiment_name: str = "assemble_gears"
    max_iterations: int = 90
    num_steps_per_env: int = 24
    save_interval: int = 40

    def __post_init__(self) -> None:
        self.obs_groups = {"actor": ["policy"], "critic": ["critic"]}
        self.actor.hidden_dims = [256, 256, 128]
        self.actor.distribution_cfg.init_std = 0.04
        self.algorithm = WarmStartPPOCfg(**self.algorithm.to_dict()).replace(
            class_name=WarmStartPPOCfg().class_name,
            imitation_iterations=90,
            imitation_updates=500,
            gamma=0.995,
            learning_rate=3e-5,
            desired_kl=0.012,
            num_learning_epochs=5,
        )
