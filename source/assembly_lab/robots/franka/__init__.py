"""The Franka Panda with its hand pointing down. Dimensions and limits are those of its URDF."""

from __future__ import annotations

import math

import torch
from isaaclab.actuators import ImplicitActuatorCfg
from isaaclab.assets import ArticulationCfg

from assembly_lab.parts.solids import box
from assembly_lab.parts.spawn_cfg import RobotSpawnCfg
from assembly_lab.robots.arm import ROBOT_PATH, CartesianArm, Spring
from assembly_lab.robots.grippers import ParallelGripper

URDF = "panda_description/urdf/panda.urdf"
ARM_JOINTS = "panda_joint[1-7]"
GRIPPER = ParallelGripper(
    joints="panda_finger_joint[12]",
    max_opening_m=0.08,
    stiffness_n_m=20_000.0,
    fingers=("panda_leftfinger", "panda_rightfinger"),
    pad_reach_m=0.0095,
)
TCP_OFFSET_M = 0.1034

PADS = {
    "panda_leftfinger": [box((-0.00875, 0.0, 0.036), (0.00875, 0.0152, 0.0545))],
    "panda_rightfinger": [box((-0.00875, -0.0152, 0.036), (0.00875, 0.0, 0.0545))],
}
"""The only colliders: the controller's workspace keeps the rest of the arm away from everything."""
PAD_FRICTION = 1.0

JOINT_STEP_RAD = (0.006, 0.008, 0.006, 0.01, 0.01, 0.012, 0.04)
JOINT_LEAD_RAD = (0.008, 0.011, 0.008, 0.013, 0.013, 0.016, 0.05)
JOINT_SPRING = Spring((600.0, 600.0, 400.0, 600.0, 250.0, 250.0, 20.0), (30.0, 50.0, 0.0, 50.0, 10.0, 12.0, 2.0))
"""For joint actions: sized, with the steps and leads, to move and push the hand about as task-space actions do.

Joint 3 has its own damper. More on it or on joint 1, which is nearly in line with it, makes both chatter.
"""

_SHOULDER_HEIGHT = 0.333
_ELBOW_OFFSET = 0.0825
_UPPER_ARM, _FOREARM = 0.316, 0.384
_WRIST_OFFSET, _FLANGE = 0.088, 0.107

_ARTICULATION = ArticulationCfg(
    prim_path=ROBOT_PATH,
    spawn=RobotSpawnCfg(func="assembly_lab.robots.franka.spawner:spawn"),
    init_state=ArticulationCfg.InitialStateCfg(
        joint_pos={"panda_joint4": -2.2, "panda_joint6": 2.2, "panda_joint7": math.pi / 4, GRIPPER.joints: 0.04}
    ),
    actuators={
        # Torque control. The spring on joint 3 takes up the arm's one redundant degree of freedom.
        "arm": ImplicitActuatorCfg(
            joint_names_expr=[ARM_JOINTS],
            stiffness={"panda_joint3": 200.0, "panda_joint[124567]": 0.0},
            damping={"panda_joint3": 20.0, "panda_joint[124567]": 0.5},
            armature=0.1,
            joint_effort_limit={"panda_joint[1-4]": 87.0, "panda_joint[5-7]": 12.0},
        ),
        # 70 N is the hand's continuous grip. The armature stands for its geared spindle.
        "fingers": ImplicitActuatorCfg(
            joint_names_expr=[GRIPPER.joints],
            stiffness=GRIPPER.stiffness_n_m,
            damping=200.0,
            armature=0.1,
            joint_effort_limit=70.0,
        ),
    },
)


def inverse_kinematics(hand: torch.Tensor) -> torch.Tensor:
    """The joint angles, shape (n, 7), that put the downward hand at x, y, z and yaw, shape (n, 4).

    With joints 3 and 5 at zero the arm is planar, so this is the elbow-up solution of a two-link arm.
    """
    tcp, yaw = hand[:, :3], hand[:, 3]
    upper, fore = math.hypot(_UPPER_ARM, _ELBOW_OFFSET), math.hypot(_FOREARM, _ELBOW_OFFSET)
    out = tcp[:, :2].norm(dim=1) - _WRIST_OFFSET
    up = tcp[:, 2] + TCP_OFFSET_M + _FLANGE - _SHOULDER_HEIGHT
    bend = torch.acos(((out**2 + up**2 - upper**2 - fore**2) / (2 * upper * fore)).clamp(-1, 1))
    lean = torch.atan2(out, up) - torch.atan2(fore * bend.sin(), upper + fore * bend.cos())
    pan = torch.atan2(tcp[:, 1], tcp[:, 0])
    shoulder = lean - math.atan2(_ELBOW_OFFSET, _UPPER_ARM)
    elbow = shoulder - (lean + bend) - math.atan2(_ELBOW_OFFSET, _FOREARM)
    zero = torch.zeros_like(pan)
    return torch.stack([pan, shoulder, zero, elbow, zero, shoulder - elbow, pan - yaw + math.pi / 4], dim=1)


FRANKA = CartesianArm(
    articulation=_ARTICULATION,
    joints=ARM_JOINTS,
    hand_path="/".join(["Geometry", *(f"panda_link{link}" for link in range(9)), "panda_hand"]),
    tcp_offset_m=TCP_OFFSET_M,
    gripper=GRIPPER,
    hand_spring=Spring((2500.0, 2500.0, 2500.0, 100.0, 100.0, 20.0), (200.0, 200.0, 200.0, 4.0, 4.0, 2.0)),
    inverse_kinematics=inverse_kinematics,
)
