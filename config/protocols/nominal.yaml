# The standard test, for reporting a result. A task with no section here keeps its own starts and episode limit.
# The masses are those of the stock parts: `scale_with_parts` scales them with the mass of other parts.
episodes: 1024
seed: 0
action_mode: deterministic

tasks:
  AssemblyLab-Seat-Gear-Franka:
    episode_limit_s: 10.0
    scale_with_parts: [mass_kg]
    starts: &gear_starts
      fixture_x_m: [-0.05, 0.05]
      fixture_y_m: [-0.05, 0.05]
      fixture_yaw_rad: [-0.262, 0.262]
      offset_x_m: [-0.02, 0.02]
      offset_y_m: [-0.02, 0.02]
      height_m: [0.025, 0.045]
      yaw_rad: [-0.7854, 0.7854]
      installed_phase_rad: [-3.1416, 3.1416]
      grasp_x_m: [-0.003, 0.003]
      grasp_z_m: [-0.002, 0.002]
    randomisation:
      friction: [0.4, 0.8]
      mass_kg: [0.18, 0.26]
      pose_error_x_m: 0.0
      pose_error_y_m: 0.0
      pose_error_z_m: 0.0
  AssemblyLab-Seat-Gear-Franka-Force:
    episode_limit_s: 10.0
    action_delay_steps: [0, 1]
    scale_with_parts: [mass_kg]
    starts: *gear_starts
    randomisation:
      friction: [0.4, 0.8]
      mass_kg: [0.18, 0.26]
      pose_error_x_m: [-0.0025, 0.0025]
      pose_error_y_m: [-0.0025, 0.0025]
      pose_error_z_m: [-0.001, 0.001]
      stiffness_scale: [0.7, 1.3]
      damping_scale: [0.7, 1.3]
      joint_friction_nm: [0.0, 0.3]
      fixture_tilt_rad: 0.0
      force_noise_n: 0.5
      torque_noise_nm: 0.005
      position_noise_m: 0.00005
      velocity_noise_m_s: 0.002
      force_bias_n: 0.5
      torque_bias_nm: 0.005
  AssemblyLab-Assemble-Gears-Franka:
    episode_limit_s: 40.0
    action_delay_steps: [0, 1]
    starts:
      fixture_x_m: [-0.04, 0.04]
      fixture_y_m: [-0.02, 0.02]
      fixture_yaw_rad: [-0.262, 0.262]
      tray_order: [0.0, 6.0]
      gear1_x_m: [-0.01, 0.01]
      gear1_y_m: [-0.02, 0.02]
      gear1_yaw_rad: [-3.1416, 3.1416]
      gear2_x_m: [-0.01, 0.01]
      gear2_y_m: [-0.02, 0.02]
      gear2_yaw_rad: [-3.1416, 3.1416]
      gear3_x_m: [-0.01, 0.01]
      gear3_y_m: [-0.02, 0.02]
      gear3_yaw_rad: [-3.1416, 3.1416]
      hand_x_m: [-0.05, 0.05]
      hand_y_m: [-0.05, 0.05]
      height_m: [0.025, 0.045]
      yaw_rad: [-0.3, 0.3]
      moves_done: 0.0
    randomisation:
      friction: [0.4, 0.8]
      mass_scale: [0.9, 1.1]
      pose_error_x_m: [-0.0025, 0.0025]
      pose_error_y_m: [-0.0025, 0.0025]
      pose_error_z_m: [-0.001, 0.001]
      gear1_error_x_m: [-0.0015, 0.0015]
      gear1_error_y_m: [-0.0015, 0.0015]
      gear2_error_x_m: [-0.0015, 0.0015]
      gear2_error_y_m: [-0.0015, 0.0015]
      gear3_error_x_m: [-0.0015, 0.0015]
      gear3_error_y_m: [-0.0015, 0.0015]
      tray_error_z_m: [-0.001, 0.001]
      stiffness_scale: [0.7, 1.3]
      damping_scale: [0.7, 1.3]
      joint_friction_nm: [0.0, 0.3]
      force_noise_n: 0.5
      torque_noise_nm: 0.005
      position_noise_m: 0.00005
      velocity_noise_m_s: 0.002
      force_bias_n: 0.5
      torque_bias_nm: 0.005
  AssemblyLab-Place-Vial-SO101:
    episode_limit_s: 20.0
    scale_with_parts: [mass_kg]
    starts:
      vial_x_m: [-0.03, 0.03]
      vial_y_m: [-0.04, 0.04]
      heading_rad: [-0.35, 0.35]
      rack_x_m: [-0.02, 0.02]
      rack_y_m: [-0.02, 0.02]
      rack_yaw_rad: [-0.2, 0.2]
    randomisation:
      friction: [0.7, 1.3]
      mass_kg: [0.015, 0.025]
      pose_error_x_m: 0.0
      pose_error_y_m: 0.0
      pose_error_z_m: 0.0
