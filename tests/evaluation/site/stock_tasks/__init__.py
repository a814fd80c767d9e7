"""Isaac Lab's own tasks, with local assets in place of those that it downloads. Their terms and agents are stock."""

import gymnasium as gym
import isaaclab_tasks  # noqa: F401

STOCK = {
    "Reach": "Isaac-Reach-Franka",
    "Lift": "IsaacContrib-Lift-Cube-Franka",
    "Cartpole": "Isaac-Cartpole-Direct",
    "Pendulum": "Isaac-Pendulum-MARL-Direct",
}

for local, stock in STOCK.items():
    spec = gym.spec(stock)
    kwargs = {**spec.kwargs, "env_cfg_entry_point": f"stock_tasks.{local.lower()}:{local}Cfg"}
    gym.register(f"Stock-{local}", spec.entry_point, disable_env_checker=True, kwargs=kwargs)
