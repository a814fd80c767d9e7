"""Time one step of each exported policy, on one core.

uv run python scripts/time_export.py FOLDER ...
"""

from __future__ import annotations

import json
import statistics
import sys
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

for folder in map(Path, sys.argv[1:]):
    contract, episode = json.loads((folder / "contract.json").read_text()), np.load(folder / "episode.npz")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "policy.onnx", options)
    inputs = {port["name"]: episode[port["name"]][5] for port in contract["inputs"] if port["name"] != "state"}
    inputs["state"] = np.array(contract["initial_state"], dtype=np.float32)
    seconds = statistics.median(timeit.repeat(partial(session.run, None, inputs), number=1, repeat=1000))
    print(f"{contract['task']}: {1000 * seconds:.2f} ms")
