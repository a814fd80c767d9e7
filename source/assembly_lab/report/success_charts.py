"""Where success is lost: by stage, by variable and along a sweep. Each chart takes one result or several, by name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from assembly_lab.report import charts
from assembly_lab.report.charts import NEUTRAL, RATE_AXIS, SUCCESS, Chart, chart
from assembly_lab.report.evidence import Evidence
from assembly_lab.report.factors import Factor
from assembly_lab.results.sample import Sample
from assembly_lab.results.schema import Measured, SweptCondition
from assembly_lab.results.summary import column, time_column
from assembly_lab.results.sweep import measure

_MOST_STEPS = 200
_MEASURES: dict[Literal["completion_time_s", "peak_force_n"], tuple[str, str]] = {
    "completion_time_s": ("Completion time", "Mean (s)"),
    "peak_force_n": ("Peak force", "Mean (N)"),
}


def funnel_chart(results: Mapping[str, Evidence]) -> Chart | None:
    """The share of the episodes that reached each stage, and that succeeded."""
    series = []
    for index, (name, evidence) in enumerate(results.items()):
        if funnel := evidence.funnel():
            counts, total = [*funnel.values(), len(evidence.successes)], len(evidence.rows)
            inks = charts.colour(index) if len(results) > 1 else [NEUTRAL] * len(funnel) + [SUCCESS]
            shares, captions = [count / total for count in counts], [f"{count:,}" for count in counts]
            series.append(charts.bars(name, [*funnel, "(succeeded)"], shares, inks, captions))
    axis = {"range": [0, 1.02], "tickformat": ".0%"}
    return charts.bar_chart("Episodes that got this far", series, "", xaxis=axis) if series else None


def factor_charts(results: Mapping[str, Sequence[Factor]]) -> Iterator[Chart]:
    """Success against each variable that matters to any of the results, the most telling first."""
    ranked = sorted((factor for found in results.values() for factor in found), key=lambda factor: factor.p_value)
    for variable in dict.fromkeys(factor.name for factor in ranked if factor.telling):
        series = []
        for index, (name, found) in enumerate(results.items()):
            for bins in (factor.bins for factor in found if factor.name == variable):
                x, rates = [(each.low + each.high) / 2 for each in bins], [each.rate for each in bins]
                series.append(charts.estimates(name, x, rates, [each.interval for each in bins], charts.colour(index)))
        tests = [(name, f) for name, found in results.items() for f in found if f.name == variable and f.telling]
        note = ",".join(f"{f' to {name}' if name else ''} (p = {f.p_value:.2g})" for name, f in tests)
        named = any(results)
        yield chart(variable, series, "", "Success", f"Matters{note}", yaxis=RATE_AXIS, height=200, showlegend=named)


def spread_charts(results: Mapping[str, Evidence], *, forces: bool) -> Iterator[Chart]:
    """The distributions of completion time and, if ``forces`` are comparable, of peak force."""
    times = {name: column(evidence.successes, time_column(evidence.rows)) for name, evidence in results.items()}
    peaks = {name: column(evidence.rows, "peak_force_n") for name, evidence in results.items() if forces}
    for title, values, x, y in (
        ("Completion time", times, "Time (s)", "Successes done by then"),
        ("Peak force", peaks, "Force (N)", "Episodes at or under it"),
    ):
        series = []
        for index, (name, found) in enumerate(values.items()):
            if found:
                shares = np.linspace(0, 1, min(len(found), _MOST_STEPS) + 1)
                steps = np.quantile(found, np.maximum(shares - 1e-9, 0), method="inverted_cdf")
                series.append(charts.line(name, steps, shares, charts.colour(index), shape="hv"))
        if series:
            yield chart(title, series, x, y, "Further left is better.", yaxis=RATE_AXIS, showlegend=True)


def sweep_charts(results: Mapping[str, Evidence]) -> dict[str, list[Chart]]:
    """For each swept condition: success, time and force against its value."""
    sweeps = {name: evidence.result.summary.get("sweep") or {} for name, evidence in results.items()}
    standard = {
        name: measure(evidence.rows, Sample.of(evidence.result)) for name, evidence in results.items() if sweeps[name]
    }
    return {
        condition: list(_condition_charts({name: sweep.get(condition) for name, sweep in sweeps.items()}, standard))
        for condition in dict.fromkeys(condition for sweep in sweeps.values() for condition in sweep)
    }


def _condition_charts(
    results: Mapping[str, SweptCondition | None], standard: Mapping[str, Measured]
) -> Iterator[Chart]:
    marks = []
    series: dict[str, list[charts.Series]] = {field: [] for field in ("success", *_MEASURES)}
    for index, (name, condition) in enumerate(results.items()):
        if condition is None:
            continue
        measured: dict[float, Measured] = {sum(condition["standard"]) / 2: standard[name]}
        measured |= {point["value"]: point for point in condition["points"]}
        x, ink = sorted(measured), charts.colour(index)
        points = [measured[value] for value in x]
        rates, intervals = [p["success_rate"] for p in points], [p["success_interval"] for p in points]
        series["success"].append(charts.estimates(name, x, rates, intervals, ink))
        for field in _MEASURES:
            means, spans = [p[field]["mean"] for p in points], [p[field]["interval"] for p in points]
            if any(mean is not None for mean in means):
                series[field].append(charts.estimates(name, x, means, spans, ink))
        low, high = condition["standard"]
        marks.append(_mark(low, high, {"color": "#e3e7ec", "width": 3}))
        breaks = [at for at in (condition["breaks_below"], condition["breaks_above"]) if at is not None]
        marks += [_mark(at, at, {"color": ink, "width": 1, "dash": "dash"}) for at in breaks]
    yield chart("Success", series["success"], "", "", yaxis=RATE_AXIS, shapes=marks, height=200)
    for field, (title, unit) in _MEASURES.items():
        if series[field]:
            yield chart(title, series[field], "", unit, yaxis={"rangemode": "tozero"}, shapes=marks, height=200)


def _mark(low: float, high: float, outline: dict[str, object]) -> dict[str, object]:
    """A full-height line, or a shaded range."""
    place = {"x0": low, "x1": high, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    return place | {"type": "line" if low == high else "rect", "line": outline, "fillcolor": outline["color"]}
