"""Results as text for a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from assembly_lab.report.evidence import Evidence
from assembly_lab.results.folder import Result
from assembly_lab.results.wording import measures, success_parts


def console(file: TextIO | None = None) -> Console:
    """A console on which names stay text: nothing in them is read as markup, and no path is wrapped."""
    return Console(file=file, markup=False, emoji=False, highlight=False, soft_wrap=True)


def results_table(results: Sequence[Result], headings: Sequence[str], *, returns: bool = True) -> Table:
    """The measures of results, side by side."""
    table = Table(box=box.SIMPLE_HEAD)
    for heading in ("", *headings):
        table.add_column(heading, overflow="fold")
    columns = [measures(result, returns=returns) for result in results]
    for label in dict.fromkeys(label for column in columns for label in column):
        table.add_row(label, *(column.get(label, "-") for column in columns))
    return table


def main_failure(result: Result) -> str:
    """The largest group of failures, and under it a definition of each part of success that they lacked."""
    evidence, meanings = Evidence(result), success_parts(result.manifest)
    unmet = evidence.groups[0].unmet if evidence.groups else {}
    return "\n".join([evidence.dominant_failure(), *(f"  {p}: {meanings[p]}" for p in unmet if p in meanings)])
