"""The gear train task on the Franka Panda."""

from assembly_lab.tasks.registration import register

register(
    "AssemblyLab-Assemble-Gears-Franka",
    env_cfg=f"{__name__}.env_cfg:FrankaGearTrainEnvCfg",
    agent_cfg="assembly_lab.tasks.gear_train.agents:GearTrainPPOCfg",
    offer=f"{__name__}.env_cfg:OFFER",
)
