# With joint actions, does the joint-limit penalty keep the SO-101 off its limits, and what does it cost in success?
task: AssemblyLab-Place-Vial-SO101
overrides: [presets=joint]
seeds: [1, 2, 3]
num_envs: 64
max_iterations: 80
protocol: nominal
episodes: 64

variants:
  penalty: []
  no_penalty: [env.rewards.joint_limit.weight=0]
