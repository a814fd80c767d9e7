"""Evaluate a frozen policy on any task. Never imports :mod:`assembly_lab.tasks`."""

from assembly_lab.evaluation.api import evaluate
from assembly_lab.evaluation.over_training import evaluate_checkpoints
from assembly_lab.evaluation.running import Observer
from assembly_lab.runtime.protocol import Protocol

__all__ = ["Observer", "Protocol", "evaluate", "evaluate_checkpoints"]
