"""Run an exported Force policy in closed loop, with nothing but MuJoCo, ONNX Runtime and NumPy.

    python run_in_mujoco.py EXPORT_FOLDER scene.xml [--episodes 100] [--seed 0]

This stands in for a second robot. Its controller, sensors, starts and success criterion are built from contract.json.
"""

from __future__ import annotations

import argparse
import json
from collections import deque
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import onnxruntime

SUBSTEPS = 4
"""Of the physics, in each tick of the controller."""
ELBOW_UP = (0.0, 0.38, 0.0, -2.27, 0.0, 2.65, 0.0)
"""Where the search for a start's joint angles begins."""


def yawed(angle: float) -> np.ndarray:
    """MuJoCo's (w, x, y, z) quaternion of a turn about z."""
    return np.array([np.cos(angle / 2), 0.0, 0.0, np.sin(angle / 2)])


class Cell:
    """The scene as a robot cell: an arm with the contract's controller, a wrist sensor, and a fixture."""

    def __init__(self, scene: Path, contract: dict[str, Any]) -> None:
        self.robot, self.parts, self.controllers = contract["robot"], contract["parts"], contract["controllers"]
        spec = mujoco.MjSpec.from_file(str(scene))

        def named(things: Any, ending: str) -> Any:
            return next(thing for thing in things if thing.name.endswith(ending))

        for actuator in list(spec.actuators):
            spec.delete(actuator)
        for name in ("_Table", "_Base"):  # Newton writes a kinematic body as a free one.
            spec.delete(named(spec.joints, f"{name}_free_joint"))
            named(spec.bodies, name).mocap = True
        axle, hand = named(spec.joints, "_axle"), named(spec.bodies, self.robot["hand_link"])
        axle.frictionloss = axle.actfrcrange[1]
        hand.add_site(name="tcp", pos=self.robot["tcp_in_hand_m"])
        for kind in (mujoco.mjtSensor.mjSENS_FORCE, mujoco.mjtSensor.mjSENS_TORQUE):
            spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="tcp")
        spec.option.timestep = 1 / contract["controller_rate_hz"] / SUBSTEPS
        self.model = model = spec.compile()
        self.data = data = mujoco.MjData(model)

        joints = [named(spec.joints, name).id for name in self.robot["joint_order"]]
        self.angles, self.dofs = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        model.jnt_stiffness[joints] = self.robot["joint_stiffness"]
        model.dof_damping[self.dofs] = self.robot["joint_damping"]
        self.hand, self.tcp, self.axle = data.body(hand.name), data.site("tcp"), data.joint(axle.name)
        self.gear, self.gear_joint = data.body(named(spec.bodies, "_Gear").name), data.joint(spec.joints[-1].name)
        self.fixture = model.body_mocapid[[named(spec.bodies, name).id for name in ("_Base", "_bearing")]]
        self.nominal_seat = data.mocap_pos[self.fixture[0]].copy()
        self.nominal_inertia = model.body_inertia[self.gear.id] / model.body_mass[self.gear.id]
        self.ticks = round(contract["controller_rate_hz"] / contract["control_rate_hz"])

    def reset(self, start: dict[str, float]) -> None:
        """Put the fixture down, and the arm above it with the gear in its fingers."""
        model, data, self.start = self.model, self.data, start
        model.body_mass[self.gear.id] = start["mass_kg"]
        model.body_inertia[self.gear.id] = start["mass_kg"] * self.nominal_inertia
        model.geom_friction[model.geom_bodyid == self.gear.id, 0] = start["friction"]
        model.dof_frictionloss[self.dofs[:7]] = start["joint_friction_nm"]
        mujoco.mj_resetData(model, data)
        self.seat = self.nominal_seat + np.array([start["fixture_x_m"], start["fixture_y_m"], 0.0])
        data.mocap_pos[self.fixture], data.mocap_quat[self.fixture] = self.seat, yawed(start["fixture_yaw_rad"])
        self.axle.qpos = start["installed_phase_rad"]
        yaw, height = start["yaw_rad"], self.parts["shaft_height_m"] + start["height_m"]
        gear = self.seat + np.array([start["offset_x_m"], start["offset_y_m"], height])
        self.gear_joint.qpos = [*gear, *yawed(yaw)]
        along, up = start["grasp_x_m"], self.parts["grip_height_m"] + start["grasp_z_m"]
        self.target = np.array([*(gear + np.array([along * np.cos(yaw), along * np.sin(yaw), up])), yaw])

        data.qpos[self.angles] = [*ELBOW_UP, *[self.parts["hub_width_m"] / 2] * 2]
        for _ in range(20):
            mujoco.mj_forward(model, data)
            data.qpos[self.angles[:7]] += np.linalg.pinv(self.jacobian() * [1, 1, 0, 1, 1, 1, 1]) @ self.error()
        model.qpos_spring[self.angles] = data.qpos[self.angles]
        model.qpos_spring[self.angles[7:]] -= self.controllers["gripper"]["force_n"] / self.robot["joint_stiffness"][7]
        mujoco.mj_forward(model, data)

    def jacobian(self) -> np.ndarray:
        rows = np.zeros((6, self.model.nv))
        mujoco.mj_jacSite(self.model, self.data, rows[:3], rows[3:], self.tcp.id)
        return rows[:, self.dofs[:7]]

    def error(self) -> np.ndarray:
        """From the tool centre point to the target, at which the hand points down."""
        turn, half = np.zeros(3), self.target[3] / 2
        mujoco.mju_subQuat(turn, np.array([0.0, np.cos(half), np.sin(half), 0.0]), self.hand.xquat)
        return np.concatenate([self.target[:3] - self.tcp.xpos, self.hand.xmat.reshape(3, 3) @ turn])

    def read(self) -> dict[str, np.ndarray]:
        """The encoders and the tared wrist sensor, with no noise."""
        axes, velocity = self.hand.xmat.reshape(3, 3), np.zeros(6)
        mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_XBODY, self.hand.id, velocity, 0)
        weight = self.model.body_subtreemass[self.hand.id] * self.model.opt.gravity
        tare = np.concatenate([weight, np.cross(self.hand.subtree_com - self.tcp.xpos, weight)])
        return {
            "tcp_pose": np.concatenate([self.tcp.xpos, np.roll(self.hand.xquat, -1)]),
            "hand_velocity": np.roll(velocity, 3),
            "wrist_wrench": -(self.data.sensordata[-6:].reshape(2, 3) @ axes.T).ravel() - tare,
        }

    def step(self, target: np.ndarray) -> None:
        """One control step of the impedance controller."""
        arm, dofs, self.target = self.controllers["arm"], self.dofs[:7], target
        stiffness = self.start["stiffness_scale"] * np.array([*arm["stiffness_n_m"], *arm["stiffness_nm_rad"]])
        damping = self.start["damping_scale"] * np.array([*arm["damping_n_s_m"], *arm["damping_nm_s_rad"]])
        most = np.array(self.robot["joint_effort_limits"][:7])
        for _ in range(self.ticks):
            jacobian = self.jacobian()
            wrench = stiffness * self.error() - damping * (jacobian @ self.data.qvel[dofs])
            wrench[2] += arm["payload_n"]
            self.data.qfrc_applied[dofs] = (jacobian.T @ wrench + self.data.qfrc_bias[dofs]).clip(-most, most)
            mujoco.mj_step(self.model, self.data, SUBSTEPS)
            mujoco.mj_forward(self.model, self.data)

    def load_n(self) -> float:
        """The force of the fixture on the gear."""
        total, force = np.zeros(3), np.zeros(6)
        for index, contact in enumerate(self.data.contact):
            bodies = self.model.geom_bodyid[contact.geom]
            if self.gear.id in bodies and self.hand.id not in self.model.body_parentid[bodies]:
                mujoco.mj_contactForce(self.model, self.data, index, force)
                total += force[0] * contact.frame[:3] * (1 if bodies[1] == self.gear.id else -1)
        return float(np.linalg.norm(total))


