"""PPO settings for the gear task."""

from __future__ import annotations

from isaaclab.utils import configclass

from assembly_lab.mdp.agent_cfg import AssemblyPPOCfg


@configclass
class GearPPOCfg(AssemblyPPOCfg):
    experiment_name: str = "seat_gear"
    max_iterations: int = 80
