"""The part of the page that moves the robot."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Sequence

import torch
from viser import GuiApi, GuiEvent

from assembly_lab.compat.viser_page import set_value

YOU = "you"
NUDGES = ("-5", "-1", "-0.1", "+0.1", "+1", "+5")
"""In units of one full action."""
NUDGE_SPEED = 0.5
"""A nudge is spread over steps at this action, which the controllers can follow."""


class Controls:
    """For each action, buttons that nudge it and a slider that holds it; and a choice of who drives.

    Args:
        gui: A Viser server's ``gui``.
        names: A label for each action.
        drivers: Who else can drive.
        driver: Who drives at first.
        reset: Asks for the episode to start again.
    """

    def __init__(
        self, gui: GuiApi, names: Sequence[str], drivers: Sequence[str], driver: str, reset: Callable[[], None]
    ) -> None:
        self._lock = threading.Lock()  # Viser calls back on its own threads.
        self._remaining = torch.zeros(len(names))
        with gui.add_folder("Drive", order=-2):
            self._driver = gui.add_dropdown("driver", [YOU, *drivers], initial_value=driver)
            gui.add_button("Stop").on_click(lambda _: self.stop())
            gui.add_button("Reset").on_click(lambda _: reset())
            for index, name in enumerate(names):
                buttons = gui.add_button_group(name, NUDGES)
                buttons.on_click(functools.partial(self._nudge, index))
            with gui.add_folder("Hold an action", expand_by_default=False):
                self._sliders = [gui.add_slider(name, -1.0, 1.0, 0.05, 0.0) for name in names]
        for slider in self._sliders:
            slider.on_update(lambda event: self._take_over() if event.target.value else None)

    @property
    def driver(self) -> str:
        return self._driver.value

    def action(self) -> torch.Tensor:
        """The person's action for the next step, shape (1, actions)."""
        with self._lock:
            nudge = self._remaining.clamp(-NUDGE_SPEED, NUDGE_SPEED)
            self._remaining -= nudge
        return (nudge + torch.tensor([slider.value for slider in self._sliders])).clamp(-1, 1)[None]

    def release(self) -> None:
        """Forget what was pressed, so that it does not carry over into the next episode."""
        with self._lock:
            self._remaining.zero_()
        for slider in self._sliders:
            set_value(slider, 0.0)

    def stop(self) -> None:
        """Take over, and hold still."""
        self._take_over()
        self.release()

    def _nudge(self, index: int, event: GuiEvent) -> None:
        self._take_over()
        with self._lock:
            self._remaining[index] += float(event.target.value)

    def _take_over(self) -> None:
        set_value(self._driver, YOU)
