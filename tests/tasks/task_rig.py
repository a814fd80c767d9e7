"""Drives a task for the tests."""

import re

import gymnasium as gym
import torch

import assembly_lab.tasks  # noqa: F401
from assembly_lab.mdp.starts import start_term
from assembly_lab.mdp.terminations import success_parts

GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"
TRAIN = "AssemblyLab-Assemble-Gears-Franka"
TASKS = [task for task in gym.registry if task.startswith("AssemblyLab-")]
GEAR_ARMS = [task for task in TASKS if re.fullmatch(r"AssemblyLab-Seat-Gear-[^-]+", task)]
"""The plain gear task, on every arm that has it."""


class Rig:
    def __init__(self, env):
        self.env = env
        self.arm = env.action_manager.get_term("arm")
        self.action_dim = env.action_manager.total_action_dim
        self.starts = start_term(env)
        self.ids = torch.arange(env.num_envs, device=env.device)
        self.outcomes = []

    @property
    def state(self):
        return self.env.state

    def reset(self, difficulty=1.0, **fixed):
        """Start every env from seeded variables, but for those given."""
        torch.manual_seed(5)
        values = self.starts.draw(self.ids)
        for name, value in fixed.items():
            values[:, self.starts.names.index(name)] = torch.as_tensor(value)
        self.starts.source = lambda ids: values[ids]
        self.starts.difficulty[:] = difficulty
        self.outcomes = [None] * self.env.num_envs
        self.observations, _ = self.env.reset()

    def step(self, action=0.0):
        """One control step. Keeps the ending of each env's first episode."""
        action = torch.as_tensor(action, device=self.env.device).expand(self.env.num_envs, self.action_dim)
        self.observations, reward, terminated, truncated, _ = self.env.step(action.float())
        endings = self.env.termination_manager
        fired = {name: endings.get_term(name) for name in endings.active_terms}
        assert not (terminated & truncated).any()
        assert (torch.stack(list(fired.values())).sum(dim=0) == (terminated | truncated)).all()
        for name, mask in fired.items():
            for index in mask.nonzero().flatten().tolist():
                self.outcomes[index] = self.outcomes[index] or name
        return reward

    def run(self, policy, steps):
        """Step until every env's first episode has ended, or for ``steps``."""
        for _ in range(steps):
            self.step(policy(self.observations) if callable(policy) else policy)
            if all(self.outcomes):
                break

    def ended(self):
        return {outcome for outcome in self.outcomes if outcome}

    def unmet(self):
        """The parts of the success criterion that hold in no env."""
        return {name for name, met in success_parts(self.env).items() if not met.any()}
