seed: 42
device: cpu
num_steps_per_env: 16
init_at_random_ep_len: false
max_iterations: 110
empirical_normalization: {}
obs_groups:
  student:
  - proprioception
  - touch
  - image
  teacher:
  - policy
clip_actions: null
check_for_nan: true
save_interval: 50
experiment_name: seat_gear_camera
run_name: ''
logger: tensorboard
neptune_project: isaaclab
wandb_project: isaaclab
resume: false
load_run: .*
load_checkpoint: model_.*.pt
class_name: DistillationRunner
student:
  class_name: CNNModel
  hidden_dims:
  - 256
  - 128
  - 128
  activation: elu
  obs_normalization: true
  distribution_cfg:
    class_name: GaussianDistribution
    init_std: 0.05
    std_type: scalar
    std_range: !!python/tuple
    - 1.0e-06
    - 1000000.0
  cnn_cfg:
    output_channels:
    - 16
    - 32
    - 32
    kernel_size:
    - 4
    - 3
    - 3
    stride: 2
    dilation: 1
    padding: none
    norm: none
    activation: relu
    max_pool: false
    global_pool: none
    flatten: true
teacher:
  class_name: MLPModel
  hidden_dims:
  - 128
  - 128
  activation: elu
  obs_normalization: true
  distribution_cfg:
    class_name: GaussianDistribution
    init_std: 0.4
    std_type: log
    std_range: !!python/tuple
    - 1.0e-06
    - 1000000.0
algorithm:
  class_name: assembly_lab.rl.distillation:ReplayDistillation
  num_learning_epochs: 6
  learning_rate: 0.0015
  gradient_length: 1
  max_grad_norm: 1.0
  optimizer: adam
  loss_type: smooth_l1
  replay_size: null
  batch_size: null
  imitate_expert: true
policy: {}
