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
    - 0.78
    - -0.25
    - 0.17
    lookat: !!python/tuple
    - 0.5
    - 0.0
    - 0.06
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
  num_envs: 64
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
        source: null
        source_files_sha256: null
        source_sha256: null
        clearance_m: 0.0005
        module_m: 0.002
        teeth: 20
        installed_teeth: 30
        face_width_m: 0.01
        bore_m: 0.01
        backlash_m: 0.0003
        chamfer_m: 0.0005
        shaft_height_m: 0.02
        hub_height_m: 0.032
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
      func: assembly_lab.robots.franka.spawner:spawn
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Robot
      parts:
        source: null
        source_files_sha256: null
        source_sha256: null
        clearance_m: 0.0005
        module_m: 0.002
        teeth: 20
        installed_teeth: 30
        face_width_m: 0.01
        bore_m: 0.01
        backlash_m: 0.0003
        chamfer_m: 0.0005
        shaft_height_m: 0.02
        hub_height_m: 0.032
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
        panda_joint4: -2.2
        panda_joint6: 2.2
        panda_joint7: 0.7853981633974483
        panda_finger_joint[12]: 0.04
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
      arm:
        class_type: isaaclab.actuators.actuator_pd:ImplicitActuator
        joint_names_expr:
        - panda_joint[1-7]
        actuator_effort_limit: null
        actuator_velocity_limit: null
        joint_effort_limit:
          panda_joint[1-4]: 87.0
          panda_joint[5-7]: 12.0
        joint_velocity_limit: null
        effort_limit_sim: null
        velocity_limit_sim: null
        stiffness:
          panda_joint3: 200.0
          panda_joint[124567]: 0.0
        damping:
          panda_joint3: 20.0
          panda_joint[124567]: 0.5
        armature: 0.1
        friction: null
        dynamic_friction: null
        viscous_friction: null
        effort_limit: null
        velocity_limit: null
      fingers:
        class_type: isaaclab.actuators.actuator_pd:ImplicitActuator
        joint_names_expr:
        - panda_finger_joint[12]
        actuator_effort_limit: null
        actuator_velocity_limit: null
        joint_effort_limit: 70.0
        joint_velocity_limit: null
        effort_limit_sim: null
        velocity_limit_sim: null
        stiffness: 20000.0
        damping: 200.0
        armature: 0.1
        friction: null
        dynamic_friction: null
        viscous_friction: null
        effort_limit: null
        velocity_limit: null
    actuator_value_resolution_debug_print: false
  base:
    class_type: isaaclab.assets.rigid_object.rigid_object:RigidObject
    cloning_contexts: null
    prim_path: /World/envs/env_[^/]+/Base
    spawn:
      func: assembly_lab.parts.spawners:gear_base
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Base
      parts:
        source: null
        source_files_sha256: null
        source_sha256: null
        clearance_m: 0.0005
        module_m: 0.002
        teeth: 20
        installed_teeth: 30
        face_width_m: 0.01
        bore_m: 0.01
        backlash_m: 0.0003
        chamfer_m: 0.0005
        shaft_height_m: 0.02
        hub_height_m: 0.032
      activate_contact_sensors: false
    init_state:
      pos: !!python/tuple
      - 0.5
      - 0.0
      - 0.012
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
  installed:
    class_type: isaaclab.assets.articulation.articulation:Articulation
    cloning_contexts: null
    prim_path: /World/envs/env_[^/]+/Installed
    spawn:
      func: assembly_lab.parts.spawners:installed_gear
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Installed
      parts:
        source: null
        source_files_sha256: null
        source_sha256: null
        clearance_m: 0.0005
        module_m: 0.002
        teeth: 20
        installed_teeth: 30
        face_width_m: 0.01
        bore_m: 0.01
        backlash_m: 0.0003
        chamfer_m: 0.0005
        shaft_height_m: 0.02
        hub_height_m: 0.032
      activate_contact_sensors: false
    init_state:
      pos: !!python/tuple
      - 0.5
      - 0.0
      - 0.012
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
      brake:
        class_type: isaaclab.actuators.actuator_pd:ImplicitActuator
        joint_names_expr:
        - axle
        actuator_effort_limit: null
        actuator_velocity_limit: null
        joint_effort_limit: 0.15
        joint_velocity_limit: null
        effort_limit_sim: null
        velocity_limit_sim: null
        stiffness: 0.0
        damping: 20.0
        armature: 0.0002
        friction: null
        dynamic_friction: null
        viscous_friction: null
        effort_limit: null
        velocity_limit: null
    actuator_value_resolution_debug_print: false
  gear:
    class_type: isaaclab.assets.rigid_object.rigid_object:RigidObject
    cloning_contexts: null
    prim_path: /World/envs/env_[^/]+/Gear
    spawn:
      func: assembly_lab.parts.spawners:held_gear
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Gear
      parts:
        source: null
        source_files_sha256: null
        source_sha256: null
        clearance_m: 0.0005
        module_m: 0.002
        teeth: 20
        installed_teeth: 30
        face_width_m: 0.01
        bore_m: 0.01
        backlash_m: 0.0003
        chamfer_m: 0.0005
        shaft_height_m: 0.02
        hub_height_m: 0.032
      activate_contact_sensors: true
    init_state:
      pos: !!python/tuple
      - 0.5
      - 0.0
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
    prim_path: /World/envs/env_[^/]+/Gear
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
    - /World/envs/env_[^/]+/Base
    - /World/envs/env_[^/]+/Installed/gear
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
  wrist:
    class_type: isaaclab.sensors.joint_wrench.joint_wrench_sensor:JointWrenchSensor
    cloning_contexts: !!python/tuple []
    prim_path: /World/envs/env_[^/]+/Robot
    update_period: 0.0
    debug_vis: false
    convention: incoming_joint_frame
  wrist_camera:
    class_type: isaaclab.sensors.camera.camera:Camera
    cloning_contexts: !!python/tuple []
    prim_path: /World/envs/env_[^/]+/Robot/Geometry/panda_link0/panda_link1/panda_link2/panda_link3/panda_link4/panda_link5/panda_link6/panda_link7/panda_link8/panda_hand/camera
    update_period: 0.0
    debug_vis: false
    offset:
      pos: !!python/tuple
      - -0.085
      - 0.0
      - 0.105
      rot: !!python/tuple
      - 0.966011
      - 0.0
      - 0.2585
      - 0.0
      convention: world
    spawn:
      func: isaaclab.sim.spawners.sensors.sensors:spawn_camera
      visible: true
      semantic_tags: null
      copy_from_source: true
      spawn_path: /World/envs/env_0/Robot/Geometry/panda_link0/panda_link1/panda_link2/panda_link3/panda_link4/panda_link5/panda_link6/panda_link7/panda_link8/panda_hand/camera
      projection_type: pinhole
      distortion: null
      clipping_range: !!python/tuple
      - 0.005
      - 1.0
      focal_length: 10.0
      focus_distance: 400.0
      f_stop: 0.0
      horizontal_aperture: 11.5
      vertical_aperture: null
      horizontal_aperture_offset: 0.0
      vertical_aperture_offset: 0.0
      lock_camera: true
    depth_clipping_behavior: none
    data_types:
    - rgb
    width: 64
    height: 48
    update_latest_camera_pose: true
    semantic_filter: '*:*'
    colorize_semantic_segmentation: true
    colorize_instance_id_segmentation: true
    colorize_instance_segmentation: true
    semantic_segmentation_mapping: {}
    background_color: null
    renderer_cfg:
      class_type: isaaclab_newton.renderers.newton_warp_renderer:NewtonWarpRenderer
      renderer_type: newton_warp
      launcher_type: null
      cloning_contexts: !!python/tuple
      - isaaclab_newton.cloner:NewtonReplicateContext
      use_cuda_graph: true
      enable_textures: false
      enable_shadows: false
      enable_ambient_lighting: true
      enable_backface_culling: true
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
    isp_cfg: null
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
    gear_offset:
      func: assembly_lab.tasks.gear.mdp.observations:gear_offset
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: 1000.0
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    gear_offset_near:
      func: assembly_lab.tasks.gear.mdp.observations:gear_offset_near
      params:
        scale_m: 0.002
      modifiers: null
      noise: null
      clip: null
      scale: 1000.0
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    gear_tilt:
      func: assembly_lab.tasks.gear.mdp.observations:gear_tilt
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
    mesh_phase:
      func: assembly_lab.tasks.gear.mdp.observations:mesh_phase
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
    gear_velocity:
      func: assembly_lab.tasks.gear.mdp.observations:gear_velocity
      params: {}
      modifiers: null
      noise: null
      clip: !!python/tuple
      - -1.0
      - 1.0
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    contact_force:
      func: assembly_lab.tasks.gear.mdp.observations:contact_force
      params: {}
      modifiers: null
      noise: null
      clip: !!python/tuple
      - -20.0
      - 20.0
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
  touch:
    concatenate_terms: true
    concatenate_dim: -1
    enable_corruption: false
    history_length: null
    flatten_history_dim: true
    history_order: term
    hand_height_near:
      func: assembly_lab.tasks.gear.camera:hand_height_near
      params:
        scale_m: 0.004
      modifiers: null
      noise: null
      clip: null
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
    wrist_wrench:
      func: assembly_lab.tasks.gear.camera:wrist_wrench
      params:
        noise_n: 0.5
        noise_nm: 0.005
      modifiers: null
      noise: null
      clip: !!python/tuple
      - -30.0
      - 30.0
      scale: !!python/tuple
      - 1.0
      - 1.0
      - 1.0
      - 100.0
      - 100.0
      - 100.0
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 6
      flatten_history_dim: true
    recent_lead:
      func: assembly_lab.mdp.actions.targets:target_lead
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 6
      flatten_history_dim: true
    last_motion:
      func: assembly_lab.mdp.senses:last_motion
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: null
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 6
      flatten_history_dim: true
  proprioception:
    concatenate_terms: true
    concatenate_dim: -1
    enable_corruption: false
    history_length: null
    flatten_history_dim: true
    history_order: term
    joints:
      func: assembly_lab.mdp.camera:joint_angles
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
    hand_pose:
      func: assembly_lab.mdp.camera:hand_pose
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: 10.0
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
  image:
    concatenate_terms: true
    concatenate_dim: -1
    enable_corruption: false
    history_length: null
    flatten_history_dim: true
    history_order: term
    rgb:
      func: assembly_lab.mdp.camera:wrist_image
      params: {}
      modifiers: null
      noise: null
      clip: null
      scale: 1.0
      delay_min_lag: 0
      delay_max_lag: 0
      delay_hold_prob: 1.0
      history_length: 0
      flatten_history_dim: true
