class_type: assembly_lab.envs.env:AssemblyEnv
sim:
  device: cpu
  dt: 0.008333333333333333
  gravity: !!python/tuple
  - 0.0
  - 0.0
  - -9.81
  physics_prim_path: /physicsScene
  physics_material:
    func: isaaclab.sim.spawners.materials.physics_materials:spawn_rigid_body_material
    static_friction: 0.5
    dynamic_friction: 0.5
    restitution: 0.0
    density: null
    _usd_applied_schema: null
    _usd_field_exceptions: {}
    _usd_namespace: physics
  use_fabric: true
  render_interval: 8
  enable_scene_query_support: false
  use_newton_actuators: true
  physics:
    class_type: isaaclab_ov.physics.ovphysx_manager:OvPhysxManager
    launcher_type: null
    deterministic: false
    cooked_collider_cache_dir: null
    enable_enhanced_determinism: false
    enable_external_forces_every_iteration: true
    gpu_max_rigid_contact_count: 8388608
    gpu_max_rigid_patch_count: 163840
    gpu_found_lost_pairs_capacity: 2097152
    gpu_found_lost_aggregate_pairs_capacity: 33554432
    gpu_total_aggregate_pairs_capacity: 2097152
    gpu_collision_stack_size: 67108864
  create_stage_in_memory: false
  logging_level: WARNING
  save_logs_to_file: true
  log_dir: null
  visualizer_cfgs: []
  default_visualizer_cfg:
    class_type: isaaclab_visualizers.viser.viser_visualizer:ViserVisualizer
    cloning_contexts: !!python/tuple
    - isaaclab_newton.cloner:NewtonReplicateContext
    eye: !!python/tuple
    - 0.62
    - -0.22
    - 0.3
    lookat: !!python/tuple
    - 0.2
    - 0.08
    - 0.08
    focal_length: 12.0
    background_color: !!python/tuple
    - 0.3
    - 0.55
    - 0.82
    streaming_view: false
    streaming_sensor_prim_path: null
    streaming_cam_target_prim_path: null
    streaming_cam_eye: !!python/tuple
    - 4.0
    - -4.0
    - 3.0
    streaming_cam_renderer_cfg:
      class_type: isaaclab_newton.renderers.newton_warp_renderer:NewtonWarpRenderer
      renderer_type: newton_warp
      launcher_type: null
      cloning_contexts: !!python/tuple
      - isaaclab_newton.cloner:NewtonReplicateContext
      use_cuda_graph: true
      enable_textures: true
      enable_shadows: false
      enable_ambient_lighting: true
      enable_backface_culling: false
      max_distance: 1000.0
      depth_clipping_behavior: none
      create_default_light: true
      semantic_filter: '*:*'
      colorize_semantic_segmentation: true
      colorize_instance_segmentation: true
      semantic_segmentation_mapping: {}
      render_order: tiled
      tile_rendering_width: 8
      tile_rendering_height: 8
      kernel_block_dim: 64
    streaming_envs: 32
    streaming_gt_types: !!python/tuple
    - rgb
    streaming_depth_min: 0.1
    streaming_depth_max: 10.0
    max_visible_envs: null
    visible_env_indices: null
    randomly_sample_visible_envs: true
    enable_markers: true
    enable_live_plots: true
    live_plots_update_interval: 5
    visualizer_type: viser
    tiled_cam_view: null
    tiled_cam_num: null
    tiled_cam_env_indices: null
    tiled_cam_prim_path: null
    tiled_cam_eye: null
    tiled_cam_target_prim_path: null
    port: 8080
    bind_address: 127.0.0.1
    display_address: localhost
    open_browser: false
    verbose: true
    share: false
    record_to_viser: null
    show_particles: true
