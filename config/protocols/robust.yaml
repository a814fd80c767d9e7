# Harder than training: wider starts, friction and mass, noisy observations, and late actions.
defaults: [nominal, _self_]

action_delay_steps: [0, 1]

tasks:
  AssemblyLab-Seat-Gear-Franka:
    scale_with_parts: [mass_kg]
    starts: &gear_starts
      fixture_x_m: [-0.075, 0.075]
      fixture_y_m: [-0.075, 0.075]
      fixture_yaw_rad: [-0.393, 0.393]
      offset_x_m: [-0.03, 0.03]
      offset_y_m: [-0.03, 0.03]
      height_m: [0.015, 0.06]
      grasp_x_m: [-0.004, 0.004]
      grasp_z_m: [-0.003, 0.003]
    randomisation:
      friction: [0.3, 1.0]
      mass_kg: [0.12, 0.35]
      pose_error_x_m: [-0.0005, 0.0005]
      pose_error_y_m: [-0.0005, 0.0005]
      pose_error_z_m: [-0.0005, 0.0005]
    # Standard deviations, in each term's own unit (before its scale).
    observation_noise:
      gear_offset: 0.0002
      gear_offset_near: 0.0002
      gear_tilt: 0.002
      mesh_phase: 0.05
      gear_velocity: 0.002
      contact_force: 0.5
  AssemblyLab-Seat-Gear-Franka-Force:
    action_delay_steps: [0, 2]
    scale_with_parts: [mass_kg]
    starts: *gear_starts
    randomisation:
      friction: [0.3, 1.0]
      mass_kg: [0.12, 0.35]
      pose_error_x_m: [-0.005, 0.005]
      pose_error_y_m: [-0.005, 0.005]
      fixture_tilt_rad: [0.0, 0.01745]
  AssemblyLab-Assemble-Gears-Franka:
    action_delay_steps: [0, 2]
    starts:
      fixture_x_m: [-0.06, 0.06]
      fixture_y_m: [-0.03, 0.03]
      fixture_yaw_rad: [-0.393, 0.393]
    randomisation:
      friction: [0.3, 1.0]
      mass_scale: [0.7, 1.3]
      pose_error_x_m: [-0.004, 0.004]
      pose_error_y_m: [-0.004, 0.004]
      gear1_error_x_m: [-0.002, 0.002]
      gear1_error_y_m: [-0.002, 0.002]
      gear2_error_x_m: [-0.002, 0.002]
      gear2_error_y_m: [-0.002, 0.002]
      gear3_error_x_m: [-0.002, 0.002]
      gear3_error_y_m: [-0.002, 0.002]
  AssemblyLab-Place-Vial-SO101:
    scale_with_parts: [mass_kg]
    starts:
      vial_x_m: [-0.045, 0.045]
      vial_y_m: [-0.06, 0.06]
      heading_rad: [-0.525, 0.525]
      rack_x_m: [-0.03, 0.03]
      rack_y_m: [-0.03, 0.03]
      rack_yaw_rad: [-0.3, 0.3]
    randomisation:
      friction: [0.5, 1.5]
      mass_kg: [0.01, 0.04]
      pose_error_x_m: [-0.002, 0.002]
      pose_error_y_m: [-0.002, 0.002]
      pose_error_z_m: [-0.002, 0.002]
    observation_noise:
      to_grip: 0.0005
      to_opening: 0.0005
      vial_axis: 0.01
      jaw_forces: 0.1
      contact_force: 0.1
