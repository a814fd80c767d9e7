"""Runs the policy in this folder. It needs only NumPy and ONNX Runtime.

`python example.py` plays the recorded episode through the loop, and checks the commands against the checkpoint's.
For a robot, give `run` an object with the same two methods as `Recording`. Nothing here has run on hardware.
"""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

FOLDER = Path(__file__).parent
CONTRACT = json.loads((FOLDER / "contract.json").read_text())
READINGS = [port for port in CONTRACT["inputs"] if port["name"] != "state"]
OUTPUTS = [port["name"] for port in CONTRACT["outputs"]]


def run(robot: Any, steps: int, period_s: float = 1 / CONTRACT["control_rate_hz"]) -> None:
    """One episode. Begin with the robot at rest, and with its controller's target where it is."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(FOLDER / "policy.onnx"), options)
    state = np.array(CONTRACT["initial_state"], dtype=np.float32)
    for _ in range(steps):
        due = time.monotonic() + period_s
        sensed = robot.read()
        inputs = {port["name"]: np.asarray(sensed[port["name"]], dtype=port["dtype"]) for port in READINGS}
        if broken := [name for name, value in inputs.items() if not np.isfinite(value).all()]:
            raise ValueError(f"These readings are not finite: {broken}")
        results = session.run(OUTPUTS, {**inputs, "state": state})
        commands = {name: results[index] for index, name in enumerate(OUTPUTS)}
        state = commands.pop("next_state")
        robot.send(commands)
        time.sleep(max(0.0, due - time.monotonic()))


class Recording:
    """Stands in for a robot."""

    def __init__(self) -> None:
        self.episode = dict(np.load(FOLDER / "episode.npz"))
        self.steps = len(self.episode[OUTPUTS[0]])
        self.differences: list[float] = []

    def read(self) -> dict[str, np.ndarray]:
        """Each input of the contract, but for the state."""
        return {port["name"]: self.episode[port["name"]][len(self.differences)] for port in READINGS}

    def send(self, commands: dict[str, np.ndarray]) -> None:
        """Each output of the contract, but for the state."""
        gaps = [np.abs(value - self.episode[name][len(self.differences)]) for name, value in commands.items()]
        self.differences.append(np.concatenate(gaps).max())


if __name__ == "__main__":
    recording = Recording()
    run(recording, recording.steps, period_s=0.0)
    largest = np.max(recording.differences)
    print(f"Over {recording.steps} steps, the commands differ from the checkpoint's by at most {largest:.1e}.")
    raise SystemExit(0 if largest <= CONTRACT["check"]["tolerance"] else 1)
