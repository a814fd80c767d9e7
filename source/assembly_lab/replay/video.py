"""An episode as an .mp4 or .gif file."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import imageio_ffmpeg
from PIL import Image

from assembly_lab.errors import InputError
from assembly_lab.replay import panel
from assembly_lab.replay.recording import Recording

WIDTH, HEIGHT = 480, 368
"""Of the scene's picture. The panel stands to its right."""
_HOLD_S = 1.0
_ONE_PALETTE = "split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=none"
_ENCODINGS: dict[str, dict[str, Any]] = {
    ".mp4": {"codec": "libx264", "quality": 6, "output_params": ["-movflags", "+faststart"]},
    ".gif": {"codec": "gif", "quality": None, "pix_fmt_out": "pal8", "output_params": ["-lavfi", _ONE_PALETTE]},
}


def check_video_path(path: Path) -> None:
    """Refuse a file that cannot be written, before any work is done."""
    if path.suffix.lower() not in _ENCODINGS:
        raise InputError(f"Cannot write {path}: a video's name must end in {' or '.join(_ENCODINGS)}.")
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write to {path.parent}: {error.strerror}. Choose another folder.") from error


def write_video(recording: Recording, path: Path, *, readings: bool = True) -> None:
    """Write the episode in real time, and hold its last frame for a second.

    Args:
        recording: The episode.
        path: A new .mp4 or .gif file. It appears whole or not at all.
        readings: Whether to draw the force and the reward terms beside the scene.
    """
    check_video_path(path)
    rate = 1 / recording.trace.time_s[0]
    with tempfile.TemporaryDirectory(dir=path.parent.resolve(), prefix=".video-") as scratch:
        draft, size = Path(scratch, f"draft{path.suffix.lower()}"), (WIDTH + readings * panel.WIDTH, HEIGHT)
        encoder = imageio_ffmpeg.write_frames(
            draft, size, fps=rate, ffmpeg_log_level="error", **_ENCODINGS[draft.suffix]
        )
        encoder.send(None)
        for frame in _frames(recording, size):
            encoder.send(frame)
        for _ in range(round(_HOLD_S * rate)):
            encoder.send(frame)
        encoder.close()
        draft.rename(path)


def _frames(recording: Recording, size: tuple[int, int]) -> Iterator[bytes]:
    from assembly_lab.replay.camera import pictures

    for index, picture in enumerate(pictures(recording, WIDTH, HEIGHT)):
        frame = Image.new("RGB", size)
        frame.paste(picture)
        frame.paste(panel.draw_panel(recording, index, HEIGHT), (WIDTH, 0))
        yield frame.tobytes()
