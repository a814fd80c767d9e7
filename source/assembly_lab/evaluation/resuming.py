"""What an interrupted evaluation may keep when it goes on."""

from __future__ import annotations

import shlex
from collections.abc import Collection
from pathlib import Path

from assembly_lab.config.fields import bullets, differences, value_at, within
from assembly_lab.errors import PROGRAM, InputError
from assembly_lab.results.conditions import CODE_OF, manifest_differences
from assembly_lab.results.folder import MANIFEST, PARTIAL
from assembly_lab.results.journal import Journal
from assembly_lab.results.schema import Manifest
from assembly_lab.runtime.setup import Setup

_UNREPEATABLE = "unrepeatable"
"""An empty file in ``partial/``, written when the task or the policy is first seen to draw numbers of its own."""
_SAME = ("episodes", "seed", "sweep", "policy.kind", "policy.sha256", "policy.agent", "policy.server", "task_code")


def check_same_run(earlier: Manifest, manifest: Manifest, setup: Setup, folder: Path) -> None:
    """Refuse to add episodes of another test, policy or version of the task's code."""
    conditions, choices = manifest_differences(earlier, manifest)
    changed = [str(d) for d in conditions + choices if not within(d.field, ("software", "device"))]
    # A file may have moved, and a server may have come back on another port.
    is_named = manifest["policy"]["kind"] not in ("checkpoint", "server")
    for field in (*_SAME, *["policy.name"] * is_named):
        if field.partition(".")[0] in earlier:
            found = differences(value_at(earlier, field), value_at(manifest, field), field)
            changed += [f"{CODE_OF}{d.field.partition('.')[2]}" if field == "task_code" else str(d) for d in found]
    if changed:
        afresh = ["evaluate", "--protocol", str(folder / PARTIAL / MANIFEST)]
        afresh += ["--checkpoint", str(setup.request.checkpoint)] if setup.run and setup.request.checkpoint else []
        raise InputError(
            f"{folder} was begun with other settings or code, and its episodes cannot be mixed with these:\n"
            f"{bullets(_once(changed))}\nUndo those changes and resume, or start again in a new folder with: "
            f"{PROGRAM} {shlex.join(afresh)}"
        )


def why_start_again(earlier: Manifest, manifest: Manifest, setup: Setup, journal: Journal) -> str | None:
    """A note, if the finished episodes cannot stand beside new ones."""
    sampling = manifest["sampling"]
    if sampling["envs_differ"] or sampling["unpaired_draws"] or (journal.partial / _UNREPEATABLE).exists():
        # The unfinished episodes are the slow ones. New draws for them alone would favour quick endings.
        return "Every episode runs again, because the task or the policy draws random numbers of its own."
    ours = any(kind.__module__.startswith("assembly_lab.") for kind in type(setup.env_cfg).__mro__)
    if ours and earlier["software"].get("source_sha256") != manifest["software"]["source_sha256"]:
        return "Every episode runs again, because the task is part of Assembly Lab, which has changed since."
    return None


def mark_unrepeatable(journal: Journal) -> None:
    """Call before the first episode that depends on a global generator is recorded."""
    (journal.partial / _UNREPEATABLE).touch()


def _once(lines: Collection[str]) -> list[str]:
    """One line for each field."""
    return list({line.partition(":")[0]: line for line in lines}.values())
