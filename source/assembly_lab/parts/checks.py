"""Refuse dimensions from which no working parts can be made."""

from __future__ import annotations

import math
from collections.abc import Mapping

from assembly_lab.errors import InputError

LEAST_PLAY = 0.755
"""Facets take up some of a round fit's clearance. They must leave this share of it, at every angle."""


def require(rules: Mapping[str, bool]) -> None:
    """Name every rule that does not hold."""
    if broken := [rule for rule, holds in rules.items() if not holds]:
        raise InputError(f"env.parts: {'; '.join(broken)}.")


def require_sizes(parts: object) -> None:
    """Every length must be a real one before anything is computed from it."""
    require(
        {
            f"{name} must be a positive, finite length in metres, not {value!r}": all(
                isinstance(length, int | float) and 0 < length < math.inf
                for length in (value if name.endswith("diameters_m") and isinstance(value, tuple | list) else [value])
            )
            for name, value in vars(parts).items()
            if name.endswith("_m")
        }
    )
