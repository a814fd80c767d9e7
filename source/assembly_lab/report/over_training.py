"""The page that plots every checkpoint of a run over its training."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from assembly_lab.report import charts
from assembly_lab.report.charts import NEUTRAL, RATE_AXIS, SUCCESS, Chart
from assembly_lab.report.page import REPORT, render
from assembly_lab.results import over_training
from assembly_lab.results.folder import Result, write_json, write_whole
from assembly_lab.results.over_training import INDEX, OverTraining

PAGE = "checkpoints.html"
_MAX_POINTS = 2000


def write_over_training(folder: Path, found: OverTraining, example: Result, fresh: Result | None) -> None:
    """Write the page, and then ``checkpoints.json``, which marks the folder as complete."""
    page = render(
        "over_training.html.j2",
        found=found,
        say=over_training,
        charts=list(_charts(found)),
        manifest=example.manifest,
        fresh=fresh,
        report=REPORT,
    )
    write_whole(folder / PAGE, page, durable=False)
    write_json(folder / INDEX, {key: value for key, value in found.items() if key != "folder"})


def _charts(found: OverTraining) -> Iterator[Chart]:
    scores, logged, unit = found["checkpoints"], found["training_return"], found["step_unit"].capitalize()
    steps = [each["step"] for each in scores]
    end = max(1, *steps, *logged["steps"])
    axis = {"range": [-0.03 * end, 1.03 * end]}
    rates = [each["success_rate"] for each in scores]
    success = charts.estimates("Success", steps, rates, [each["success_interval"] for each in scores], SUCCESS)
    yield charts.chart("Success", [success], unit, "", "With 95% intervals", xaxis=axis, yaxis=RATE_AXIS)

    stride = 1 + len(logged["steps"]) // _MAX_POINTS
    training = charts.line("In training", logged["steps"][::stride], logged["values"][::stride], NEUTRAL, width=1)
    tested = charts.line("In the test", steps, [each["mean_return"] for each in scores], SUCCESS)
    note = "Training has exploration noise, and its own starts" if logged["steps"] else "The run has no log of its own"
    series = [training, tested | {"mode": "lines+markers"}]
    yield charts.chart("Return", series, unit, "Mean of an episode", note, xaxis=axis, showlegend=True)

    for title, label, note, estimates in (
        ("Completion time", "s", "Mean of the successes", [each["completion_time_s"] for each in scores]),
        ("Peak force", "N", "Mean of all episodes", [each["peak_force_n"] for each in scores]),
    ):
        if any(each["mean"] is not None for each in estimates):
            means, intervals = [each["mean"] for each in estimates], [each["interval"] for each in estimates]
            yield charts.chart(
                title, [charts.estimates(title, steps, means, intervals, SUCCESS)], unit, label, note, xaxis=axis
            )