actions:
  arm:
    class_type: assembly_lab.mdp.actions.impedance:ImpedanceAction
    asset_name: robot
    debug_vis: false
    clip: null
    scale: !!python/tuple
    - 0.003
    - 0.003
    - 0.003
    - 0.04
    max_lead: !!python/tuple
    - 0.004
    - 0.004
    - 0.004
    - 0.05
    workspace_low: !!python/tuple
    - 0.35
    - -0.15
    - 0.02
    - -1.5
    workspace_high: !!python/tuple
    - 0.65
    - 0.15
    - 0.15
    - 1.5
    joint_names: panda_joint[1-7]
    body_name: panda_hand
    tcp_offset_m: 0.1034
    stiffness: !!python/tuple
    - 2500.0
    - 2500.0
    - 2500.0
    - 100.0
    - 100.0
    - 20.0
    damping: !!python/tuple
    - 200.0
    - 200.0
    - 200.0
    - 4.0
    - 4.0
    - 2.0
    payload_kg: null
events:
  start:
    func: assembly_lab.tasks.gear.mdp.starts:GearStart
    params:
      starts:
        fixture_x_m: !!python/tuple
        - -0.05
        - 0.05
        fixture_y_m: !!python/tuple
        - -0.05
        - 0.05
        fixture_yaw_rad: !!python/tuple
        - -0.262
        - 0.262
        offset_x_m: !!python/tuple
        - -0.02
        - 0.02
        offset_y_m: !!python/tuple
        - -0.02
        - 0.02
        height_m: !!python/tuple
        - 0.025
        - 0.045
        yaw_rad: !!python/tuple
        - -0.7853981633974483
        - 0.7853981633974483
        installed_phase_rad: !!python/tuple
        - -3.141592653589793
        - 3.141592653589793
        grasp_x_m: !!python/tuple
        - -0.003
        - 0.003
        grasp_z_m: !!python/tuple
        - -0.002
        - 0.002
      randomisation:
        friction: !!python/tuple
        - 0.4
        - 0.8
        mass_kg: !!python/tuple
        - 0.18
        - 0.26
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
  appearance:
    func: assembly_lab.mdp.camera:Appearance
    params:
      hand: panda_hand
      things:
      - Table
      - Robot
      - Base
      - Installed
      - Gear
      colour: 0.2
      shift_m: 0.002
      turn_rad: 0.02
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
episode_length_s: 10.0
rewards:
  approach:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: approach
    weight: 3.0
  align:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: align
    weight: 1.5
  mesh:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: mesh
    weight: 1.0
  seat:
    func: assembly_lab.mdp.rewards:potential_shaping
    params:
      stage: seat
    weight: 2.0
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
      force_n: 20.0
      torque_nm: 40.0
      asset_cfg:
        name: robot
        joint_names: panda_joint[1-7]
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
    weight: -2.0
  joint_limit:
    func: assembly_lab.mdp.rewards:joint_limit
    params:
      margin_rad: 0.1
      asset_cfg:
        name: robot
        joint_names: panda_joint[1-7]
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
  excess_force: null
terminations:
  invalid_state:
    func: assembly_lab.mdp.terminations:invalid_state
    params:
      max_speed_m_s: 5.0
    time_out: false
  force_limit:
    func: assembly_lab.mdp.terminations:force_limit
    params:
      limit_n: 80.0
    time_out: false
  gear_dropped:
    func: assembly_lab.tasks.gear.mdp.success:gear_dropped
    params:
      slip_m: 0.012
    time_out: false
  success:
    func: assembly_lab.tasks.gear.mdp.success:gear_seated
    params:
      height_m: 0.0005
      tilt_rad: 0.026
      speed_m_s: 0.01
      spin_rad_s: 0.2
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
  difficulty: null
  anneal: null
  wider: null
  disturbed: null
commands: null
state_type: assembly_lab.tasks.gear.state:GearState
part_names: !!python/tuple
- gear
parts:
  source: null
  source_files_sha256: null
  source_sha256: null
  clearance_m: 0.0005
  module_m: 0.002
  teeth: 20
  installed_teeth: 30
  face_width_m: 0.01
  bore_m: 0.01
  backlash_m: 0.0003
  chamfer_m: 0.0005
  shaft_height_m: 0.02
  hub_height_m: 0.032
gamma: 0.98
grip_force_n: 30.0
