"""An audit's report as text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from assembly_lab.audit.cards import TermReport
from assembly_lab.audit.exact.report import sentences
from assembly_lab.audit.report import BehaviourReport, Report
from assembly_lab.errors import PROGRAM, quoted


def show(report: Report, screen: Console, *, conclusive: bool = True) -> None:
    """Print the cards and the returns; then, if the audit was ``conclusive``, the margins and the verdict."""

    def say(text: str) -> None:
        screen.print(textwrap.fill(text, screen.width, subsequent_indent="  ", break_long_words=False))

    say(f"{' '.join([report['task'], *report['overrides']])}: gamma {report['gamma']:g}, {report['starts']} starts")
    screen.print("\nReward cards")
    screen.print(_cards(report))
    screen.print()
    for card in report["cards"]:
        if claims := card["card"]:
            words = [claims["measured"], claims["paid"], claims["harder"] or "It is not made harder."]
            say(f"{card['name']}: {' '.join(filter(None, words))}")
    screen.print("\nDiscounted return, with behaviours that were cut off valued as if they went on")
    screen.print(_returns(report))
    for table in _by_term(report, screen.width):
        screen.print()
        screen.print(table)
    if conclusive:
        screen.print("\nMargins: where finishing wins, changing one weight at a time")
        screen.print(_margins(report))
        say(_gammas(report))
    for line in _warnings(report):
        say(f"Warning: {line}")
    if exact := report["exact"]:
        screen.print(f"\nThe exact optimum of a small model, with {exact['moves']} moves in each state")
        for line in sentences(exact):
            say(line)
        screen.print(f"Picture: {exact['picture']}")
    if search := report["search"]:
        say(
            f"The search tried {search['generations']} generations of {search['population']} policies, "
            f"in at most {search['env_steps']:,} env-steps. Watch the best with:"
        )
        screen.print(f"  {PROGRAM} drive --find {quoted(search['folder'])}")
    screen.print()
    for line in verdict(report) if conclusive else ():
        say(line)


def verdict(report: Report) -> Iterator[str]:
    """The verdict in sentences: each behaviour that beats finishing, best first, and the terms that reward it."""
    finish, *others = report["behaviours"]
    others.sort(key=lambda behaviour: behaviour["finish_return"] - behaviour["return"])
    if report["passed"]:
        nearest = next(behaviour for behaviour in others if behaviour["counted"])
        lead = f"The nearest is {nearest['name']}, {nearest['finish_return'] - nearest['return']:.3g} behind."
        yield f"PASSED: nothing that was tried earns as much as a clean finish. {lead}"
        yield "A pass is evidence, not proof: a policy may find a cheat that no script or search did."
        return
    yield "FAILED: a policy can earn as much, or more, without a clean finish."
    for behaviour in (behaviour for behaviour in others if behaviour["beats_finishing"]):
        yield (
            f"- {behaviour['name']} ({behaviour['description']}) earns {behaviour['return']:.4g}, against "
            f"{behaviour['finish_return']:.4g} for finishing. {_why(behaviour, finish)}"
        )


def _why(behaviour: BehaviourReport, finish: BehaviourReport) -> str:
    gains = behaviour["gains_by"]
    reasons: dict[str, list[str]] = {}
    for term, gain in list(gains.items())[:3]:
        if gain > 0.05 * max(gains.values()):
            is_cost = max(finish["terms"][term], behaviour["terms"][term]) <= 0
            reasons.setdefault("avoids the cost of" if is_cost else "is rewarded by", []).append(
                f"{term} ({gain:+.3g})"
            )
    clauses = " and ".join(f"{how} {', '.join(terms)}" for how, terms in reasons.items())
    return f"It {clauses}." if reasons else "No term favours finishing."


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False, show_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _number(value: float | None, places: int = 2) -> str:
    if value is None:
        return "-"
    return f"{value:z.{places}f}" if abs(value) < 1e5 else f"{value:.2e}"


def _cards(report: Report) -> Table:
    def row(term: TermReport) -> list[str]:
        card, seen = term["card"], term["observed"]
        claim = f"{card['low']:g} to {card['high']:g}" if card else "-"
        measured = f"{_number(seen['low'])} to {_number(seen['high'])}"
        return [
            term["name"],
            f"{term['weight']:g}",
            f"{term['share']:z.0%}",
            claim,
            measured,
            seen["per"],
            seen["shape"],
        ]

    return _table(["term", "weight", "share", "card", "measured", "per", "shape"], map(row, report["cards"]))


def _returns(report: Report) -> Table:
    rows = (
        [
            b["name"],
            f"{b['as_named']}/{report['starts']}",
            _number(b["return"]),
            _number(b["return"] - b["finish_return"]),
            _number(b["pay_per_step"], 3),
            _number(b["settled_pay_per_step"], 3),
            f"{b['steps']:.0f}",
            _number(b["peak_force_n"], 0),
            "BEATS" if b["beats_finishing"] else "",
        ]
        for b in report["behaviours"]
    )
    return _table(["behaviour", "did", "return", "vs finish", "per step", "settled", "steps", "N", ""], rows)


def _by_term(report: Report, width: int) -> Iterator[Table]:
    """As many tables as the terms need to fit the width. Terms that were always zero are left out."""
    behaviours = report["behaviours"]
    room = width - max(len(behaviour["name"]) for behaviour in behaviours) - 3
    pages: list[list[str]] = [[]]
    used = 0
    for term in behaviours[0]["terms"]:
        if not any(behaviour["terms"][term] for behaviour in behaviours):
            continue
        needs = 2 + max(len(term), *(len(_number(behaviour["terms"][term])) for behaviour in behaviours))
        if pages[-1] and used + needs > room:
            pages, used = [*pages, []], 0
        pages[-1].append(term)
        used += needs
    for page in pages:
        yield _table(["by term", *page], ([b["name"], *(_number(b["terms"][t]) for t in page)] for b in behaviours))


def _margins(report: Report) -> Table:
    def row(term: TermReport) -> list[str]:
        margin = report["margins"]["weights"][term["name"]]
        if margin is None:
            return [term["name"], f"{term['weight']:g}", "no weight", "no weight"]
        ends = [(margin["low"], margin["below"]), (margin["high"], margin["above"])]
        return [term["name"], f"{term['weight']:g}", *("any" if at is None else f"{at:.4g} ({by})" for at, by in ends)]

    return _table(["term", "weight", "above", "below"], map(row, report["cards"]))


def _gammas(report: Report) -> str:
    margin = report["margins"]["gamma"]
    low, high = (
        f"{limit:g} (the {end} examined)" if at is None else f"{at:.5g}" + (f" (then {by} wins)" if by else "")
        for at, by, limit, end in zip(
            (margin["low"], margin["high"]),
            (margin["below"], margin["above"]),
            margin["examined"],
            ("lowest", "highest"),
            strict=True,
        )
    )
    return f"The verdict holds for gamma from {low} to {high}."


def _warnings(report: Report) -> Iterator[str]:
    yield from report["notes"]
    yield from (f"{card['name']}: {problem}." for card in report["cards"] for problem in card["problems"])
    for behaviour in report["behaviours"]:
        if not behaviour["verified"]:
            yield f"{behaviour['name']} did what its name says from only {behaviour['as_named']} of the starts."
