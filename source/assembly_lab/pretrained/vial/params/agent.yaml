seed: 42
device: cpu
num_steps_per_env: 16
init_at_random_ep_len: false
max_iterations: 1
empirical_normalization: {}
obs_groups:
  actor:
  - policy
  critic:
  - policy
clip_actions: null
check_for_nan: true
save_interval: 25
experiment_name: place_vial
run_name: ''
logger: tensorboard
neptune_project: isaaclab
wandb_project: isaaclab
resume: false
load_run: .*
load_checkpoint: v5
class_name: OnPolicyRunner
actor:
  class_name: MLPModel
  hidden_dims:
  - 256
  - 256
  - 128
  activation: elu
  obs_normalization: true
  distribution_cfg:
    class_name: GaussianDistribution
    init_std: 0.15
    std_type: log
    std_range: !!python/tuple
    - 1.0e-06
    - 1000000.0
critic:
  class_name: MLPModel
  hidden_dims:
  - 128
  - 128
  activation: elu
  obs_normalization: true
  distribution_cfg: null
algorithm:
  class_name: assembly_lab.rl.warm_start:WarmStartPPO
  num_learning_epochs: 4
  num_mini_batches: 4
  learning_rate: 3.0e-05
  schedule: adaptive
  gamma: 0.99
  lam: 0.95
  entropy_coef: 0.0
  desired_kl: 0.008
  max_grad_norm: 1.0
  optimizer: adam
  value_loss_coef: 0.5
  use_clipped_value_loss: false
  clip_param: 0.2
  normalize_advantage_per_mini_batch: false
  share_cnn_encoders: false
  use_mixed_precision: false
  rnd_cfg: null
  symmetry_cfg: null
  imitation_iterations: 70
  imitation_updates: 300
torch_compile_mode: null
policy: {}
