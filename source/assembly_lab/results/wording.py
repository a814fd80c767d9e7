"""Results and comparisons in the words that the terminal and the pages share."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from string import Template

from assembly_lab.config.fields import bullets, condensed, section
from assembly_lab.results.comparison import SAME_WITHIN, Change, Comparison, JudgedChange
from assembly_lab.results.folder import Result
from assembly_lab.results.sample import Sample
from assembly_lab.results.schema import Manifest, Share, Spread
from assembly_lab.results.sweep import breaking_point

_EPISODES_SHOWN = 20
_GAINS = ("faster", "gentler")
_HOW_OFTEN = {"better": "more", "worse": "less"}
_MOST_UNBALANCED = 0.01
_LEAST_P = 0.002
"""A randomisation test cannot resolve a p-value much below this."""


def verdict(c: Comparison) -> str:
    """What differs in success, time and force, in a sentence or two."""
    found = [change.verdict for change in (c.completion_time_s, c.peak_force_n) if change and _differs(change)]
    mixed = len({word in _GAINS for word in found}) > 1
    manner = (" but " if mixed else " and ").join(found)
    if c.verdict != "cannot tell":
        also = f", and is {manner}" if manner else ""
        return f"{c.candidate} is {c.verdict} than {c.baseline}. It succeeds {_HOW_OFTEN[c.verdict]} often{also}."
    reason = f"about {c.episodes_needed:,} episodes would" if c.episodes_needed else "the success rates are equal"
    if not manner:
        return f"{c.candidate} against {c.baseline}: cannot tell; {reason}."
    success = f". On success: cannot tell; {reason}" if c.episodes_needed else ", and succeeded as often"
    return f"{c.candidate} is {manner} than {c.baseline}{success}."


def details(c: Comparison, *, adjusted: bool) -> Iterator[str]:
    """The grounds of a verdict, line by line. ``adjusted`` says that there were other candidates."""
    low, high = (100 * bound for bound in c.success_difference_interval)
    holm = f" ({c.adjusted_p_value:.3g} allowing for the other candidates)" if adjusted else ""
    yield f"Success: {100 * c.success_difference:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"
    yield f"Test: p = {c.p_value:.3g}{holm}, {c.pairing}"
    for winner, episodes in ((c.candidate, c.gained), (c.baseline, c.lost)):
        if episodes:
            listed = ", ".join(map(str, episodes[:_EPISODES_SHOWN])) + ", ..." * (len(episodes) > _EPISODES_SHOWN)
            yield f"Won only by {winner} ({len(episodes)}): episodes {listed}"
    if time := c.completion_time_s:
        yield f"Completion time: {_judged(c, time, 's', 'starts from which both succeeded')}"
    else:
        yield "Completion times are not compared, because there are too few successes."
    if force := c.peak_force_n:
        yield f"Peak force: {_judged(c, force, 'N', 'starts')}"
        if c.verdict != "cannot tell" and force.verdict == ("gentler" if c.verdict == "worse" else "rougher"):
            yield "The forces include the failures, which may be gentle only because they never got as far."
    elif not c.same_force:
        yield "Forces are not compared, because they were measured in different ways."
    if c.returns:
        yield f"Return: {c.returns.mean:+.3g} ({_interval(c.returns)})"
    if not c.same_reward:
        yield "Returns are not compared, because the rewards differ."
    if c.differences:
        yield f"What differs ({c.baseline} -> {c.candidate}):"
        yield from bullets(condensed(c.differences)).splitlines()


def _differs(change: JudgedChange) -> bool:
    return change.verdict not in ("same", "cannot tell")


def _judged(c: Comparison, change: JudgedChange, unit: str, starts: str) -> str:
    if change.verdict == "same":
        return f"the same, to within {SAME_WITHIN:.0%}"
    words = f"{c.candidate} is {change.verdict}" if _differs(change) else "cannot tell"
    if _differs(change) and change.pairs:
        words += f", on {change.lower_in if change.mean < 0 else change.higher_in:,} of the {change.pairs:,} {starts}"
    p = f"p = {change.adjusted_p_value:.2g}" if change.adjusted_p_value >= _LEAST_P else f"p < {_LEAST_P}"
    means = f"{change.baseline_mean:.3g} -> {change.baseline_mean + change.mean:.3g} {unit}"
    return f"{words}. Mean {means} ({change.mean:+.3g}, {_interval(change)}, {p})"


def _interval(change: Change) -> str:
    return f"95% interval {change.interval[0]:+.3g} to {change.interval[1]:+.3g}"


def definitions(meanings: Mapping[str, str], params: Mapping[str, object]) -> dict[str, str]:
    """The parts of a success criterion in words, with the success term's parameters in place of each ``$name``."""
    values = {name: f"{value:.3g}" if isinstance(value, float) else value for name, value in params.items()}
    return {part: Template(meaning).safe_substitute(values) for part, meaning in meanings.items()}


