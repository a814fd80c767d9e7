"""Keeping one episode's contacts out of the next.

Isaac Lab 3.0.0 clears a contact sensor at a reset, but also marks it as out of date. The next read then fills it from
the engine, which still holds the last tick of the episode before.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isaaclab.sensors import ContactSensor


def stay_clear_after_resets(sensor: ContactSensor) -> None:
    """Have a sensor read zero from an env's reset to its next physics tick."""
    clear = sensor.reset

    def reset(*args: object, **kwargs: object) -> None:
        sensor._update_outdated_buffers()
        clear(*args, **kwargs)
        sensor._mark_buffers_updated()

    sensor.reset = reset
