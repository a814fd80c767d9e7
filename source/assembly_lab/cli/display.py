"""Results as text for a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from assembly_lab.results.folder import Result


def console(file: TextIO | None = None) -> Console:
    """A console on which names stay text: nothing in them is read as markup, and no path is wrapped."""
    return Console(file=file, markup=False, emoji=False, highlight=False, soft_wrap=True)


def results_table(results: Sequence[Result], headings: Sequence[str], *, returns: bool = True) -> Table:
    """The measures of results, side by side."""
    table = Table(box=box.SIMPLE_HEAD)
    for heading in ("", *headings):
        table.add_column(heading, overflow="fold")
    columns = [_measures(result, returns) for result in results]
    for label in dict.fromkeys(label for column in columns for label in column):
        table.add_row(label, *(column.get(label, "-") for column in columns))
    return table


def _measures(result: Result, returns: bool) -> dict[str, str]:
    summary, manifest = result.summary, result.manifest
    low, high = summary["success_interval"]
    lines = {
        "Policy": manifest["policy"]["name"],
        "Protocol": f"{manifest['protocol']}, seed {manifest['seed']}",
        "Success": f"{summary['successes']}/{summary['episodes']} = {summary['success_rate']:.1%}",
        "95% interval": f"{low:.1%} to {high:.1%}",
        "Completion time (s)": _spread(summary["completion_time_s"]),
        "Peak force (N)": _spread(summary["peak_force_n"]),
    }
    if summary["over_safe_force"]:
        lines[f"Over {summary['safe_force_n']:g} N"] = _share(summary["over_safe_force"])
    lines |= {f"Peak {name}": _spread(spread) for name, spread in summary["measures"].items()}
    if summary["touched_joint_limit"]:
        lines["Touched a joint limit"] = _share(summary["touched_joint_limit"])
    lines["Outcomes"] = _counts(summary["outcomes"])
    if summary["stages"]:
        lines["Furthest stage"] = _counts(summary["stages"])
    if returns and summary["return"]["mean"] is not None:
        lines["Mean return"] = f"{summary['return']['mean']:.4g}"
    return lines


def _spread(spread: dict[str, float | None]) -> str:
    return "-" if spread["max"] is None else ", ".join(f"{k} {spread[k]:.2f}" for k in ("median", "p95", "max"))


def _share(share: dict[str, Any]) -> str:
    return f"{share['episodes']} ({share['rate']:.1%})"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count)