ui_window_class_type: isaaclab.envs.ui.manager_based_rl_env_window:ManagerBasedRLEnvWindow
seed: 42
decimation: 8
scene:
  class_type: isaaclab.scene.interactive_scene:InteractiveScene
  num_envs: 128
  env_spacing: 1.2
  lazy_sensor_update: true
  replicate_physics: true
  filter_collisions: true
  clone_in_fabric: false
  clone_cfg:
    clone_strategy: isaaclab.cloner.cloner_strategies:sequential
    clone_combinations: []
    clone_template: /World/envs/env_{}
    replicate_physics: true
  table:
    class_type: isaaclab.assets.rigid_object.rigid_object:RigidObject
    cloning_contexts: null
    prim_path: /World/envs/env_[^/]+/Table
    spawn:
      func: assembly_lab.parts.spawners:table
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Table
      parts:
        length_m: 0.117
        body_m: 0.0289
        cap_m: 0.0354
        cap_length_m: 0.016
        rack_width_m: 0.12
        rim_m: 0.073
        floor_m: 0.006
        pitch_m: 0.06
        opening_m: 0.048
        round_openings: false
      activate_contact_sensors: false
    init_state:
      pos: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      rot: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      - 1.0
      lin_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      ang_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
    collision_group: 0
    debug_vis: false
    disable_shape_checks: null
  robot:
    class_type: isaaclab.assets.articulation.articulation:Articulation
    cloning_contexts: null
    prim_path: /World/envs/env_[^/]+/Robot
    spawn:
      func: assembly_lab.robots.so101.spawner:spawn
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Robot
      parts:
        length_m: 0.117
        body_m: 0.0289
        cap_m: 0.0354
        cap_length_m: 0.016
        rack_width_m: 0.12
        rim_m: 0.073
        floor_m: 0.006
        pitch_m: 0.06
        opening_m: 0.048
        round_openings: false
      activate_contact_sensors: false
      position_iterations: 8
      velocity_iterations: 1
    init_state:
      pos: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      rot: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      - 1.0
      lin_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      ang_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      joint_pos:
        .*: 0.0
      joint_vel:
        .*: 0.0
    collision_group: 0
    debug_vis: false
    disable_shape_checks: null
    articulation_root_prim_path: null
    soft_joint_pos_limit_factor: 1.0
    joint_ordering: null
    body_ordering: null
    actuators:
      servos:
        class_type: isaaclab.actuators.actuator_pd:ImplicitActuator
        joint_names_expr:
        - shoulder_pan
        - shoulder_lift
        - elbow_flex
        - wrist_flex
        - wrist_roll
        - gripper
        actuator_effort_limit: null
        actuator_velocity_limit: null
        joint_effort_limit:
          shoulder_pan: 2.9
          shoulder_lift: 2.9
          elbow_flex: 2.9
          wrist_flex: 2.9
          wrist_roll: 2.9
          gripper: 0.4
        joint_velocity_limit: 4.7
        effort_limit_sim: null
        velocity_limit_sim: null
        stiffness:
          shoulder_pan: 18.0
          shoulder_lift: 18.0
          elbow_flex: 18.0
          wrist_flex: 18.0
          wrist_roll: 18.0
          gripper: 4.0
        damping:
          shoulder_pan: 0.9
          shoulder_lift: 0.9
          elbow_flex: 0.9
          wrist_flex: 0.9
          wrist_roll: 0.9
          gripper: 0.2
        armature:
          shoulder_pan: 0.028
          shoulder_lift: 0.028
          elbow_flex: 0.028
          wrist_flex: 0.028
          wrist_roll: 0.028
          gripper: 0.005
        friction: null
        dynamic_friction: null
        viscous_friction: null
        effort_limit: null
        velocity_limit: null
    actuator_value_resolution_debug_print: false
  rack:
    class_type: isaaclab.assets.rigid_object.rigid_object:RigidObject
    cloning_contexts: null
    prim_path: /World/envs/env_[^/]+/Rack
    spawn:
      func: assembly_lab.parts.spawners:rack
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Rack
      parts:
        length_m: 0.117
        body_m: 0.0289
        cap_m: 0.0354
        cap_length_m: 0.016
        rack_width_m: 0.12
        rim_m: 0.073
        floor_m: 0.006
        pitch_m: 0.06
        opening_m: 0.048
        round_openings: false
      activate_contact_sensors: false
    init_state:
      pos: !!python/tuple
      - 0.3
      - 0.215
      - 0.0
      rot: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      - 1.0
      lin_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      ang_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
    collision_group: 0
    debug_vis: false
    disable_shape_checks: null
  vial:
    class_type: isaaclab.assets.rigid_object.rigid_object:RigidObject
    cloning_contexts: null
    prim_path: /World/envs/env_[^/]+/Vial
    spawn:
      func: assembly_lab.parts.spawners:vial
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Vial
      parts:
        length_m: 0.117
        body_m: 0.0289
        cap_m: 0.0354
        cap_length_m: 0.016
        rack_width_m: 0.12
        rim_m: 0.073
        floor_m: 0.006
        pitch_m: 0.06
        opening_m: 0.048
        round_openings: false
      activate_contact_sensors: true
    init_state:
      pos: !!python/tuple
      - 0.3
      - -0.2
      - 0.1
      rot: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      - 1.0
      lin_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
      ang_vel: !!python/tuple
      - 0.0
      - 0.0
      - 0.0
    collision_group: 0
    debug_vis: false
    disable_shape_checks: null
  part_contact:
    class_type: isaaclab.sensors.contact_sensor.contact_sensor:ContactSensor
    cloning_contexts: !!python/tuple []
    prim_path: /World/envs/env_[^/]+/Vial
    update_period: 0.0
    debug_vis: false
    track_pose: false
    track_contact_points: false
    track_friction_forces: false
    max_contact_data_count_per_prim: null
    track_air_time: false
    force_threshold: null
    history_length: 8
    filter_prim_paths_expr:
    - /World/envs/env_[^/]+/Rack
    - /World/envs/env_[^/]+/Table
    sensor_shape_prim_expr: []
    filter_shape_prim_expr: []
    visualizer_cfg:
      prim_path: /Visuals/ContactSensor
      markers:
        contact:
          func: isaaclab.sim.spawners.shapes.shapes:spawn_sphere
          visible: true
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 1.0
            - 0.0
            - 0.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          physics_material_path: material
          physics_material: null
          radius: 0.02
        no_contact:
          func: isaaclab.sim.spawners.shapes.shapes:spawn_sphere
          visible: false
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 0.0
            - 1.0
            - 0.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          physics_material_path: material
          physics_material: null
          radius: 0.02
      class_type: isaaclab.markers.visualization_markers:VisualizationMarkers
    normal_force_visualizer_cfg:
      prim_path: /Visuals/ContactSensor
      markers:
        arrow:
          func: isaaclab.sim.spawners.from_files.from_files:spawn_from_usd
          visible: true
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          deformable_props: null
          volume_deformable_props: null
          surface_deformable_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          scale: !!python/tuple
          - 0.04
          - 0.04
          - 0.2
          articulation_props: null
          articulation_props_create_if_missing: false
          fix_root_link: null
          fixed_tendons_props: null
          spatial_tendons_props: null
          joint_drive_props: null
          joint_drive_props_create_if_missing: false
          ensure_drives_exist: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 0.0
            - 0.0
            - 1.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          visual_material_bindings: {}
          physics_material_path: material
          physics_material: null
          usd_path: https://omniverse-content-production.s3-us-west-2.amazonaws.com/Assets/Isaac/6.2/Isaac/Props/UIElements/arrow_x.usd
          variants: null
          make_uninstanceable: false
      class_type: isaaclab.markers.visualization_markers:VisualizationMarkers
    friction_force_visualizer_cfg:
      prim_path: /Visuals/ContactSensor
      markers:
        arrow:
          func: isaaclab.sim.spawners.from_files.from_files:spawn_from_usd
          visible: true
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          deformable_props: null
          volume_deformable_props: null
          surface_deformable_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          scale: !!python/tuple
          - 0.04
          - 0.04
          - 0.2
          articulation_props: null
          articulation_props_create_if_missing: false
          fix_root_link: null
          fixed_tendons_props: null
          spatial_tendons_props: null
          joint_drive_props: null
          joint_drive_props_create_if_missing: false
          ensure_drives_exist: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 1.0
            - 0.0
            - 0.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          visual_material_bindings: {}
          physics_material_path: material
          physics_material: null
          usd_path: https://omniverse-content-production.s3-us-west-2.amazonaws.com/Assets/Isaac/6.2/Isaac/Props/UIElements/arrow_x.usd
          variants: null
          make_uninstanceable: false
      class_type: isaaclab.markers.visualization_markers:VisualizationMarkers
    force_visualization_scale: 0.01
  grip_contact:
    class_type: isaaclab.sensors.contact_sensor.contact_sensor:ContactSensor
    cloning_contexts: !!python/tuple []
    prim_path: /World/envs/env_[^/]+/Vial
    update_period: 0.0
    debug_vis: false
    track_pose: false
    track_contact_points: false
    track_friction_forces: false
    max_contact_data_count_per_prim: null
    track_air_time: false
    force_threshold: null
    history_length: 8
    filter_prim_paths_expr:
    - /World/envs/env_[^/]+/Robot/Geometry/base_link/shoulder_link/upper_arm_link/lower_arm_link/wrist_link/gripper_link
    - /World/envs/env_[^/]+/Robot/Geometry/base_link/shoulder_link/upper_arm_link/lower_arm_link/wrist_link/gripper_link/moving_jaw_so101_v1_link
    sensor_shape_prim_expr: []
    filter_shape_prim_expr: []
    visualizer_cfg:
      prim_path: /Visuals/ContactSensor
      markers:
        contact:
          func: isaaclab.sim.spawners.shapes.shapes:spawn_sphere
          visible: true
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 1.0
            - 0.0
            - 0.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          physics_material_path: material
          physics_material: null
          radius: 0.02
        no_contact:
          func: isaaclab.sim.spawners.shapes.shapes:spawn_sphere
          visible: false
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 0.0
            - 1.0
            - 0.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          physics_material_path: material
          physics_material: null
          radius: 0.02
      class_type: isaaclab.markers.visualization_markers:VisualizationMarkers
    normal_force_visualizer_cfg:
      prim_path: /Visuals/ContactSensor
      markers:
        arrow:
          func: isaaclab.sim.spawners.from_files.from_files:spawn_from_usd
          visible: true
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          deformable_props: null
          volume_deformable_props: null
          surface_deformable_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          scale: !!python/tuple
          - 0.04
          - 0.04
          - 0.2
          articulation_props: null
          articulation_props_create_if_missing: false
          fix_root_link: null
          fixed_tendons_props: null
          spatial_tendons_props: null
          joint_drive_props: null
          joint_drive_props_create_if_missing: false
          ensure_drives_exist: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 0.0
            - 0.0
            - 1.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          visual_material_bindings: {}
          physics_material_path: material
          physics_material: null
          usd_path: https://omniverse-content-production.s3-us-west-2.amazonaws.com/Assets/Isaac/6.2/Isaac/Props/UIElements/arrow_x.usd
          variants: null
          make_uninstanceable: false
      class_type: isaaclab.markers.visualization_markers:VisualizationMarkers
    friction_force_visualizer_cfg:
      prim_path: /Visuals/ContactSensor
      markers:
        arrow:
          func: isaaclab.sim.spawners.from_files.from_files:spawn_from_usd
          visible: true
          semantic_tags: null
          copy_from_source: true
          spawn_path: null
          mass_props: null
          deformable_props: null
          volume_deformable_props: null
          surface_deformable_props: null
          mass_props_create_if_missing: false
          rigid_props: null
          collision_props: null
          activate_contact_sensors: false
          scale: !!python/tuple
          - 0.04
          - 0.04
          - 0.2
          articulation_props: null
          articulation_props_create_if_missing: false
          fix_root_link: null
          fixed_tendons_props: null
          spatial_tendons_props: null
          joint_drive_props: null
          joint_drive_props_create_if_missing: false
          ensure_drives_exist: false
          visual_material_path: material
          visual_material:
            func: isaaclab.sim.spawners.materials.visual_materials:spawn_preview_surface
            visible: true
            semantic_tags: null
            copy_from_source: true
            spawn_path: null
            diffuse_color: !!python/tuple
            - 1.0
            - 0.0
            - 0.0
            emissive_color: !!python/tuple
            - 0.0
            - 0.0
            - 0.0
            roughness: 0.5
            metallic: 0.0
            opacity: 1.0
          visual_material_bindings: {}
          physics_material_path: material
          physics_material: null
          usd_path: https://omniverse-content-production.s3-us-west-2.amazonaws.com/Assets/Isaac/6.2/Isaac/Props/UIElements/arrow_x.usd
          variants: null
          make_uninstanceable: false
      class_type: isaaclab.markers.visualization_markers:VisualizationMarkers
    force_visualization_scale: 0.01