def run_episode(
    cell: Cell, session: onnxruntime.InferenceSession, contract: dict[str, Any], random: np.random.Generator
) -> float | None:
    """The seconds to success, or ``None``. The start and the errors are drawn from the ranges of training."""
    ranges = contract["trained_on"]["starts"] | contract["trained_on"]["randomisation"]
    start = {name: random.uniform(*ends) for name, ends in ranges.items()}
    cell.reset(start)
    estimate = cell.seat - [start[f"pose_error_{axis}_m"] for axis in "xyz"]
    bias = random.uniform(-1, 1, 6) * np.repeat([start["force_bias_n"], start["torque_bias_nm"]], 3)
    on_their_way = deque([cell.target] * round(start["action_delay_steps"]))
    rate, goal, endings = contract["control_rate_hz"], contract["endings"]["success"], contract["endings"]
    state, held = contract["initial_state"], 0

    for step in range(1, round(contract["episode_limit_s"] * rate) + 1):
        inputs = cell.read() | {"seat_estimate": estimate, "state": state}
        inputs["wrist_wrench"] += bias + random.normal(
            0, np.repeat([start["force_noise_n"], start["torque_noise_nm"]], 3)
        )
        inputs["tcp_pose"][:3] += random.normal(0, start["position_noise_m"], 3)
        inputs["hand_velocity"][:3] += random.normal(0, start["velocity_noise_m_s"], 3)
        feed = {name: np.asarray(value, np.float32) for name, value in inputs.items()}
        target, state = session.run(["tcp_target", "next_state"], feed)
        on_their_way.append(target)
        before, turn = cell.gear_joint.qpos.copy(), np.zeros(3)
        cell.step(on_their_way.popleft())

        if cell.load_n() > endings["force_limit"]["limit_n"]:
            return None
        # The teeth are solid, so a gear that is on its seat is in mesh.
        offset = cell.gear.xpos - cell.seat
        mujoco.mju_subQuat(turn, cell.gear.xquat, before[3:])
        seated = (
            np.hypot(*offset[:2]) < cell.parts["clearance_m"]
            and abs(offset[2]) < goal["height_m"]
            and cell.gear.xmat[8] > np.cos(goal["tilt_rad"])
            and np.linalg.norm(cell.gear.xpos - before[:3]) * rate < goal["speed_m_s"]
            and np.linalg.norm(turn) * rate < goal["spin_rad_s"]
        )
        held = held + 1 if seated else 0
        if held >= round(goal["hold_s"] * rate):
            return step / rate
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    contract = json.loads((args.folder / "contract.json").read_text())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(args.folder / "policy.onnx"), options)
    cell, random = Cell(args.scene, contract), np.random.default_rng(args.seed)
    times = [seconds for _ in range(args.episodes) if (seconds := run_episode(cell, session, contract, random))]
    speed = f", in a median of {np.median(times):.1f} s" if times else ""
    print(f"Seated {len(times)} of {args.episodes} gears{speed}.")


if __name__ == "__main__":
    main()
