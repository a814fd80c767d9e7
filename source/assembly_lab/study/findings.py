"""What a study found, from its folder alone. :class:`Findings` is also the form of its JSON file."""

from __future__ import annotations

import itertools
import os
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assembly_lab.config.fields import Difference, bullets, differences, within
from assembly_lab.report.evidence import Evidence
from assembly_lab.report.hacks import hacking_signs
from assembly_lab.results.conditions import manifest_differences
from assembly_lab.results.folder import Result, load_result
from assembly_lab.results.schema import Manifest
from assembly_lab.results.statistics import ALPHA, Interval, holm
from assembly_lab.results.summary import column, time_column
from assembly_lab.study.curves import Curve, read_curve
from assembly_lab.study.folder import ADOPTED, Job, read_plan
from assembly_lab.study.statistics import MIN_SEEDS, gap, mean_rate_interval


@dataclass(frozen=True)
class Run:
    """One seed of a variant, or a baseline. What only a result can give is ``None`` without one."""

    seed: int | None
    status: str
    """``done``, ``crashed``, ``refused``, ``unfinished`` or ``not started``."""
    reason: str | None
    curve: Curve | None
    result: str | None = None
    """Its result folder, from the study folder."""
    successes: int | None = None
    episodes: int | None = None
    success_rate: float | None = None
    success_interval: Interval | None = None
    failure: str | None = None
    hacking_signs: dict[str, str] | None = None


@dataclass(frozen=True)
class Entry:
    """A variant or a baseline. Time, force, joint limits and failures are over the episodes of all its seeds."""

    name: str
    task: str
    policy: str | None
    overrides: list[str]
    runs: list[Run]
    success_rate: float | None
    success_interval: Interval | None
    seeds_that_succeed: int | None
    """Of the finished seeds: those with a success in the test, or in training at full difficulty."""
    median_time_s: float | None
    median_peak_force_n: float | None
    joint_limit_rate: float | None
    main_failure: str | None
    main_failure_share: float | None
    """Of all episodes."""

    @property
    def rates(self) -> list[float]:
        return [run.success_rate for run in self.runs if run.success_rate is not None]


@dataclass(frozen=True)
class Contrast:
    """``first`` minus ``second``. The numbers are ``None`` where no test could be made."""

    first: str
    second: str
    verdict: str
    """``better``, ``worse``, ``too few seeds``, ``too few episodes``, or ``not comparable``."""
    difference: float | None = None
    interval: Interval | None = None
    adjusted_p_value: float | None = None


@dataclass(frozen=True)
class Findings:
    """A study, whole or in part."""

    name: str
    protocol: str
    episodes: int
    variants: list[Entry]
    baselines: list[Entry]
    contrasts: list[Contrast]
    problems: list[str]
    """Why the study is not whole, or not one test. Empty when all is well."""
    notes: list[str]
    manifest: Manifest | None
    """Of the first result."""


def read_findings(root: Path, name: str) -> Findings:
    """Read the study ``name`` in the folder ``root``."""
    jobs = read_plan(root, name)
    results = {job.label: load_result(job.result(root)) for job in jobs if job.done(root)}
    entries, tested = [], {}
    for title in dict.fromkeys(job.name for job in jobs):
        own = [job for job in jobs if job.name == title]
        tested[title] = [results[job.label] for job in own if job.label in results]
        entries.append(_entry(own[0], [_run(root, job, results.get(job.label)) for job in own], tested[title]))
    variants, baselines = [e for e in entries if not e.policy], [e for e in entries if e.policy]
    scored = [entry for entry in variants if entry.rates]
    best = max((entry for entry in baselines if entry.rates), key=lambda entry: entry.rates[0], default=None)
    contrasts = _contrasts(list(itertools.combinations(scored, 2)), tested)
    contrasts += _contrasts([(entry, best) for entry in scored if best], tested)
    problems = [*_missing(entries), *_other_tests(results)]
    manifest = next((result.manifest for result in results.values()), None)
    protocol = os.path.basename(jobs[0].protocol)
    notes = list(_notes(list(results.values())))
    if released := dict.fromkeys(job.name for job in jobs if (job.folder(root) / ADOPTED).is_file()):
        notes.append(
            f"Runs of {', '.join(released)} were made by release 0.1.0, which kept no record of the task's code. "
            "If the task was edited between then and your upgrade, run the study with a new --output."
        )
    return Findings(name, protocol, jobs[0].episodes, variants, baselines, contrasts, problems, notes, manifest)