recorders:
  dataset_file_handler_class_type: isaaclab.utils.datasets.hdf5_dataset_file_handler:HDF5DatasetFileHandler
  dataset_export_dir_path: null
  dataset_filename: dataset
  dataset_export_mode: 1
  export_in_record_pre_reset: true
  export_in_close: false
  dataset_compression: true
observations:
  policy:
    concatenate_terms: true
    concatenate_dim: -1
    enable_corruption: false
    history_length: null
    flatten_history_dim: true
    history_order: term
    hand:
      func: assembly_lab.tasks.vial.mdp.observations:hand
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    target_lead:
      func: assembly_lab.mdp.actions.targets:target_lead
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    to_grip:
      func: assembly_lab.tasks.vial.mdp.observations:to_grip
      params:
        scale_m: 0.01
      modifiers: null
      noise: null
      clip: null
      scale: 1000.0
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    to_opening:
      func: assembly_lab.tasks.vial.mdp.observations:to_opening
      params:
        scale_m: 0.01
      modifiers: null
      noise: null
      clip: null
      scale: 1000.0
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    vial_axis:
      func: assembly_lab.tasks.vial.mdp.observations:vial_axis
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    jaw_forces:
      func: assembly_lab.tasks.vial.mdp.observations:jaw_forces
      params: {}
      modifiers: null
      noise: null
      clip: !!python/tuple
      - 0.0
      - 2.0
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    contact_force:
      func: assembly_lab.tasks.vial.mdp.observations:contact_force
      params: {}
      modifiers: null
      noise: null
      clip: !!python/tuple
      - -3.0
      - 3.0
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
actions:
  arm:
    class_type: assembly_lab.mdp.actions.servo:ServoAction
    asset_name: robot
    debug_vis: false
    clip: null
    scale: !!python/tuple
    - 0.04
    - 0.01
    - 0.01
    - 0.1
    - 0.1
    - 0.1
    max_lead: !!python/tuple
    - 0.08
    - 0.02
    - 0.02
    - 0.2
    - 0.2
    - 0.2
    workspace_low: !!python/tuple
    - -0.8
    - 0.1
    - 0.008
    - -0.3
    - -1.0
    - -0.1
    workspace_high: !!python/tuple
    - 1.3
    - 0.38
    - 0.24
    - 1.7
    - 1.0
    - 0.8
