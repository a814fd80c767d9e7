"""Telling Gymnasium, Isaac Lab and the tools about a task."""

from pathlib import Path

import gymnasium as gym

from assembly_lab.contract import OFFER_KEY

PRETRAINED = Path(__file__).parents[1] / "pretrained"
"""Holds a run folder for each shipped policy."""


def register(task: str, env_cfg: str, agent_cfg: str, offer: str, **other_agents: str) -> None:
    """Register the id ``task``. The others are ``module:name``, and are imported only when the task is used."""
    gym.register(
        id=task,
        entry_point="assembly_lab.envs.env:AssemblyEnv",
        disable_env_checker=True,
        kwargs={
            "env_cfg_entry_point": env_cfg,
            "rsl_rl_cfg_entry_point": agent_cfg,
            "default_agent": "rsl_rl",
            OFFER_KEY: offer,
            **other_agents,
        },
    )
