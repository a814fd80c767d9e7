"""A policy as an ONNX graph, such as the one that ``isaaclab play`` exports. It runs on the CPU, in ONNX Runtime."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import torch

from assembly_lab.config.fields import brief, section
from assembly_lab.config.runs import Run
from assembly_lab.errors import InputError
from assembly_lab.rl.checkpoint import acting_groups, clipped
from assembly_lab.rl.saved_policy import Actor, Noise, SavedPolicy, read_file

if TYPE_CHECKING:
    from gymnasium.spaces import Box
    from tensordict import TensorDict

_TYPES = {"tensor(float)": torch.float32, "tensor(double)": torch.float64, "tensor(uint8)": torch.uint8}
_IN, _OUT = "_in", "_out"


class OnnxFile(SavedPolicy):
    """An input that has an observation group's name is given that group, and one other input the policy's groups.

    An input ``NAME_in`` with an output ``NAME_out`` is memory, of shape (layers, batch, width) or (batch, width).
    """

    def __init__(self, run: Run, agent: Mapping[str, object]) -> None:
        super().__init__(run, agent)
        import onnx
        import onnxruntime

        content, self.sha256 = read_file(self.path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # More would spin against the simulator's.
        try:
            graph = onnx.load_model_from_string(content)
            external = (entry for tensor in graph.graph.initializer for entry in tensor.external_data)
            names = {entry.value for entry in external if entry.key == "location"}
            # This refuses weights that lie outside the file's folder.
            onnx.load_external_data_for_model(graph, str(self.path.parent))
            self.session = onnxruntime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
        except Exception as error:  # Protobuf, ONNX and its runtime each have errors of their own.
            raise InputError(
                f"{self.path} is truncated, lacks the file of weights that was exported with it, or is not an ONNX "
                f"model of standard operators: {brief(error, 300)}"
            ) from error
        self.other_files = {PurePath(name).name: read_file(self.path.parent / name)[1] for name in sorted(names)}
        self.inputs = {put.name: put for put in self.session.get_inputs()}
        outputs = [put.name for put in self.session.get_outputs()]
        self.memory = {name: name.removesuffix(_IN) + _OUT for name in self.inputs if name.endswith(_IN)}
        self.memory = {name: output for name, output in self.memory.items() if output in outputs}
        others = [name for name in outputs if name not in self.memory.values()]
        self.output = next((name for name in ("actions", "action", *others[: len(others) == 1]) if name in others), "")
        if not self.output:
            raise InputError(f"{self.path} has the outputs {outputs}. Name the one that holds the actions `actions`.")
        if odd := [name for name, put in self.inputs.items() if put.type not in _TYPES or len(put.shape) < 2]:
            raise InputError(f"The inputs {odd} of {self.path} must be tensors of floats or bytes, with a batch axis.")
        self.groups = acting_groups(agent, "student" if section(agent, "student") else "actor") if run.env else None

    def policy(self, observations: TensorDict, actions: Box, device: str) -> Actor:
        return self.tried(_Actor(self, self._sources(observations), len(observations), device), observations, actions)

    def _sources(self, observations: TensorDict) -> dict[str, list[str]]:
        """The groups that each input is made of."""
        groups = [name for name, value in observations.items() if isinstance(value, torch.Tensor)]
        sources = {name: [name] for name in self.inputs if name in groups}
        rest = [name for name in self.inputs if name not in sources and name not in self.memory]
        if len(rest) > 1:
            raise self.misfit(f"Its inputs {rest} are not observation groups of the task, which has {groups}.")
        for name in rest:
            sources[name] = [group for group in self.groups or ["policy"] if group not in sources]
            if not sources[name] or not set(sources[name]) <= set(groups):
                raise self.misfit(f"Give its input {name} the name of one of the task's observation groups, {groups}.")
        for name, parts in sources.items():
            given = (*observations[parts[0]].shape[1:-1], sum(observations[part].shape[-1] for part in parts))
            taken = tuple(self.inputs[name].shape[1:])
            if len(given) != len(taken) or any(
                isinstance(n, int) and n != m for n, m in zip(taken, given, strict=True)
            ):
                raise self.misfit(f"Its input {name} has the shape {taken}, and {' + '.join(parts)} has {given}.")
        return sources


class _Actor:
    def __init__(self, file: OnnxFile, sources: dict[str, list[str]], num_envs: int, device: str) -> None:
        self._file, self._sources, self._device = file, sources, device
        # Isaac Lab exports a graph for one env, which then runs once for each.
        sizes = {size for name in sources if isinstance(size := file.inputs[name].shape[0], int)}
        if sizes - {1, num_envs}:
            raise file.misfit(f"It takes a batch of exactly {max(sizes)}. Export it for 1, or for any number.")
        self._batch = min(sizes, default=num_envs)
        self._memory = {}
        for name in file.memory:
            *layers, _, width = file.inputs[name].shape
            if not all(isinstance(size, int) for size in (*layers, width)):
                raise file.misfit(f"Its memory {name} has no fixed size.")
            self._memory[name] = torch.zeros(*layers, num_envs, width, dtype=_TYPES[file.inputs[name].type]).numpy()

    def __call__(self, observations: TensorDict, noise: Noise | None = None) -> torch.Tensor:
        file, actions = self._file, []
        seen = {
            name: torch.cat([observations[part] for part in parts], dim=-1).to("cpu", _TYPES[file.inputs[name].type])
            for name, parts in self._sources.items()
        }
        arrays, outputs = {name: value.numpy() for name, value in seen.items()}, [file.output, *file.memory.values()]
        for first in range(0, len(observations), self._batch):
            envs = slice(first, first + self._batch)
            feed = {name: value[envs] for name, value in arrays.items()}
            feed |= {name: np.ascontiguousarray(value[..., envs, :]) for name, value in self._memory.items()}
            try:
                chosen, *states = file.session.run(outputs, feed)
            except Exception as error:  # The runtime's errors have no common base.
                raise file.misfit(error) from error
            actions.append(chosen)
            for value, state in zip(self._memory.values(), states, strict=True):
                value[..., envs, :] = state
        return clipped(torch.from_numpy(np.concatenate(actions)).to(self._device, torch.float32), file.agent)

    def reset(self, dones: torch.Tensor) -> None:
        for value in self._memory.values():
            value[..., dones.cpu().numpy(), :] = 0
