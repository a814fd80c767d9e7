"""Writing a study's page, its Markdown table and its JSON file."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from assembly_lab.errors import InputError
from assembly_lab.report import charts
from assembly_lab.report.charts import NEUTRAL, RATE_AXIS, Chart, Series
from assembly_lab.report.page import REPORT, render
from assembly_lab.results.folder import FORMAT_VERSION, write_json, write_whole
from assembly_lab.study import wording
from assembly_lab.study.findings import Entry, Findings


def write_findings(root: Path, findings: Findings) -> Path:
    """Write the three files afresh, and return the page's path."""
    curves = [_curve_chart(entry, findings) for entry in findings.variants]
    page = render(
        "study.html.j2", study=findings, say=wording, seeds=_seed_chart(findings), curves=curves, report=REPORT
    )
    data = {"format_version": FORMAT_VERSION, **dataclasses.asdict(findings)}
    del data["manifest"]
    try:
        write_json(root / f"{findings.name}.json", data)
        write_whole(root / f"{findings.name}.md", wording.markdown(findings).encode(errors="replace"))
        write_whole(path := root / f"{findings.name}.html", page, durable=False)
    except OSError as error:
        raise InputError(f"Cannot write to {root}: {error.strerror}.") from error
    return path


def _seed_chart(findings: Findings) -> Chart | None:
    """Each mean with its interval, and each seed beside it."""
    entries = [entry for entry in (*findings.variants, *findings.baselines) if entry.rates]
    series = []
    for x, entry in enumerate(entries):
        ink = NEUTRAL if entry.policy else charts.colour(findings.variants.index(entry))
        mean = charts.estimates(entry.name, [x], [entry.success_rate], [entry.success_interval], ink)
        series.append(mean | {"marker": {"size": 9}})
        if not entry.policy:
            beside = [x + 0.1 + 0.2 * i / len(entry.rates) for i in range(len(entry.rates))]
            marker = {"color": ink, "symbol": "circle-open", "size": 7}
            seeds = [f"seed {run.seed}" for run in entry.runs if run.result]
            dots = charts.line(entry.name, beside, entry.rates, ink)
            series.append(dots | {"mode": "markers", "marker": marker, "text": seeds})
    names = {"tickvals": list(range(len(entries))), "ticktext": [charts.text(entry.name) for entry in entries]}
    axis = names | {"range": [-0.5, len(entries) - 0.5], "showgrid": False, "zeroline": False}
    note = "The mean with its 95% interval; a ring is one seed"
    layout = {"xaxis": axis, "yaxis": RATE_AXIS, "showlegend": False, "height": 260}
    return charts.chart("Success in the test", series, "", "", note, **layout) if series else None


def _curve_chart(entry: Entry, findings: Findings) -> Chart | None:
    series: list[Series] = []
    for index, run in enumerate(entry.runs):
        if run.curve and run.curve.steps:
            name, steps, ink = f"seed {run.seed}", run.curve.steps, charts.colour(index)
            series.append(charts.line(name, steps, run.curve.success, ink))
            if eased := run.curve.success_at_any_start:
                series.append(charts.line(name, steps, eased, ink, dash="dot", width=1) | {"showlegend": False})
    if not series:
        return None
    longest = max(run.curve.env_steps for each in findings.variants for run in each.runs if run.curve)
    dotted = any(run.curve and run.curve.success_at_any_start for run in entry.runs)
    note = "Solid: full-difficulty starts. Dotted: eased ones too" if dotted else "All starts"
    layout = {"xaxis": {"range": [0, longest]}, "yaxis": RATE_AXIS, "showlegend": True}
    return charts.chart(entry.name, series, "Env-steps", "Success in training", note, **layout)
