"""An episode in Viser, the browser viewer that Isaac Lab uses, with a slider for time."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

import numpy as np
import viser

from assembly_lab.compat.viser_page import set_value
from assembly_lab.interrupts import check_interrupt, interruptible
from assembly_lab.replay.recording import FIELD_OF_VIEW_RAD, Recording
from assembly_lab.report.gauges import Gauges
from assembly_lab.results import wording
from assembly_lab.results.scene import FIXED

LOOPBACK = "127.0.0.1"
_SPEEDS = {"1x": 1.0, "1/2": 0.5, "1/4": 0.25, "1/10": 0.1}
_HOLD_S = 1.0
_OFF_THE_MARK = 1e-6
"""Viser drops a value that equals the slider's own. Playback stands this far off each frame, so that no click does."""


@interruptible()
def serve(recording: Recording, port: int, serving: Callable[[str], None]) -> None:
    """Play the episode in a loop until interrupted.

    Args:
        recording: The episode.
        port: The first to try; 0 takes any free one.
        serving: Is told the page's address once it is up.
    """
    server = viser.ViserServer(LOOPBACK, port, label="Replay", verbose=False)
    try:
        page = _Page(server, recording)
        serving(f"http://{server.get_host()}:{server.get_port()}")
        while True:
            check_interrupt()
            time.sleep(page.frame_time_s())
            asyncio.run_coroutine_threadsafe(page.advance(), server.get_event_loop()).result()
    finally:
        server.stop()


class _Page:
    """The scene, the readings and the controls.

    Whatever moves the slider is a coroutine, which Viser's event loop runs whole. Playback on another thread could
    overwrite a click before its callback had read it.
    """

    def __init__(self, server: viser.ViserServer, recording: Recording) -> None:
        self._server, self._recording, self._poses = server, recording, recording.poses
        scene = server.scene
        gui = server.gui
        gui.configure_theme(show_share_button=False, show_logo=False)
        gui.main_panel.dock_right()
        server.initial_camera.position, server.initial_camera.look_at = recording.camera()
        server.initial_camera.fov = FIELD_OF_VIEW_RAD
        self._bodies = [scene.add_frame(f"/{index}", show_axes=False) for index in range(self._poses.shape[1])]
        for index, shape in enumerate(recording.shapes):
            name = f"/{'fixed' if shape.body == FIXED else shape.body}/{index}"
            scene.add_mesh_simple(name, shape.vertices, shape.faces, color=shape.colour, flat_shading=True)

        manifest = recording.manifest
        self._gauges = Gauges(
            gui, wording.success_parts(manifest), wording.shaping_note(manifest["env"].get("rewards"))
        )
        self._last = len(self._poses) - 1
        self._slider = gui.add_slider("frame", 0.0, float(max(self._last, 1)), 1.0, 0.0)
        self._playing, self._speed = gui.add_checkbox("play", True), gui.add_dropdown("speed", list(_SPEEDS))
        gui.add_button("Reset", hint="Go back to the first frame and the first view.").on_click(self._reset)
        self._slider.on_update(self._moved)
        self._go_to(0)

    def frame_time_s(self) -> float:
        """How long the present frame stays."""
        return _HOLD_S if self._frame == self._last else self._recording.trace.time_s[0] / _SPEEDS[self._speed.value]

    async def advance(self) -> None:
        """Go on to the next frame, if playing."""
        if self._playing.value:
            self._go_to((self._frame + 1) % len(self._poses))

    async def _moved(self, event: viser.GuiEvent) -> None:
        if event.client is not None:
            set_value(self._playing, False)
            self._go_to(min(round(self._slider.value), self._last))

    async def _reset(self, event: viser.GuiEvent) -> None:
        self._go_to(0)
        if event.client is not None:
            event.client.camera.position, event.client.camera.look_at = self._recording.camera()

    def _go_to(self, frame: int) -> None:
        self._frame = frame
        with self._server.atomic():
            # A clicked frame is sent back too, as frames that were already on their way move the slider off it.
            set_value(self._slider, frame + _OFF_THE_MARK)
            if not self._playing.value:
                set_value(self._slider, float(frame))
            for body, pose in zip(self._bodies, self._poses[frame], strict=True):
                body.position, body.wxyz = pose[:3], np.roll(pose[3:], 1)
            self._show(frame)

    def _show(self, frame: int) -> None:
        trace = self._recording.trace
        now = {"showing": self._recording.title, "time": f"{trace.time_s[frame]:.2f} s"}
        if stage := self._recording.stage(frame):
            now["stage"] = stage
        if trace.force_n is not None:
            now["force"] = f"{trace.force_n[frame]:.1f} N, peak {trace.force_n[: frame + 1].max():.1f} N"
        if trace.value is not None:
            now["critic"] = f"{trace.value[frame]:+.2f}"
        self._gauges.show(
            now,
            {part: met[frame] for part, met in trace.criterion.items()},
            {name: (paid[frame], paid[: frame + 1].sum()) for name, paid in trace.rewards.items()},
        )
