"""Signs that the reward pays for something other than finishing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from assembly_lab.report.evidence import Evidence
from assembly_lab.results.summary import column, time_column

OUT_EARNING_SHARE = 0.1
LONG_SHARE, LATE_SHARE, LATE_PAY_SHARE = 0.8, 0.4, 0.2
DOMINANT_SHARE = 0.7
SLOW_EPISODES, SLOW_CORRELATION, SLOW_GAIN_SHARE = 12, 0.6, 0.1
LIMIT_SHARE = 0.25

type _Finding = tuple[bool | None, str]


@dataclass(frozen=True)
class Sign:
    """One check and what it saw."""

    name: str
    found: bool | None
    """``None`` if the result holds too little to check."""
    detail: str
    remedy: str


def hacking_signs(evidence: Evidence) -> list[Sign]:
    """Every check, whether or not it found anything."""
    return [Sign(name, *check(evidence), remedy) for name, (check, remedy) in _CHECKS.items()]


def _out_earning(evidence: Evidence) -> _Finding:
    won, lost = column(evidence.successes, "return"), np.array(column(evidence.failures, "return"))
    if not won or not len(lost):
        return None, "It needs both successes and failures, with returns."
    usual = np.median(won)
    count = int((lost > usual).sum())
    return count >= OUT_EARNING_SHARE * len(lost), (
        f"{count:,} of {len(lost):,} failures earned more than the median success ({usual:.3g}); "
        f"the best-paid earned {lost.max():.3g}."
    )


def _paid_waiting(evidence: Evidence) -> _Finding:
    """A stuck policy piles up time too. It is a hack only when the wait is paid."""
    if not evidence.traces or not evidence.terms:
        return None, "It needs traces, and a reward."
    # Where success ends no episode, a policy that has succeeded is meant to be paid for staying.
    rows = evidence.rows if time_column(evidence.rows) == "duration_s" else evidence.failures
    long = [row for row in rows if row["duration_s"] >= LONG_SHARE * evidence.manifest["episode_limit_s"]]
    traces = [trace for _, trace in evidence.traced(long) if len(trace.time_s) > 2]
    if not traces:
        return False, f"No traced episode used {LONG_SHARE:.0%} of its time."
    pay = [np.nan_to_num(np.stack(list(trace.rewards.values()))) for trace in traces]
    # The last frame is left out, as it holds the pay for the ending.
    late = [terms[:, int((1 - LATE_SHARE) * terms.shape[1]) : -1].sum(axis=1) for terms in pay]
    paid = [i for i, terms in enumerate(pay) if late[i].sum() > LATE_PAY_SHARE * np.abs(terms.sum(axis=1)).sum()]
    found = len(paid) >= 0.25 * len(traces)
    longest = evidence.longest_stage([traces[i] for i in paid] if found else traces)
    where = f" spent {longest[1]:.0%} of it in the {longest[0]} stage, and" if longest else ""
    if not found:
        return False, f"The episodes that used most of their time{where} earned little or nothing by waiting."
    rates = np.mean([late[i] / (LATE_SHARE * traces[i].time_s[-1]) for i in paid], axis=0)
    return True, (
        f"{len(paid)} of the {len(traces)} traced episodes that used most of their time{where} were still being paid "
        f"about {rates.sum():.2g} a second near the end, most of all by {evidence.terms[rates.argmax()]}."
    )


def _dominant_term(evidence: Evidence) -> _Finding:
    """The pay for success is meant to dominate, so only a term that pays on most steps counts."""
    totals, traced = _mean_pay(evidence), evidence.traced(evidence.rows)
    if len(totals) < 2 or not traced or not any(totals.values()):
        return None, "It needs traces, and two or more reward terms."
    term = max(totals, key=lambda name: abs(totals[name]))
    share = abs(totals[term]) / sum(map(abs, totals.values()))
    steady = np.mean(np.concatenate([np.append(trace.rewards[term][:-1] > 0, False) for _, trace in traced]))
    return bool(share > DOMINANT_SHARE and totals[term] > 0 and steady > 0.5), (
        f"The largest term, {term}, is {share:.0%} of all that is paid or charged, and pays on {steady:.0%} of the "
        "steps before the last."
    )


def _slower_earn_more(evidence: Evidence) -> _Finding:
    """A far start takes longer and has more progress to be paid for, so a small gain does not count."""
    time = time_column(evidence.rows)
    rows = sorted(
        (row for row in evidence.successes if None not in (row["return"], row[time])), key=lambda row: row[time]
    )
    if len(rows) < SLOW_EPISODES:
        return None, f"It needs {SLOW_EPISODES} successes."
    times, returns = np.array(column(rows, time)), np.array(column(rows, "return"))
    if not np.ptp(times) or not np.ptp(returns):
        return False, "The successes all took the same time, or all earned the same."
    quarter, correlation = len(rows) // 4, np.corrcoef(times, returns)[0, 1]
    fast, slow = returns[:quarter].mean(), returns[-quarter:].mean()
    gross = sum(abs(np.mean(column(rows, f"return_{term}"))) for term in evidence.terms)
    return bool(correlation > SLOW_CORRELATION and slow - fast > SLOW_GAIN_SHARE * gross), (
        f"The slowest quarter of the successes earned {slow:.3g}, and the fastest {fast:.3g} "
        f"(correlation with time {correlation:+.2f})."
    )


def _joint_limits(evidence: Evidence) -> _Finding:
    touched = evidence.result.summary["touched_joint_limit"]
    if not touched:
        return None, "No joint that the actions are known to drive has limits."
    common = touched["rate"] >= LIMIT_SHARE and touched["episodes"] > 1  # One episode is no pattern.
    joints = ", ".join(f"{name} in {n:,}" for name, n in evidence.result.summary.get("joints_at_limit", {}).items())
    return (
        common,
        f"{touched['episodes']:,} of {len(evidence.rows):,} episodes touched a limit{joints and f': {joints}'}.",
    )


def _mean_pay(evidence: Evidence) -> dict[str, float]:
    return {term: float(np.mean(column(evidence.rows, f"return_{term}") or [0.0])) for term in evidence.terms}


_CHECKS = {
    "Failures out-earn successes": (_out_earning, "Raise the pay for success, or cut what a failure can collect."),
    "Time piles up, and is paid": (_paid_waiting, "Pay for progress, once, and not for being close."),
    "One term dominates": (_dominant_term, "Lower that term's weight, or pay it once."),
    "Slower episodes earn more": (_slower_earn_more, "Remove what pays by the second, or charge for time."),
    "Joints at their limits": (_joint_limits, "Check whether the policy leans on a stop; charge for nearing one."),
}
