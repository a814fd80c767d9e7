"""Evaluate a frozen policy on any manager-based task. Never imports :mod:`assembly_lab.tasks`."""

from assembly_lab.evaluation.api import Observer, evaluate
from assembly_lab.evaluation.protocol import Protocol

__all__ = ["Observer", "Protocol", "evaluate"]
