num_steps_per_env: 4
max_iterations: 2
save_interval: 50
algorithm:
  class_name: PPO
  num_learning_epochs: 2
  num_mini_batches: 1
  learning_rate: 0.02
  gamma: 0.97
policy:
  class_name: ActorCritic
  actor_hidden_dims:
  - 4
  - 3
  critic_hidden_dims:
  - 3
  activation: tanh
empirical_normalization: true
