# One condition at a time, out to well beyond training, to find where a policy breaks. Each value runs the same 24
# episodes. The limits are under half of `nominal`'s and over twice a usual success, as time-outs take most of the time.
defaults: [nominal, _self_]

episodes: 24

tasks:
  AssemblyLab-Seat-Gear-Franka:
    episode_limit_s: 4.8
    scale_with_parts: [mass_kg]
    sweep:
      offset_x_m: [0.04, 0.07, 0.1]
      friction: [0.1, 0.2, 1.2, 2.0]
      mass_kg: [0.05, 0.4, 0.6, 1.0]
      pose_error_x_m: [0.0005, 0.001, 0.002, 0.004]
      action_delay_steps: [1, 2, 4]
      env.parts.clearance_m: [0.0001, 0.0002]
  # It searches by touch, and takes longer as the errors grow, so it keeps the limit of `nominal`.
  AssemblyLab-Seat-Gear-Franka-Force:
    scale_with_parts: [mass_kg]
    sweep:
      pose_error_x_m: [0.005, 0.0075, 0.01, 0.015]
      pose_error_z_m: [-0.004, 0.004]
      action_delay_steps: [2, 3, 5]
      fixture_tilt_rad: [0.01745, 0.0349]
      stiffness_scale: [0.4, 2.0]
      joint_friction_nm: [0.6, 1.2]
      torque_noise_nm: [0.02, 0.05]
      friction: [0.1, 1.2]
      mass_kg: [0.05, 0.6]
      env.parts.clearance_m: [0.0001, 0.0002]
  AssemblyLab-Assemble-Gears-Franka:
    episode_limit_s: 30.0
    sweep:
      pose_error_x_m: [0.005, 0.0075]
      gear3_error_x_m: [0.003, 0.005]
      action_delay_steps: [2, 3]
      friction: [0.2, 1.2]
      env.parts.clearance_m: [0.0001, 0.0002]
  AssemblyLab-Place-Vial-SO101:
    episode_limit_s: 8.0
    scale_with_parts: [mass_kg]
    sweep:
      vial_y_m: [0.06, 0.08, 0.11]
      friction: [0.2, 0.4, 2.0]
      mass_kg: [0.04, 0.08, 0.16]
      pose_error_x_m: [0.004, 0.008, 0.016]
      action_delay_steps: [1, 2, 4]
      env.parts.opening_m: [0.032, 0.038]
