"""From a trace to an ONNX graph that is a pure function of the readings and one vector of state.

The state is found, not declared: it is each tensor that a term writes to and that a later command depends on.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.fx import GraphModule, Interpreter, Node
from torch.fx.experimental.proxy_tensor import make_fx

from assembly_lab.compat.tensor_writes import writes
from assembly_lab.export.tracing import Reading, Trace
from assembly_lab.quantities import Quantity

STATE, NEXT_STATE = "state", "next_state"
OPSET = 18

type Replacements = dict[int, torch.Tensor]
"""By the ``id`` of a tensor that a traced graph refers to: the tensor to use in its place."""


@dataclass(frozen=True)
class Graph:
    """An exported policy. Its inputs and outputs have no dimension for the env."""

    onnx: bytes
    readings: list[Reading]
    commands: list[Quantity]
    initial_state: np.ndarray


def build_graph(trace: Trace) -> Graph:
    """Convert a trace, leaving out the readings and the state that no command depends on."""
    with torch.no_grad():
        policy = _Policy(trace).eval()
    initial = torch.zeros(1 + sum(tensor.numel() for tensor in policy.kept))
    program = torch.onnx.export(
        policy,
        (*(reading.tensor[0].clone() for reading in policy.readings), initial),
        input_names=[*(reading.quantity.name for reading in policy.readings), STATE],
        output_names=[*(command.name for command in trace.commands), NEXT_STATE],
        opset_version=OPSET,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output):
        part.ClearField("metadata_props")  # Stack traces, with this machine's paths.
    return Graph(model.SerializeToString(), policy.readings, trace.commands, initial.numpy())


class _Policy(torch.nn.Module):
    """Takes the readings and the state, and gives the commands and the next state.

    The state's first number is 0 until an episode has begun, and a step that finds it so runs the reset first.
    """

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        written = _written(trace)
        self.step = _pure_step(trace, written)
        needed = _prune(self.step, len(trace.commands), len(written))
        self.readings = [reading for reading, used in zip(trace.readings, needed[1:], strict=False) if used]
        self.kept = [tensor for tensor, used in zip(written, needed[-len(written) :], strict=True) if used]

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        *readings, state = inputs
        begun, *pieces = state.split([1, *(tensor.numel() for tensor in self.kept)])
        kept = [piece.view(like.shape).to(like.dtype) for piece, like in zip(pieces, self.kept, strict=True)]
        results = self.step(begun == 0, *(reading[None] for reading in readings), *kept)
        commands, kept = results[: -len(kept)], results[-len(kept) :]
        next_state = torch.cat([torch.ones(1), *(tensor.flatten().float() for tensor in kept)])
        return (*(command[0] for command in commands), next_state)


class _Replay(Interpreter):
    """Runs a traced graph on other tensors."""

    def __init__(self, graph: GraphModule, replacements: Replacements) -> None:
        super().__init__(graph)
        self._replacements = replacements

    def get_attr(self, target: object, args: object, kwargs: object) -> torch.Tensor:
        tensor = self.fetch_attr(str(target))
        return self._replacements.get(id(tensor), tensor)


def _written(trace: Trace) -> list[torch.Tensor]:
    """The tensors that the graphs change in place."""
    graphs = (trace.reset, trace.step)
    held = [operator.attrgetter(str(node.target))(g) for g in graphs for node in g.graph.find_nodes(op="get_attr")]
    tensors = {id(tensor): tensor for tensor in held}
    copies = {key: tensor.clone() for key, tensor in tensors.items()}
    for graph in graphs:
        _Replay(graph, copies).run()
    return [tensors[key] for key, copy in copies.items() if writes(copy)]


def _pure_step(trace: Trace, written: Sequence[torch.Tensor]) -> GraphModule:
    """From (whether an episode starts, *readings, *written) to (*commands, *written), changing nothing in place."""

    def step(starting: torch.Tensor, *inputs: torch.Tensor) -> list[torch.Tensor]:
        readings = {
            id(reading.tensor): torch.where(starting, 0.0, value) if reading.quantity.zero_at_start else value
            for reading, value in zip(trace.readings, inputs, strict=False)
        }
        before = dict(zip(map(id, written), inputs[len(readings) :], strict=True))
        fresh = {key: tensor.clone() for key, tensor in before.items()}
        _Replay(trace.reset, readings | fresh).run()
        state = {key: torch.where(starting, fresh[key], tensor) for key, tensor in before.items()}
        return [*_Replay(trace.step, readings | state).run(), *state.values()]

    examples = [torch.tensor([True]), *(reading.tensor for reading in trace.readings), *written]
    return make_fx(torch.func.functionalize(step))(*(example.clone().contiguous() for example in examples))


def _prune(step: GraphModule, commands: int, written: int) -> list[bool]:
    """Remove from a pure step whatever no command of this step or a later one needs. Returns which inputs are left."""
    inputs, output = step.graph.find_nodes(op="placeholder"), step.graph.output_node()
    results: list[Node] = list(output.args[0])  # type: ignore[arg-type]
    successor = dict(zip(inputs[-written:], results[commands:], strict=True))
    needed, waiting = set[Node](), results[:commands]
    while waiting:
        if (node := waiting.pop()) not in needed:
            needed.add(node)
            waiting += [*node.all_input_nodes, *filter(None, [successor.get(node)])]

    output.args = ([*results[:commands], *(after for before, after in successor.items() if before in needed)],)
    for node in reversed(step.graph.nodes):
        if node not in needed and node is not output:
            step.graph.erase_node(node)
    step.graph.set_codegen(torch.fx.graph.CodeGen())
    step.recompile()
    return [node in needed for node in inputs]
