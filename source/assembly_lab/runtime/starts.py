"""The start of episode ``i``, and its name."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import torch

from assembly_lab import streams
from assembly_lab.config.data import is_direct
from assembly_lab.contract import DELAY
from assembly_lab.results.sweep import points
from assembly_lab.runtime.protocol import Protocol

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv


def draw_variables(protocol: Protocol) -> dict[str, torch.Tensor]:
    """Each start and randomisation variable, and the action delay, for every episode; (all_episodes,) on the CPU.

    Each point of a sweep repeats the protocol's own episodes, with one variable fixed.
    """
    episodes = torch.arange(protocol.episodes)
    variables = {
        name: (low + (high - low) * streams.uniform(protocol.seed, f"start/{name}", episodes)[:, 0]).float()
        for name, (low, high) in (protocol.starts | protocol.randomisation).items()
    }
    low, high = protocol.action_delay_steps or (0, 0)
    variables[DELAY] = low + ((high - low + 1) * streams.uniform(protocol.seed, DELAY, episodes)[:, 0]).long()
    variables = {name: values.repeat(protocol.all_episodes // protocol.episodes) for name, values in variables.items()}
    for block, (name, value) in enumerate(points(protocol.sweep), start=1):
        if name in variables:
            variables[name].view(-1, protocol.episodes)[block] = value
    return variables


def start_id(values: object) -> str:
    """A digest of a start. The leading letter keeps a spreadsheet from reading it as a number."""
    return "s" + hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()


def observed_starts(env: ManagerBasedRLEnv, env_ids: torch.Tensor) -> list[str]:
    """For a task that draws its own starts: digests of the scene's state and commands just after a reset."""
    names = [] if is_direct(env.cfg) else env.command_manager.active_terms
    commands = {name: env.command_manager.get_command(name) for name in names}
    tensors = _tensors({"scene": env.scene.get_state(is_relative=True), "commands": commands})
    rows = torch.cat([tensor[env_ids].reshape(len(env_ids), -1).float() for tensor in tensors], dim=1)
    return [start_id(row) for row in rows.tolist()]


def _tensors(tree: object) -> Iterator[torch.Tensor]:
    if isinstance(tree, Mapping):
        for branch in tree.values():
            yield from _tensors(branch)
    elif torch.is_tensor(tree):
        yield tree
