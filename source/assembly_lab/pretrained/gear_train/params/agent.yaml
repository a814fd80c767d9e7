seed: 42
device: cpu
num_steps_per_env: 24
init_at_random_ep_len: false
max_iterations: 90
empirical_normalization: {}
obs_groups:
  actor:
  - policy
  critic:
  - critic
clip_actions: null
check_for_nan: true
save_interval: 40
experiment_name: assemble_gears
run_name: ''
logger: tensorboard
neptune_project: isaaclab
wandb_project: isaaclab
resume: false
load_run: .*
load_checkpoint: model_.*.pt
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
    init_std: 0.04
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
  num_learning_epochs: 5
  num_mini_batches: 4
  learning_rate: 3.0e-05
  schedule: adaptive
  gamma: 0.995
  lam: 0.9
  entropy_coef: 0.0
  desired_kl: 0.012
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
  imitation_iterations: 90
  imitation_updates: 500
torch_compile_mode: null
policy: {}
