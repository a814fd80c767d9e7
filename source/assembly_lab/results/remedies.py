"""The commands that turn two results under different conditions into two that can be compared."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path

from assembly_lab.config.fields import Difference, section, value_at, within
from assembly_lab.config.table import POLICY, Role, Roles
from assembly_lab.errors import PROGRAM, quoted
from assembly_lab.results.conditions import CODE_OF
from assembly_lab.results.folder import MANIFEST, Result

_SHIPPED = Path(__file__).parents[1] / "pretrained"


def how_to_match(baseline: Result, candidate: Result, refused: Sequence[Difference]) -> str:
    """What to run so that both policies take one test, given the conditions in which the two results differ."""
    test, other = baseline, candidate
    if baseline.manifest["task"] != candidate.manifest["task"] and not _can_act_in(candidate, baseline):
        if not _can_act_in(baseline, candidate):
            return (
                "Each policy observes something that the other's task lacks. Evaluate both on a task that has it all."
            )
        test, other = candidate, baseline
    if baseline.manifest["task"] != candidate.manifest["task"] or not _task_has_changed(baseline, candidate, refused):
        command = _command(other, test, test.folder)
        return (
            f"Put the policy of {other.folder} through the test of {test.folder}, "
            f"and compare the new result with {test.folder}:\n  {command}"
        )
    again = _unused(test.folder)
    commands = _command(test, test, test.folder, again), _command(other, test, again)
    return "The task has changed between the two. Evaluate both again, and compare the new results:\n  " + "\n  ".join(
        commands
    )


def _can_act_in(policy: Result, test: Result) -> bool:
    """Whether the task of one result has the observations that the policy of another was given."""
    ours, theirs = (section(result.manifest["env"], "observations") for result in (policy, test))
    terms = (f"{group}.{term}" for group in ours for term in section(ours, group) if section(ours, f"{group}.{term}"))
    return policy.manifest["policy"]["kind"] != "checkpoint" or all(value_at(theirs, term) for term in terms)


def _task_has_changed(baseline: Result, candidate: Result, refused: Sequence[Difference]) -> bool:
    """Whether a difference is one that a manifest cannot undo: in code, or in a test that no override set."""
    typed = [
        override.partition("=")[0] for result in (baseline, candidate) for override in result.manifest["overrides"]
    ]
    terms = {result.manifest["success_criterion"]["term"] for result in (baseline, candidate)}
    role = Roles(baseline.manifest["env"], candidate.manifest["env"])
    for difference in refused:
        field = difference.field
        if within(field, ["success_criterion"]) and len(terms) == 1:
            field = field.replace("success_criterion", f"env.terminations.{next(iter(terms))}", 1)
        one_sided = None in (difference.left, difference.right) and not within(field, ["observation_noise"])
        explained = within(field, typed) or any(within(key, [field]) for key in typed)
        is_new = one_sided and role(field) is Role.SCENE and not field.startswith("success_criterion")
        if field.startswith(CODE_OF) or (not explained and (role(field) is Role.TEST or is_new)):
            return True
    return False


def _command(policy: Result, test: Result, protocol: Path, output: Path | None = None) -> str:
    about = policy.manifest["policy"]
    overrides = [] if policy is test else _own_overrides(policy, test)
    if about["kind"] == "callable":
        where = f", output={str(output)!r}" if output else ""
        settings = f", overrides={overrides!r}" if overrides else ""
        return f"evaluate(policy={about['name']}, protocol={str(protocol / MANIFEST)!r}{where}{settings})  # in Python"
    words = [PROGRAM, "evaluate --protocol", quoted(protocol / MANIFEST)]
    if policy is not test and about["checkpoint"]:
        words += ["--checkpoint", _checkpoint(policy, test)]
    elif policy is not test:
        words += ["--policy", shlex.quote(about["name"])]
    return " ".join([*words, *(["--output", quoted(output)] if output else []), *map(shlex.quote, overrides)])


def _checkpoint(policy: Result, test: Result) -> str:
    about = policy.manifest["policy"]
    if about["checkpoint_from_result"] is not None:
        beside = policy.folder.resolve() / about["checkpoint_from_result"]
        return quoted(beside.resolve() if beside.is_file() else str(about["checkpoint"]))
    if policy.manifest["task"] == test.manifest["task"]:
        return str(about["checkpoint"])
    # On another task, `pretrained` means another policy.
    shipped = (path for path in _SHIPPED.glob("*/*.pt") if sha256(path.read_bytes()).hexdigest() == about["sha256"])
    return next(map(quoted, shipped), "ITS_RUN_FOLDER")


def _own_overrides(policy: Result, test: Result) -> list[str]:
    """Those that the policy was evaluated with, and a decimation where its control period does not fit the test."""
    role = Roles(policy.manifest["env"], sensors=policy.manifest["sensors"])
    own = [o for o in policy.manifest["overrides"] if role(o.partition("=")[0]) in POLICY]
    own = [o for o in own if not o.startswith("env.curriculum")]  # The test is held at the curriculum's end.
    if policy.manifest["physics_rate_hz"] == test.manifest["physics_rate_hz"]:
        return own
    ticks = test.manifest["physics_rate_hz"] / policy.manifest["control_rate_hz"]
    return [*(o for o in own if not o.startswith("env.decimation=")), f"env.decimation={max(1, round(ticks))}"]


def _unused(folder: Path) -> Path:
    names = (folder.with_name(f"{folder.name}_again{n if n > 1 else ''}") for n in count(1))
    return next(name for name in names if not name.exists())
