# Which action space learns the gear task soonest, and what does learning add to a classical controller?
task: AssemblyLab-Seat-Gear-Franka
seeds: [1, 2, 3]
num_envs: 128
max_iterations: 64
protocol: nominal
episodes: 128

variants:
  joint: [presets=joint]
  task_space: []
  hybrid: [presets=hybrid]

baselines:
  zero: zero
  random: random
  controller_alone: {policy: zero, variant: hybrid}
