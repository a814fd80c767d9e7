"""Evaluate a frozen policy on any manager-based task. Never imports :mod:`assembly_lab.tasks`."""

from assembly_lab.evaluation.api import evaluate
from assembly_lab.evaluation.protocol import Protocol
from assembly_lab.evaluation.running import Observer

__all__ = ["Observer", "Protocol", "evaluate"]
