"""The error that users are meant to read."""

from __future__ import annotations

import errno
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

_SCRIPT = os.path.join(sysconfig.get_path("scripts"), "assembly-lab")
PROGRAM = shlex.join([_SCRIPT] if os.path.isfile(_SCRIPT) else [sys.executable, "-P", "-m", "assembly_lab.cli"])
"""How a command that a message offers begins. ``uv run`` leaves the program off the PATH, so it is named in full."""

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class InputError(ValueError):
    """Bad input, or a run that cannot be trusted. The message names the cause and the remedy."""


class DiskFull(InputError):
    """There was no room for a file, and the message says how to go on from what was kept."""


def quoted(path: str | os.PathLike[str]) -> str:
    """A path as a word of a command that a message offers: neither the shell nor our parser reads anything into it."""
    text = os.fspath(path)
    return shlex.quote(f"./{text}" if text.startswith(("-", "~")) else text)


def require_room(path: str | os.PathLike[str]) -> None:
    """Raise ``OSError`` if a path's disk is full. USD and the physics engines write on to one without a sign."""
    if (disk := shutil.disk_usage(path)).total and not disk.free:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), os.fspath(path))


def require_new_folder(folder: Path, *, create: bool = False) -> None:
    """Refuse an ``--output`` in which something could be written over."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists and is not an empty folder. Give --output a new one.")
        if create:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {folder}: {error.strerror}. Give --output another folder.") from error


def disk_full(error: BaseException) -> str | None:
    """A sentence that says so, if lack of room for a file is among an error's causes."""
    for cause in _causes(error):
        if isinstance(cause, OSError) and cause.errno in _NO_ROOM:
            return f"Cannot write{f' {cause.filename}' if cause.filename else ''}: {cause.strerror}."
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
