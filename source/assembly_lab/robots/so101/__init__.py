"""The SO-101 arm. Dimensions are those of its URDF and meshes; lengths are in metres."""

from __future__ import annotations

import math

import numpy as np
import torch
from isaaclab.actuators import ImplicitActuatorCfg
from isaaclab.assets import ArticulationCfg

from assembly_lab.parts.solids import Solid, box
from assembly_lab.parts.spawn_cfg import RobotSpawnCfg
from assembly_lab.robots.arm import ROBOT_PATH, CylindricalArm
from assembly_lab.robots.grippers import HingedJaw

URDF = "so_arm_description/urdf/so101.urdf"
ARM_JOINTS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll"]
JAW_JOINT = "gripper"
HAND, MOVING_JAW = "gripper_link", "moving_jaw_so101_v1_link"
HAND_PATH = f"Geometry/base_link/shoulder_link/upper_arm_link/lower_arm_link/wrist_link/{HAND}"
PAN_AXIS_X_M = 0.0388353
TCP_OFFSET_M = 0.098
"""From the hand's frame, along its -z, to the middle of the finger tips' faces."""
JAW_LEVER_M = 0.075

JOINT_STEP_RAD = (0.04, 0.1, 0.1, 0.1, 0.1, 0.1)
JOINT_LEAD_RAD = (0.08, 0.2, 0.2, 0.2, 0.2, 0.2)
"""For joint actions: the arm's joints, and then the jaw."""

_SHOULDER = (0.0303992, 0.1166)  # radius and height
_UPPER_ARM, _UPPER_ARM_RISE = math.hypot(0.028, 0.11257), math.atan2(0.11257, 0.028)
_FOREARM, _FOREARM_RISE = math.hypot(0.1349, 0.0052), math.atan2(0.0052, 0.1349)
_WRIST = 0.0611 + TCP_OFFSET_M
_ROLL_ZERO = 0.0486795 - math.pi / 2


def _finger(*steps: tuple[float, list[tuple[float, float, float]]]) -> list[Solid]:
    """One solid for each step of a gripping face: (the face's x, sections of (z, the back's x, half-width)), in mm."""
    return [
        np.array([(x, side * y, z) for z, back, y in sections for x in (face, back) for side in (-1, 1)]) / 1000
        for face, sections in steps
    ]


_FIXED_FINGER = _finger(
    (-13.2, [(-37, -35, 12), (-64.5, -27.5, 9)]),
    (-11.6, [(-64.5, -27.5, 9), (-84.3, -20.3, 7)]),
    (-9.9, [(-84.3, -20.3, 7), (-94.3, -16.7, 5.5)]),
    (-7.9, [(-94.3, -16.7, 5.5), (-101, -14, 4), (-104.4, -12.5, 1.5)]),
)
_MOVING_FINGER = _finger(
    (11.9, [(-38, 28.5, 11), (-85.3, 22.5, 7)]),
    (9.9, [(-85.3, 22.5, 7), (-95.2, 18, 5.5)]),
    (7.9, [(-95.2, 18, 5.5), (-101, 15.5, 4), (-105.4, 13, 1.5)]),
)
_JAW_ORIGIN, _JAW_AXES = np.array([0.0202, 0.0188, -0.0234]), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
COLLIDERS = {
    "lower_arm_link": [box((-0.145, -0.015, -0.012), (0.012, 0.022, 0.052))],
    "wrist_link": [box((-0.02, -0.066, -0.009), (0.016, 0.012, 0.053))],
    HAND: [box((-0.035, -0.024, -0.037), (0.03, 0.024, -0.005)), *_FIXED_FINGER],
    MOVING_JAW: [(solid - _JAW_ORIGIN) @ _JAW_AXES for solid in _MOVING_FINGER],
}

# Feetech STS3215 servos at 12 V: 30 kg cm at stall and 45 rpm unloaded. The jaw's torque is capped at a 5 N grip.
_ARTICULATION = ArticulationCfg(
    prim_path=ROBOT_PATH,
    spawn=RobotSpawnCfg(func="assembly_lab.robots.so101.spawner:spawn"),
    actuators={
        "servos": ImplicitActuatorCfg(
            joint_names_expr=[*ARM_JOINTS, JAW_JOINT],
            stiffness={**dict.fromkeys(ARM_JOINTS, 18.0), JAW_JOINT: 4.0},
            damping={**dict.fromkeys(ARM_JOINTS, 0.9), JAW_JOINT: 0.2},
            joint_effort_limit={**dict.fromkeys(ARM_JOINTS, 2.9), JAW_JOINT: 0.4},
            joint_velocity_limit=4.7,
            armature={**dict.fromkeys(ARM_JOINTS, 0.028), JAW_JOINT: 0.005},
        )
    },
)


def forward_kinematics(joints: torch.Tensor) -> torch.Tensor:
    """From arm joints (n, 5) to hand coordinates (n, 5)."""
    pan, lift, elbow, flex, roll = joints.unbind(dim=1)
    upper, fore, pitch = _UPPER_ARM_RISE - lift, _FOREARM_RISE - lift - elbow, lift + elbow + flex
    radius = _SHOULDER[0] + _UPPER_ARM * upper.cos() + _FOREARM * fore.cos() + _WRIST * pitch.cos()
    height = _SHOULDER[1] + _UPPER_ARM * upper.sin() + _FOREARM * fore.sin() - _WRIST * pitch.sin()
    return torch.stack([-pan, radius, height, pitch, roll - _ROLL_ZERO], dim=1)


def inverse_kinematics(hand: torch.Tensor) -> torch.Tensor:
    """From hand coordinates (n, 5) to arm joints (n, 5), elbow up. Out of reach, the arm is straight."""
    azimuth, radius, height, pitch, roll = hand.unbind(dim=1)
    out, up = radius - _SHOULDER[0] - _WRIST * pitch.cos(), height - _SHOULDER[1] + _WRIST * pitch.sin()
    bend = torch.acos(((out**2 + up**2 - _UPPER_ARM**2 - _FOREARM**2) / (2 * _UPPER_ARM * _FOREARM)).clamp(-1, 1))
    upper = torch.atan2(up, out) + torch.atan2(_FOREARM * bend.sin(), _UPPER_ARM + _FOREARM * bend.cos())
    lift, elbow = _UPPER_ARM_RISE - upper, bend + _FOREARM_RISE - _UPPER_ARM_RISE
    return torch.stack([-azimuth, lift, elbow, pitch - lift - elbow, roll + _ROLL_ZERO], dim=1)


SO101 = CylindricalArm(
    articulation=_ARTICULATION,
    joints=ARM_JOINTS,
    hand_path=HAND_PATH,
    tcp_offset_m=-TCP_OFFSET_M,
    gripper=HingedJaw(joint=JAW_JOINT, link=MOVING_JAW, fixed_face_x_m=-0.0079, lever_m=JAW_LEVER_M),
    lerobot_names=tuple(f"{joint}.pos" for joint in (*ARM_JOINTS, JAW_JOINT)),
    forward_kinematics=forward_kinematics,
    inverse_kinematics=inverse_kinematics,
)
