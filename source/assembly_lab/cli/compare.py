"""Set candidates beside a baseline, and say whether they differ."""

from __future__ import annotations

import argparse
import dataclasses
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assembly_lab.results.comparison import Comparison

_EPISODES_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", metavar="BASELINE_DIR", help="a result folder")
    parser.add_argument("candidates", nargs="+", metavar="CANDIDATE_DIR", help="one or more result folders")
    parser.add_argument("--json", action="store_true", help="print only JSON")


def run(args: argparse.Namespace) -> int:
    from assembly_lab.cli.display import console, results_table
    from assembly_lab.results import load_result
    from assembly_lab.results.comparison import compare

    baseline, *candidates = results = [load_result(folder) for folder in (args.baseline, *args.candidates)]
    comparisons = compare(baseline, candidates)
    if args.json:
        pairs = [_as_json(comparison) for comparison in comparisons]
        summaries = [{"folder": str(result.folder), **result.summary} for result in results]
        only = pairs[0] if len(pairs) == 1 else {}
        print(json.dumps({**only, "comparisons": pairs, "results": summaries}, indent=2, allow_nan=False))
        return 0
    screen = console()
    same_reward = all(comparison.same_reward for comparison in comparisons)
    screen.print(results_table(results, [str(result.folder) for result in results], returns=same_reward))
    for comparison in comparisons:
        screen.print(_verdict(comparison), style="bold")
        screen.print("".join(f"  {line}\n" for line in _details(comparison, adjusted=len(comparisons) > 1)))
    return 0


def _as_json(comparison: Comparison) -> dict[str, Any]:
    listed = [{"field": d.field, "baseline": d.left, "candidate": d.right} for d in comparison.differences]
    return {**dataclasses.asdict(comparison), "differences": listed}


def _verdict(c: Comparison) -> str:
    if c.verdict != "cannot tell":
        return f"{c.candidate} is {c.verdict} than {c.baseline}."
    reason = f"about {c.episodes_needed:,} episodes would" if c.episodes_needed else "the success rates are equal"
    return f"{c.candidate} against {c.baseline}: cannot tell; {reason}."


def _details(c: Comparison, adjusted: bool) -> Iterator[str]:
    from assembly_lab.results.fields import bullets

    low, high = (100 * bound for bound in c.success_difference_interval)
    holm = f" ({c.adjusted_p_value:.3g} allowing for the other candidates)" if adjusted else ""
    yield f"Success: {100 * c.success_difference:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"
    yield f"Test: p = {c.p_value:.3g}{holm}, {c.pairing}"
    for label, episodes in (("Won only by the candidate", c.gained), ("Won only by the baseline", c.lost)):
        if episodes:
            more = ", ..." if len(episodes) > _EPISODES_SHOWN else ""
            yield f"{label} ({len(episodes)}): episodes {', '.join(map(str, episodes[:_EPISODES_SHOWN]))}{more}"
    time = "Completion time (s) where both succeeded" if c.paired else "Completion time (s)"
    changes = {time: c.completion_time_s, "Peak force (N)": c.peak_force_n, "Return": c.returns}
    for label, change in changes.items():
        if change:
            yield f"{label}: {change.mean:+.3g} (95% interval {change.interval[0]:+.3g} to {change.interval[1]:+.3g})"
    if not c.same_reward:
        yield "Returns are not compared, because the rewards differ."
    if c.differences:
        yield "What differs (baseline -> candidate):"
        yield from bullets(c.differences).splitlines()
