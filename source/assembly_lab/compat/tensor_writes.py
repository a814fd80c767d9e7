"""Telling whether a tensor has been written to. torch 2.11 counts the writes, and has no public name for the count."""

import torch


def writes(tensor: torch.Tensor) -> int:
    """How often the tensor has been changed in place, directly or through a view of it."""
    return tensor._version