def _run(root: Path, job: Job, result: Result | None) -> Run:
    seed, curve = job.training.seed if job.training else None, read_curve(job.folder(root), job.success_term)
    if result is None:
        failure = job.read_failure(root)
        return Run(seed, failure["status"], failure["reason"], curve)
    evidence = Evidence(result)
    return Run(
        seed,
        "done",
        None,
        curve,
        result=result.folder.relative_to(root).as_posix(),
        successes=result.summary["successes"],
        episodes=result.summary["episodes"],
        success_rate=result.summary["success_rate"],
        success_interval=(result.summary["success_interval"][0], result.summary["success_interval"][1]),
        failure=evidence.dominant_failure(),
        hacking_signs={sign.name: sign.detail for sign in hacking_signs(evidence) if sign.found},
    )


def _entry(job: Job, runs: list[Run], results: Sequence[Result]) -> Entry:
    rows = [row for result in results for row in result.episodes]
    done = [run for run in runs if run.result]
    rates = [result.summary["success_rate"] for result in results]
    failed = (" at ".join(filter(None, (row["outcome"], row["stage"]))) for row in rows if not row["success"])
    failure, count = next(iter(Counter(failed).most_common(1)), (None, 0))
    times, forces = column([row for row in rows if row["success"]], time_column(rows)), column(rows, "peak_force_n")
    limits = column(rows, "touched_joint_limit")
    return Entry(
        name=job.name,
        task=job.task,
        policy=job.policy,
        overrides=job.overrides,
        runs=runs,
        success_rate=statistics.fmean(rates) if rates else None,
        success_interval=runs[0].success_interval if job.policy else mean_rate_interval(rates, _episodes(results)),
        seeds_that_succeed=sum(map(_ever_succeeds, done)) if done and not job.policy else None,
        median_time_s=statistics.median(times) if times else None,
        median_peak_force_n=statistics.median(forces) if forces else None,
        joint_limit_rate=statistics.fmean(limits) if limits else None,
        main_failure=failure,
        main_failure_share=count / len(rows) if count else None,
    )


def _episodes(results: Sequence[Result]) -> float:
    """What one run's episodes are worth as independent ones. Those that share an env's draw are worth fewer."""
    return min((r.summary.get("effective_episodes", len(r.episodes)) for r in results), default=0)


def _ever_succeeds(run: Run) -> bool:
    trained = run.curve and run.curve.starts != "perhaps eased" and run.curve.steps_to_first_success
    return bool(run.successes or trained)


def _contrasts(pairs: Sequence[tuple[Entry, Entry]], tested: dict[str, list[Result]]) -> list[Contrast]:
    """Test pairs, allowing for their number."""
    found, gaps = {}, {}
    for a, b in pairs:
        first, *others = results = [*tested[a.name], *tested[b.name]]
        if any(_conditions(first, other) for other in others):
            found[a.name, b.name] = Contrast(a.name, b.name, "not comparable")
        elif any(len(entry.rates) < MIN_SEEDS and not entry.policy for entry in (a, b)):
            difference = statistics.fmean(a.rates) - statistics.fmean(b.rates)
            found[a.name, b.name] = Contrast(a.name, b.name, "too few seeds", difference)
        else:
            gaps[a.name, b.name] = gap(a.rates, b.rates, _episodes(results))
    for (names, each), p_value in zip(gaps.items(), holm([each.p_value for each in gaps.values()]), strict=True):
        verdict = "better" if each.difference > 0 else "worse"
        if p_value >= ALPHA:
            verdict = "too few seeds" if each.mostly_seeds else "too few episodes"
        found[names] = Contrast(*names, verdict, each.difference, each.interval, p_value)
    return [found[a.name, b.name] for a, b in pairs]


def _conditions(first: Result, other: Result) -> list[Difference]:
    return manifest_differences(first.manifest, other.manifest)[0]


def _missing(entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        for status, reason in dict.fromkeys((run.status, run.reason) for run in entry.runs if not run.result):
            seeds = [str(run.seed) for run in entry.runs if (run.status, run.reason) == (status, reason)]
            which = "" if entry.policy else f", seed{'s' * (len(seeds) > 1)} {', '.join(seeds)}"
            yield f"{entry.name}{which}: {status}. {reason or ''}".strip()


def _other_tests(results: dict[str, Result]) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    first = next(iter(results), "")
    for label, result in results.items():
        if conditions := _conditions(results[first], result):
            labels.setdefault(bullets(conditions), []).append(label)
    for listed, which in labels.items():
        yield f"Not comparable: the test of {'; '.join(which)} differs from that of {first}:\n{listed}"


def _notes(results: Sequence[Result]) -> Iterator[str]:
    if len({tuple(column(result.episodes, "start_id")) for result in results}) > 1:
        yield "The runs did not all meet the same starts."
    software = [result.manifest["software"] for result in results]
    changed = {d.field for other in software for d in differences(software[0], other)}
    if changed := {field for field in changed if not within(field, ("commit", "uncommitted_changes"))}:
        yield f"The runs were not all evaluated with the same software: {', '.join(sorted(changed))}."
