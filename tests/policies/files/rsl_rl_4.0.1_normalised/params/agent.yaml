num_steps_per_env: 4
max_iterations: 2
save_interval: 50
algorithm:
  class_name: PPO
  num_learning_epochs: 2
  num_mini_batches: 1
  learning_rate: 0.02
  gamma: 0.97
actor:
  class_name: MLPModel
  hidden_dims: &id001
  - 4
  activation: selu
  obs_normalization: true
  stochastic: true
  init_noise_std: 0.5
  noise_std_type: log
  state_dependent_std: false
critic:
  class_name: MLPModel
  hidden_dims: *id001
  activation: selu
  obs_normalization: true
  stochastic: false
obs_groups:
  actor:
  - policy
  critic:
  - critic
