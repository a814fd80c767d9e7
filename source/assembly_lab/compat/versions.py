"""The versions of Isaac Lab that the patches here were written for."""

from __future__ import annotations

import warnings
from importlib import metadata

from packaging.version import Version

TESTED = ("3.0.0", "28.0.0")
"""The wheel, and a source checkout of the same release."""


def check_isaac_lab(version: str | None = None) -> None:
    """Refuse an Isaac Lab from before 3.0, and warn of a later one. By default, the one that is installed."""
    versions = [version] if version else [each.version for each in metadata.distributions(name="isaaclab")]
    for found in map(Version, versions[:1]):
        if found.major < 3:
            raise ImportError(f"Assembly Lab needs Isaac Lab 3.0, and this environment has {found}. Upgrade Isaac Lab.")
        if found.base_version not in TESTED:
            warnings.warn(
                f"Assembly Lab is tested with Isaac Lab 3.0.0, and this environment has {found}. "
                "Run `assembly-lab check` before you trust a result.",
                stacklevel=2,
            )