def success_parts(manifest: Manifest) -> dict[str, str]:
    """The definitions that a result's task gave."""
    meanings = manifest["traces"].get("criterion_meanings", {}) if "traces" in manifest else {}
    return definitions(meanings, manifest["success_criterion"]["params"])


def shaping_note(rewards: object) -> str | None:
    """Why some terms' totals are negative, if a config's ``rewards``, as plain data, has potential-based shaping."""
    terms = [section(rewards, name) for name in rewards] if isinstance(rewards, Mapping) else []
    if not any(term.get("weight") and str(term.get("func")).endswith(":potential_shaping") for term in terms):
        return None
    return (
        "Shaping totals are negative by design: a step pays gamma * new progress - old progress, "
        "and termination sets progress to 0."
    )


def measures(result: Result, *, returns: bool = True) -> dict[str, str]:
    """Each measure's label and value."""
    summary, manifest = result.summary, result.manifest
    low, high = summary["success_interval"]
    lines = {
        "Policy": manifest["policy"]["name"],
        "Protocol": f"{manifest['protocol']}, seed {manifest['seed']}",
        **({"Test": "the task's standard one"} if (summary.get("test") or {"standard": False})["standard"] else {}),
        **{label: "\n".join(lines) for label, lines in caveats(result).items()},
        "Success": _success(result),
        "95% interval": f"{low:.1%} to {high:.1%}",
        "Completion time (s)": _spread(summary["completion_time_s"]),
        "Peak force (N)": _spread(summary["peak_force_n"]),
    }
    if summary["over_safe_force"]:
        lines[f"Over {summary['safe_force_n']:g} N"] = _share(summary["over_safe_force"])
    lines |= {f"Peak {name}": _spread(spread) for name, spread in summary["measures"].items()}
    if summary["touched_joint_limit"]:
        lines["Touched a joint limit"] = _share(summary["touched_joint_limit"])
        if joints := summary.get("joints_at_limit"):
            lines["Touched a joint limit"] += f": {_counts(joints)}"
    if signal := summary.get("success_signal"):
        wrong = f"{signal['false_alarms']} false alarms, {signal['missed']} missed"
        lines["Success signal right"] = f"{_share(signal['right'])}; {wrong}"
    lines["Outcomes"] = _counts(summary["outcomes"])
    if summary["stages"]:
        lines["Furthest stage"] = _counts(summary["stages"])
    if returns and summary["return"]["mean"] is not None:
        lines["Mean return"] = f"{summary['return']['mean']:.4g}"
    lines |= {f"Sweep of {name}": breaking_point(found) for name, found in (summary.get("sweep") or {}).items()}
    return lines


def caveats(result: Result) -> dict[str, list[str]]:
    """What a reader must know before quoting the figures, by heading. Empty for a plain, standard test."""
    summary, sample, found = result.summary, Sample.of(result), {}
    if result.manifest["policy"]["kind"] == "expert":
        found["True state"] = ["The expert reads it, so its score says nothing about pose error or sensor noise."]
    if test := summary.get("test"):
        found |= {"Not the standard test": test["differences"], "Wider in training": test["wider_in_training"]}
    if unfinished := summary.get("unfinished_training"):
        found["Unfinished training"] = [unfinished]
    if share := summary.get("success_at_start"):
        found["Success at the start"] = [f"It held at {share:.0%} of the starts, before the policy acted."]
    if forces_in_doubt(result):
        share = result.manifest["unbalanced_force_share"]
        found["Force in doubt"] = [f"{share:.0%} of it does not fit the motion. PhysX on a GPU can read it too high."]
    if sample.envs_differ:
        effect = "The release that wrote this favoured the quick ones: evaluate again."
        if sample.envs:
            effect = f"Each of the {sample.envs:,} weighs the same, and the episodes are worth "
            effect += f"{summary.get('effective_episodes', 0):,.0f} independent ones."
        found["Envs differ"] = [f"By {', '.join(sample.envs_differ)}. {effect}"]
    return {label: lines for label, lines in found.items() if lines}


def forces_in_doubt(result: Result) -> bool:
    """Whether more than a little of the contact force could not be checked against Newton's second law."""
    return result.manifest.get("unbalanced_force_share", 0.0) > _MOST_UNBALANCED


def _success(result: Result) -> str:
    won, total, rate = result.summary["successes"], result.summary["episodes"], result.summary["success_rate"]
    return f"{won}/{total} = {rate:.1%}" if math.isclose(rate, won / total) else f"{rate:.1%} by env; {won}/{total}"


def _spread(spread: Spread) -> str:
    return "-" if spread["max"] is None else "median {median:.2f}, p95 {p95:.2f}, max {max:.2f}".format(**spread)


def _share(share: Share) -> str:
    return f"{share['episodes']} ({share['rate']:.1%})"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count)