events:
  start:
    func: assembly_lab.tasks.vial.mdp.starts:VialStart
    params:
      starts:
        vial_x_m: !!python/tuple
        - -0.03
        - 0.03
        vial_y_m: !!python/tuple
        - -0.04
        - 0.04
        heading_rad: !!python/tuple
        - -0.35
        - 0.35
        rack_x_m: !!python/tuple
        - -0.02
        - 0.02
        rack_y_m: !!python/tuple
        - -0.02
        - 0.02
        rack_yaw_rad: !!python/tuple
        - -0.2
        - 0.2
      randomisation:
        friction: !!python/tuple
        - 0.7
        - 1.3
        mass_kg: !!python/tuple
        - 0.015
        - 0.025
        pose_error_x_m: !!python/tuple
        - 0.0
        - 0.0
        pose_error_y_m: !!python/tuple
        - 0.0
        - 0.0
        pose_error_z_m: !!python/tuple
        - 0.0
        - 0.0
    mode: reset
    interval_range_s: null
    is_global_time: false
    resample_interval_on_reset: true
    min_step_count_between_reset: 0
rerender_on_reset: false
num_rerenders_on_reset: 0
wait_for_textures: true
xr: null
teleop_devices:
  devices: {}
isaac_teleop: null
export_io_descriptors: false
log_dir: null
video_recorders: []
viewer:
  eye: !!python/tuple
  - 7.5
  - 7.5
  - 7.5
  lookat: !!python/tuple
  - 0.0
  - 0.0
  - 0.0
  cam_prim_path: /OmniverseKit_Persp
  resolution: !!python/tuple
  - 1280
  - 720
  origin_type: world
  env_index: 0
  asset_name: null
  body_name: null
