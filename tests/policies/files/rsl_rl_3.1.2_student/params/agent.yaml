num_steps_per_env: 4
max_iterations: 2
save_interval: 50
algorithm:
  class_name: Distillation
  gradient_length: 2
  learning_rate: 0.02
policy:
  class_name: StudentTeacher
  student_hidden_dims:
  - 4
  teacher_hidden_dims:
  - 2
  activation: relu
  student_obs_normalization: true
obs_groups:
  policy:
  - policy
  teacher:
  - critic
