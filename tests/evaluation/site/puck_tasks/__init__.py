"""Small tasks with known answers, installed as a user's package would be. See ``terms`` for the answers."""

import gymnasium as gym

gym.register(
    id="Puck",
    entry_point="puck_tasks.terms:PuckEnv",
    disable_env_checker=True,
    kwargs={
        "env_cfg_entry_point": "puck_tasks.env_cfg:PuckEnvCfg",
        "rsl_rl_cfg_entry_point": "puck_tasks.env_cfg:PuckPPOCfg",
        "default_agent": "rsl_rl",
        "assembly_lab_entry_point": "puck_tasks.terms:OFFER",
    },
)
gym.register(
    id="Puck-Foreign",
    entry_point="isaaclab.envs:ManagerBasedRLEnv",
    disable_env_checker=True,
    kwargs={"env_cfg_entry_point": "puck_tasks.env_cfg:ForeignEnvCfg"},
)
for name in ("Uneven", "Goal", "Tightening", "Unflagged", "Camouflaged", "Logging"):
    kwargs = {**gym.spec("Puck").kwargs, "env_cfg_entry_point": f"puck_tasks.variants:{name}Cfg"}
    gym.register(id=f"Puck-{name}", entry_point="puck_tasks.terms:PuckEnv", disable_env_checker=True, kwargs=kwargs)
gym.register(
    id="Puck-Direct",
    entry_point="puck_tasks.direct:DirectPuck",
    disable_env_checker=True,
    kwargs={"env_cfg_entry_point": "puck_tasks.direct:DirectPuckCfg"},
)
