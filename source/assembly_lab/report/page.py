"""Writing ``report.html`` for one result, and the page that compares several."""

from __future__ import annotations

import base64
import itertools
import statistics
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

import jinja2

from assembly_lab.errors import PROGRAM, DiskFull, InputError, disk_full, quoted
from assembly_lab.report import charts, reward_charts, success_charts
from assembly_lab.report.evidence import Evidence
from assembly_lab.report.examples import replay_command, representatives, swept_failure, video_path
from assembly_lab.report.factors import factors, without_effect
from assembly_lab.report.hacks import hacking_signs
from assembly_lab.results import wording
from assembly_lab.results.comparison import Comparison
from assembly_lab.results.folder import Result, write_whole
from assembly_lab.results.summary import column
from assembly_lab.results.sweep import breaking_point
from assembly_lab.results.traces import spans

REPORT = "report.html"


def write_report(result: Result) -> Path:
    """Write the folder's ``report.html`` from the folder alone, and return its path."""
    try:
        page = render("report.html.j2", **_diagnosis(Evidence(result)))
    except (KeyError, jinja2.UndefinedError) as error:
        raise InputError(f"A file in {result.folder} lacks {error}. Restore what `evaluate` wrote.") from error
    return _save(
        result.folder / REPORT,
        page,
        f"The result lacks only its page. Write that with: {PROGRAM} report {quoted(result.folder)}",
    )


def write_comparison(results: Sequence[Result], comparisons: Sequence[Comparison], path: Path | None = None) -> Path:
    """Write the page for a baseline and its candidates. No other page is overwritten.

    Args:
        results: The baseline first.
        comparisons: One for each candidate.
        path: A new file; by default ``compare.html``, or the next free number, in the last result's folder.
    """
    evidence = {str(result.folder): Evidence(result) for result in results}
    same_reward = all(comparison.same_reward for comparison in comparisons)
    mixed = {name: factors(each.result) for name, each in evidence.items() if each.successes and each.failures}
    page = render(
        "compare.html.j2",
        results=evidence,
        comparisons=comparisons,
        measures=[wording.measures(each.result, returns=same_reward) for each in evidence.values()],
        spreads=list(success_charts.spread_charts(evidence, forces=all(each.same_force for each in comparisons))),
        signs={name: hacking_signs(each) for name, each in evidence.items()},
        funnel=success_charts.funnel_chart(evidence),
        pay=_pay_chart(evidence) if same_reward else None,
        factors=mixed,
        factor_charts=list(success_charts.factor_charts({name: mixed.get(name, []) for name in evidence})),
        sweeps=success_charts.sweep_charts(evidence),
    )
    if path is None:
        names = ("compare.html" if n == 1 else f"compare_{n}.html" for n in itertools.count(1))
        path = next(free for name in names if _can_hold(free := results[-1].folder / name, page))
    elif not _can_hold(path, page):
        raise InputError(f"{path} already exists, and is never overwritten. Choose another --output.")
    return _save(path, page)


def _diagnosis(evidence: Evidence) -> dict[str, object]:
    result, found, alone = evidence.result, factors(evidence.result), {"": evidence}
    examples = []
    for index, titles in representatives(evidence).items():
        trace, video = evidence.traces.get(index), video_path(result.folder, index)
        examples.append(
            {
                "titles": titles,
                "row": result.episodes[index],
                "charts": list(reward_charts.episode_charts(trace, result.manifest["stages"])) if trace else [],
                "video": base64.b64encode(video.read_bytes()).decode() if video.is_file() else None,
            }
        )
    return {
        "evidence": evidence,
        "result": result,
        "summary": result.summary,
        "manifest": result.manifest,
        "signs": hacking_signs(evidence),
        "funnel": success_charts.funnel_chart(alone),
        "terms": list(reward_charts.term_charts(evidence)),
        "returns": list(reward_charts.return_charts(evidence)),
        "critic": reward_charts.critic_chart(evidence),
        "factors": found,
        "factor_charts": list(success_charts.factor_charts({"": found})),
        "sweeps": success_charts.sweep_charts(alone),
        "examples": examples,
        "swept_failure": swept_failure,
    }


def _pay_chart(results: dict[str, Evidence]) -> charts.Chart | None:
    series = []
    for index, (name, each) in enumerate(results.items()):
        means = [statistics.fmean(column(each.rows, f"return_{term}") or [0.0]) for term in each.terms]
        series.append(charts.bars(name, each.terms, means, charts.colour(index)))
    return charts.bar_chart("Each term's pay", series, "Mean over all episodes") if series[0]["y"] else None


def render(template: str, **values: object) -> bytes:
    """One of ``templates/`` as a page that needs no other file."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"spans": spans, "breaking_point": breaking_point, "median": statistics.median}
    environment.globals |= {"replay_command": replay_command, "wording": wording, "column": column}
    environment.globals |= {"without_effect": without_effect}
    plotly = resources.files("plotly").joinpath("package_data", "plotly.min.js").read_text(encoding="utf-8")
    return environment.get_template(template).render(plotly=plotly, **values).encode(errors="replace")


def _can_hold(path: Path, page: bytes) -> bool:
    return not path.exists() or (path.is_file() and path.read_bytes() == page)


def _save(path: Path, page: bytes, remedy: str = "Repeat the command.") -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, page, durable=False)
    except OSError as error:
        if cause := disk_full(error):
            raise DiskFull(f"{cause} Free some space. {remedy}") from error
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return path
