"""Gymnasium registration of the tasks. Isaac Lab imports this through the ``isaaclab.tasks`` entry point."""

import gymnasium as gym

from assembly_lab.contract import OFFER_KEY


def _register(task: str, package: str, name: str) -> None:
    module = f"{__name__}.{package}"
    gym.register(
        id=task,
        entry_point="assembly_lab.mdp.env:AssemblyEnv",
        disable_env_checker=True,
        kwargs={
            "env_cfg_entry_point": f"{module}.env_cfg:{name}EnvCfg",
            "rsl_rl_cfg_entry_point": f"{module}.agents:{name}PPOCfg",
            "default_agent": "rsl_rl",
            OFFER_KEY: f"{module}.offer:OFFER",
        },
    )


_register("AssemblyLab-Seat-Gear-Franka", "gear", "Gear")
_register("AssemblyLab-Place-Vial-SO101", "vial", "Vial")
