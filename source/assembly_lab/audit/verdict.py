"""When the rollouts are too little for a verdict."""

from __future__ import annotations

import shlex

from assembly_lab.audit.exact.report import ExactReport
from assembly_lab.audit.plan import STAND_STILL
from assembly_lab.audit.returns import Returns, solved_at_start
from assembly_lab.config.fields import bullets
from assembly_lab.runtime.search_result import SEARCH


def why_no_reference(returns: Returns, success_term: str | None) -> str | None:
    """Why the clean finish cannot stand for doing the task, if it cannot. Without it nothing can be compared."""
    finish, clean = returns.finish, returns.clean
    episodes, starts = finish.trajectories.episodes, len(returns.clean)
    other_term = "or name the term that means success with --success_term"
    if 2 * clean.sum() < starts and not returns.survival and (solved := int(solved_at_start(episodes).sum())):
        return (
            f"There is no finish to compare with: success already holds after the first step from {solved} of "
            f"{starts} starts. Start the episodes further from the goal, {other_term}."
        )
    if 2 * clean.sum() < starts:
        return (
            f"There is no clean finish to compare with: {finish.behaviour.description} succeeded from "
            f"{int(episodes.success.sum())} of {starts} starts, {int(clean.sum())} within the safe "
            "force. Check the overrides, or give a checkpoint that finishes with --finish."
        )
    if success_term and not returns.survival and (episodes.steps[clean] == len(finish.trajectories.rewards)).all():
        return (
            f"There is no finish to compare with: {success_term} fired only as the time ran out. "
            f"Raise env.episode_length_s, {other_term}. If the task is to last, set TaskOffer.survival."
        )
    return None


def why_no_pass(returns: Returns) -> str | None:
    """Why it would prove nothing that no behaviour beat finishing, if it would not."""
    missed = [other for other in returns.others if not other.verified]
    cheats = [other for other in returns.others if other.behaviour.name != STAND_STILL]
    for other in missed:
        if other.behaviour.name == STAND_STILL and 2 * other.trajectories.episodes.success.sum() > len(other.as_named):
            return (
                "Standing still succeeds, so success does not show that the task was done. Check the starts and "
                f"--success_term. If zero actions move your robot, give the task its own behaviour {STAND_STILL}."
            )
    searchable = all(other.behaviour.name != SEARCH for other in cheats)
    more = f"{'--search, ' * searchable}a --checkpoint that fails, or a script of your own (TaskOffer.behaviours)"
    enough = any(other.verified and other.groups for other in cheats)
    if missed:
        lines = (
            f"{m.behaviour.name} ({m.behaviour.description}): {int(m.as_named.sum())} of {len(m.as_named)}"
            for m in missed
        )
        skip = shlex.quote(",".join(other.behaviour.name for other in missed))
        return (
            "Nothing beat finishing, but these behaviours did what their names say from too few starts for a pass:\n"
            f"{bullets(lines)}\nCheck the overrides, or go without them: add --skip {skip}"
            + ("" if enough else f" and, in their place, {more}.")
        )
    if not enough:
        finished = "".join(f" {other.behaviour.name} never fell short of finishing." for other in cheats)
        tried = "Only standing still" if len(cheats) < len(returns.others) else "Nothing"
        return f"{tried} was compared with finishing, which is too little for a pass.{finished} Add {more}."
    return None


def why_model_objects(exact: ExactReport | None) -> str | None:
    """A script carries a cheat out less well than a learner would, so its falling short does not clear the reward."""
    if exact is None or exact["finishes"]:
        return None
    return (
        f"In the small model the best policy {exact['outcome']}, and does not finish. Its script earned less than "
        "finishing in the simulator, but a learner may do better. Change the reward until the model's optimum finishes."
    )
