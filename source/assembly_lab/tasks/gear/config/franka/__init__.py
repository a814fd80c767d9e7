"""The gear task on the Franka Panda."""

from assembly_lab.tasks.registration import register

register(
    "AssemblyLab-Seat-Gear-Franka",
    env_cfg=f"{__name__}.env_cfg:FrankaGearEnvCfg",
    agent_cfg="assembly_lab.tasks.gear.agents:GearPPOCfg",
    offer=f"{__name__}.env_cfg:OFFER",
)
register(
    "AssemblyLab-Seat-Gear-Franka-Camera",
    env_cfg=f"{__name__}.env_cfg:FrankaGearCameraEnvCfg",
    agent_cfg="assembly_lab.tasks.gear.agents:GearStudentCfg",
    offer=f"{__name__}.env_cfg:CAMERA_OFFER",
)
register(
    "AssemblyLab-Seat-Gear-Franka-Goal",
    env_cfg=f"{__name__}.env_cfg:FrankaGearGoalEnvCfg",
    agent_cfg="assembly_lab.tasks.gear.agents:GearGoalPPOCfg",
    offer=f"{__name__}.env_cfg:GOAL_OFFER",
    sb3_cfg_entry_point="assembly_lab.tasks.gear:sac.yaml",
)
