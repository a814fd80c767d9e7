# Which reward teaches the gear task, and does the hack that the audit predicts for closeness_bonus appear?
task: AssemblyLab-Seat-Gear-Franka
seeds: [1, 2, 3]
num_envs: 128
max_iterations: 64
protocol: nominal
episodes: 128

variants:
  sparse: [presets=sparse, env.curriculum.difficulty=null]
  sparse_curriculum: [presets=sparse]
  potential: []
  closeness_bonus: [presets=closeness_bonus]
  sparse_sac:
    task: AssemblyLab-Seat-Gear-Franka-Goal
    agent: sb3_cfg_entry_point
    overrides: [agent.hindsight=false]
  sparse_sac_hindsight:
    task: AssemblyLab-Seat-Gear-Franka-Goal
    agent: sb3_cfg_entry_point

baselines: [zero, random]
