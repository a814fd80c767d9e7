"""Every patch of upstream and every use of its private names, each with its cause and the version that needs it.

Their tests, most of which are in ``tests/compat``, fail when upstream changes what one of them relies on.
"""

from assembly_lab.compat.cpu import prepare_simulator
from assembly_lab.compat.renderer import drawn_model
from assembly_lab.compat.shutdown import OPEN_LAUNCHERS, close_launchers

__all__ = ["OPEN_LAUNCHERS", "close_launchers", "drawn_model", "prepare_simulator"]
