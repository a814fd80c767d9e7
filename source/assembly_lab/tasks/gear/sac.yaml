# Stable-Baselines3's SAC. Keys that are not explained here are its own.
algorithm: SAC
hindsight: true
# Relabelled copies of each transition, with a goal that was achieved later in its episode.
n_sampled_goal: 4
# The steps of each env in one iteration, which is the unit of --max_iterations and of the log.
n_steps: 16
# Gradient steps for each env-step.
updates_per_step: 0.125

seed: 42
n_timesteps: 524288
policy: MultiInputPolicy
policy_kwargs:
  net_arch: [256, 256]
gamma: 0.98
learning_rate: 0.001
batch_size: 256
buffer_size: 524288
tau: 0.02
ent_coef: auto_0.05
device: auto
