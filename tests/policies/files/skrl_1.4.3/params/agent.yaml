seed: 0
models:
  separate: false
  policy:
    class: GaussianMixin
    network: &id001
    - name: net
      input: STATES
      layers:
      - 4
      - 3
      activations: elu
    output: ACTIONS
  value:
    class: DeterministicMixin
    network: *id001
    output: ONE
memory:
  class: RandomMemory
  memory_size: -1
agent:
  class: PPO
  rollouts: 4
  mini_batches: 1
  learning_epochs: 2
  learning_rate: 0.02
  state_preprocessor: RunningStandardScaler
  state_preprocessor_kwargs: null
trainer:
  class: SequentialTrainer
  timesteps: 8
  close_environment_at_exit: false
  headless: true
