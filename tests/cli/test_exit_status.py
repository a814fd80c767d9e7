"""Exit status 1 is a negative verdict, and nothing else is."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from assembly_lab.cli import main, report
from assembly_lab.errors import PROGRAM, InputError

RESULT = Path(__file__).parents[1] / "released/files/result"


def a_users_term():
    return {}["grip"]


def a_cache_on_a_full_disk():
    try:
        raise OSError(errno.ENOSPC, "No space left on device", "cache/gear.usd")
    except OSError as error:
        raise InputError("The task could not be created. Check the overrides.") from error


@pytest.mark.parametrize(
    ("work", "status", "message"),
    [
        (a_users_term, 2, "KeyError: 'grip'\nThis was raised in a_users_term"),
        (lambda: sys.exit(1), 2, "did not finish"),
        (lambda: sys.exit(0), 2, "did not finish"),
        (a_cache_on_a_full_disk, 2, "Cannot write cache/gear.usd: No space left on device. Free some space"),
        (lambda: signal.raise_signal(signal.SIGTERM), 143, "Interrupted"),
    ],
)
def test_a_command_that_fails_says_why(monkeypatch, capsys, work, status, message):
    monkeypatch.setattr(report, "run", lambda args: work())

    assert main(["report", "anything"]) == status
    said = capsys.readouterr().err
    assert message in said
    assert "Traceback" not in said


def test_verbose_shows_the_traceback_as_the_message_says(monkeypatch, capsys):
    monkeypatch.setattr(report, "run", lambda args: a_users_term())

    assert main(["report", "anything", "--verbose"]) == 2
    assert "Traceback" in capsys.readouterr().err


@pytest.mark.parametrize(("broken", "message"), [("full", "No space left"), ("closed", "closed it"), ("both", "")])
def test_output_that_cannot_be_written(tmp_path, broken, message):
    reader, closed = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "assembly_lab.cli", "report", shutil.copytree(RESULT, tmp_path / "result")]
    with open("/dev/full", "w") as full, open(closed, "w") as pipe:
        streams = {"full": (full, subprocess.PIPE), "closed": (pipe, subprocess.PIPE), "both": (full, full)}[broken]
        done = subprocess.run(command, stdout=streams[0], stderr=streams[1], text=True)

    assert done.returncode == 2
    assert message in (done.stderr or "")
    assert "Exception" not in (done.stderr or "")


def test_the_program_that_remedies_name_runs_with_nothing_on_the_path(tmp_path):
    done = subprocess.run(f"{PROGRAM} report --help", shell=True, cwd=tmp_path, env=os.environ | {"PATH": ""})

    assert done.returncode == 0