is_finite_horizon: false
compute_final_obs: false
episode_length_s: 20.0
rewards:
  reach:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: reach
    weight: 1.0
  grasp:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: grasp
    weight: 0.5
  lift:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: lift
    weight: 1.0
  reorient:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: reorient
    weight: 1.0
  insert:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: insert
    weight: 2.0
  release:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: release
    weight: 1.0
  success:
    func: assembly_lab.mdp.rewards:success
    params: {}
    weight: 10.0
  failure:
    func: assembly_lab.mdp.rewards:failure
    params: {}
    weight: -2.0
  effort:
    func: assembly_lab.mdp.rewards:effort
    params:
      force_n: 10.0
      torque_nm: 6.0
      asset_cfg:
        name: robot
        joint_names:
        - shoulder_pan
        - shoulder_lift
        - elbow_flex
        - wrist_flex
        - wrist_roll
        joint_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        fixed_tendon_names: null
        fixed_tendon_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        body_names: null
        body_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        object_collection_names: null
        object_collection_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        preserve_order: false
    weight: -1.0
  joint_limit:
    func: assembly_lab.mdp.rewards:joint_limit
    params:
      margin_rad: 0.1
      asset_cfg:
        name: robot
        joint_names:
        - shoulder_pan
        - shoulder_lift
        - elbow_flex
        - wrist_flex
        - wrist_roll
        joint_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        fixed_tendon_names: null
        fixed_tendon_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        body_names: null
        body_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        object_collection_names: null
        object_collection_ids: !!python/object/apply:builtins.slice
        - null
        - null
        - null
        preserve_order: false
    weight: -1.0
