"""The panel of readings that ``replay`` and ``drive`` show beside the scene."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import jinja2

if TYPE_CHECKING:
    from viser import GuiApi

WIDTH = 340


class Gauges:
    """The stage, the force, each part of the success criterion and each reward term, docked at the left.

    It is one compact table, because a Viser control for each reading would not fit on a laptop's screen.

    Args:
        gui: A Viser server's ``gui``.
        meanings: A definition of each part of the criterion that has one.
        note: A line to put under the reward terms.
    """

    def __init__(self, gui: GuiApi, meanings: Mapping[str, str], note: str | None) -> None:
        pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True)
        self._macros, self._note = vars(pages.get_template("gauges.html.j2").module), note
        panel = gui.add_panel()
        with panel.add_tab("Readings"):
            gui.add_html(str(self._macros["style"]()))
            self._table = gui.add_html("")
        if meanings:
            with panel.add_tab("What success needs"):
                gui.add_html(str(self._macros["definitions"](meanings)))
        panel.dock_left()
        panel.set_width(WIDTH)

    def show(
        self, now: Mapping[str, str], criterion: Mapping[str, bool], rewards: Mapping[str, tuple[float, float]]
    ) -> None:
        """Show one step. Each reward term has its value on that step, and its sum so far in the episode."""
        total = [sum(column) for column in zip(*rewards.values(), strict=True)]
        self._table.content = str(self._macros["readings"](now, criterion, rewards, total, self._note))
