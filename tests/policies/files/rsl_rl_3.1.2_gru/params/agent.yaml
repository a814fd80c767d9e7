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
  class_name: ActorCriticRecurrent
  actor_hidden_dims:
  - 4
  - 3
  critic_hidden_dims:
  - 3
  activation: elu
  rnn_hidden_dim: 2
  actor_obs_normalization: true
  critic_obs_normalization: true
  rnn_type: gru
obs_groups:
  policy:
  - critic
  - policy
  critic:
  - critic