terminations:
  invalid_state:
    func: assembly_lab.mdp.terminations:invalid_state
    params:
      max_speed_m_s: 5.0
    time_out: false
  force_limit:
    func: assembly_lab.mdp.terminations:force_limit
    params:
      limit_n: 50.0
    time_out: false
  vial_lost:
    func: assembly_lab.tasks.vial.mdp.success:vial_lost
    params:
      reach_m: 0.5
    time_out: false
  success:
    func: assembly_lab.tasks.vial.mdp.success:vial_racked
    params:
      height_m: 0.001
      upright_cosine: 0.9
      speed_m_s: 0.06
      spin_rad_s: 0.8
      jaw_open_rad: 0.3
      touch_n: 0.001
      hold_s: 0.3333333333333333
    time_out: false
  time_out:
    func: assembly_lab.mdp.terminations:time_out
    params: {}
    time_out: true
curriculum:
  hack_warnings:
    func: assembly_lab.mdp.hack_warning:warn_of_hacking
    params:
      min_rise: 1.0
  anneal: null
  wider:
    func: assembly_lab.mdp.conditions:widen_ranges
    params:
      ranges:
        vial_x_m: !!python/tuple
        - -0.045
        - 0.045
        vial_y_m: !!python/tuple
        - -0.06
        - 0.06
        heading_rad: !!python/tuple
        - -0.525
        - 0.525
        friction: !!python/tuple
        - 0.5
        - 1.5
        mass_kg: !!python/tuple
        - 0.01
        - 0.04
      share: 0.6
  disturbed:
    func: assembly_lab.mdp.disturbances:disturb
    params:
      share: 0.8
      action_delay_steps: !!python/tuple
      - 0
      - 1
      observation_noise:
        to_grip: 0.0005
        to_opening: 0.0005
        vial_axis: 0.01
        jaw_forces: 0.1
        contact_force: 0.1
commands: null
state_type: assembly_lab.tasks.vial.state:VialState
part_names: !!python/tuple
- vial
parts:
  length_m: 0.117
  body_m: 0.0289
  cap_m: 0.0354
  cap_length_m: 0.016
  rack_width_m: 0.12
  rim_m: 0.073
  floor_m: 0.006
  pitch_m: 0.06
  opening_m: 0.048
  round_openings: false
gamma: 0.99
