"""Recording what the env's own managers and the actor compute, from the readings to the controller's commands.

Two things are recorded as graphs of torch's operators: a reset, and a control step without its physics. The graphs
have no arguments. They refer to the very tensors that the terms hold, and write to them as the terms do.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from tensordict import TensorDict
from torch.fx import GraphModule
from torch.fx.experimental.proxy_tensor import disable_proxy_modes_tracing, make_fx

from assembly_lab.mdp.actions.targets import TargetAction
from assembly_lab.quantities import Quantity, Source, read_by, without_simulated_errors
from assembly_lab.rl.saved_policy import Actor, SavedPolicy

if TYPE_CHECKING:
    from isaaclab.managers import ActionTerm

    from assembly_lab.envs.env import AssemblyEnv


@dataclass(frozen=True)
class Reading:
    """Something that the terms took from the simulator."""

    quantity: Quantity
    source: Source
    tensor: torch.Tensor
    """What stands for it in the graphs."""


@dataclass(frozen=True)
class Trace:
    """A policy with its terms, for one env."""

    reset: GraphModule
    step: GraphModule
    """Returns a tensor for each of :attr:`commands`."""
    readings: list[Reading]
    commands: list[Quantity]


def action_terms(env: AssemblyEnv) -> dict[str, ActionTerm]:
    return {name: env.action_manager.get_term(name) for name in env.action_manager.active_terms}


def commands(env: AssemblyEnv) -> dict[Quantity, torch.Tensor]:
    """What the action terms now ask of the robot."""
    return {quantity: value for term in action_terms(env).values() for quantity, value in term.commands().items()}


def trace(env: AssemblyEnv, checkpoint: SavedPolicy) -> Trace:
    """Trace a checkpoint in an env of one. Reset the env before it is used again."""
    observations = TensorDict(env.reset()[0], batch_size=[1])
    groups = checkpoint.groups or list(map(str, observations.keys()))
    actor = checkpoint.policy(observations, env.single_action_space, env.device)
    actor(observations)  # A recurrent network makes its memory on its first call.
    memory, readings = _memory(actor), dict[str, Reading]()

    def read(quantity: Quantity, source: Source) -> torch.Tensor:
        if quantity.name not in readings:
            with disable_proxy_modes_tracing(), read_by(None):
                readings[quantity.name] = Reading(quantity, source, source().clone().contiguous())
                env.forget_state()
        return readings[quantity.name].tensor.clone()

    def reset() -> None:
        env.placed(slice(None))
        env.observation_manager.reset(slice(None))
        env.action_manager.reset(slice(None))
        for kept in memory:
            kept.zero_()

    def step() -> list[torch.Tensor]:
        env.forget_state()
        seen = {group: env.observation_manager.compute_group(group, update_history=True) for group in groups}
        actions = actor(TensorDict(seen, batch_size=[1]))
        for kept, new in zip(memory, _memory(actor), strict=True):
            kept.copy_(new)
        env.remember_poses()
        env.action_manager.process_action(actions)
        return list(commands(env).values())

    # With oneDNN, an LSTM is one operator that ONNX does not have.
    plain_operators = torch.backends.mkldnn.flags(enabled=False)
    with torch.no_grad(), plain_operators, without_simulated_errors(), read_by(read), _controllers_detached(env):
        graphs = make_fx(reset)(), make_fx(step)()
    env.forget_state()
    return Trace(*graphs, list(readings.values()), list(commands(env)))


def _memory(actor: Actor) -> tuple[torch.Tensor, ...]:
    """A recurrent network's hidden state. It is replaced at each call, and not written to."""
    model = getattr(actor, "model", None)
    hidden = model.get_hidden_state() if getattr(model, "is_recurrent", False) and model else ()
    return hidden if isinstance(hidden, tuple) else (hidden,)


@contextlib.contextmanager
def _controllers_detached(env: AssemblyEnv) -> Iterator[None]:
    """Keep the targets from the simulated controllers, whose job a robot does for itself."""
    terms = [term for term in action_terms(env).values() if isinstance(term, TargetAction)]
    for term in terms:
        term.__dict__["command"] = lambda: None
    try:
        yield
    finally:
        for term in terms:
            del term.__dict__["command"]
