"""Result folders whose episodes are made up, so that a page's right reading is known. The journal writes them."""

import numpy as np

from assembly_lab.results import load_result
from assembly_lab.results.folder import FORMAT_VERSION, write_json
from assembly_lab.results.journal import Journal
from assembly_lab.results.scene import SCENE, write_scene
from assembly_lab.results.traces import LAYOUT, MAX_SAMPLE, Keeper, draft_path

RATE_HZ, LIMIT_STEPS, VARIABLES, BODIES = 15, 150, 15, 16
SHAPING = "assembly_lab.mdp.rewards:potential_shaping"


def episode(
    steps=30,
    success=True,
    *,
    guide=-0.01,
    bonus=10.0,
    stage=2,
    outcome=None,
    at_limit=0,
    path=None,
    home=False,
    force=0,
):
    """One that is paid ``guide`` on every step and ``bonus`` for success, and spends its time in ``stage``.

    ``path`` gives its stage on each step in place of that, ``home`` holds the criterion's part throughout, and
    ``force`` adds to its peak force.
    """
    return locals()


def stuck(**changes):
    return episode(**{"steps": LIMIT_STEPS, "success": False, "stage": 1, **changes})


def write_result(
    folder,
    count,
    choose,
    *,
    stages=("far", "near", "in"),
    name="policy",
    term="guide",
    bare=False,
    seed=0,
    terms=(),
    **offered,
):
    """``choose(index, variables)`` gives each episode. A ``bare`` task has no reward, force, joints or critic.

    ``terms`` are further reward terms, of shaping that pays nothing. ``offered`` adds to the layout of the traces.
    """
    names, terms = [f"v{i}_m" for i in range(VARIABLES)], [] if bare else [term, "success", *terms]
    manifest = _manifest(count, name, list(stages), names, terms, bare)
    journal, sample = Journal(folder), min(count, MAX_SAMPLE)
    layout = {"sample": sample, "steps_per_frame": 1, "critic": not bare, "criterion": ["home"], **offered}
    with journal.claim(manifest, resume=False):
        rows, plans, keeper = [], [], Keeper(sample)
        for index, values in enumerate(np.random.default_rng(seed).random((count, VARIABLES)).tolist()):
            plans.append(plan := choose(index, values))
            rows.append(_row(index, plan, manifest) | dict(zip(names, values, strict=True)))
            keeper.consider(rows[-1])
        for index in keeper.kept:
            np.save(draft_path(journal.partial, index), _frames(plans[index], rows[index], len(terms)))
        layout |= {"bodies": [f"body{i}" for i in range(BODIES)], "sensed_bodies": [], "view_direction": [1, 1, 1]}
        write_json(journal.partial / LAYOUT, {"format_version": FORMAT_VERSION, "traces": layout})
        write_scene(journal.partial / SCENE, [])
        journal.append(rows)
        journal.finish(manifest)
    return load_result(folder)


def _row(index, plan, manifest):
    won, bare = int(plan["success"]), not manifest["reward_terms"]
    pay = [plan["guide"] * plan["steps"], plan["bonus"] * won] + [0.0] * len(manifest["reward_terms"])
    outcome = plan["outcome"] or ("success" if won else "time_out")
    return {
        "episode": index,
        "start_id": f"s{index}",
        "success": won,
        "terminated": int(outcome != "time_out"),
        "truncated": int(outcome == "time_out"),
        "outcome": outcome,
        "stage": manifest["stages"][plan["stage"]] if manifest["stages"] else None,
        "duration_s": plan["steps"] / RATE_HZ,
        "steps": plan["steps"],
        "peak_force_n": None if bare else 5.0 + plan["force"] + index * 7919 % 1009 / 100,
        "touched_joint_limit": None if bare else plan["at_limit"],
        "return": None if bare else sum(pay),
        **{f"return_{term}": value for term, value in zip(manifest["reward_terms"], pay, strict=False)},
    }


def _frames(plan, row, terms):
    steps = np.arange(1, plan["steps"] + 1)
    done = (steps == steps[-1]) * plan["success"]
    pay = [np.full(len(steps), plan["guide"]), plan["bonus"] * done, *[0 * steps] * terms][:terms]
    stage = plan["path"] or 0 * steps + plan["stage"]
    columns = [steps, (row["peak_force_n"] or 0) * steps / steps[-1], stage, steps / 10, *pay, done | plan["home"]]
    return np.column_stack([*columns, np.zeros((len(steps), 7 * BODIES))]).astype(np.float32)


def _manifest(count, name, stages, variables, terms, bare):
    agent = None if bare else {"algorithm": {"gamma": 0.98}}
    return {
        "format_version": FORMAT_VERSION,
        "task": "Task",
        "created": "2027-01-01T00:00:00+00:00",
        "num_envs": 4,
        "processes": 1,
        "physics_rate_hz": 120.0,
        "policy": {
            "kind": "callable",
            "checkpoint": None,
            "checkpoint_from_result": None,
            "sha256": None,
            "name": name,
            "agent": agent,
            "trained_with": {},
        },
        "protocol": "quick",
        "episodes": count,
        "seed": 0,
        "action_mode": "deterministic",
        "episode_limit_s": LIMIT_STEPS / RATE_HZ,
        "control_rate_hz": RATE_HZ,
        "starts": dict.fromkeys(variables, (0, 1)),
        "randomisation": {},
        "observation_noise": {},
        "action_delay_steps": [0, 0],
        "starts_controlled": True,
        "start_event": "start",
        "success_criterion": {"term": "success", "func": "task:success", "params": {"reach_m": 0.002}},
        "endings": {outcome: {"kind": "termination", "meaning": name} for outcome in ("time_out", "dropped")},
        "stages": stages,
        "measures": [],
        "reward_terms": terms,
        "force_sensor": None if bare else "part_contact",
        "safe_force_n": None,
        "sensors": [],
        "overrides": [name],
        "notes": [name],
        "device": "cpu",
        "backend": "ovphysx",
        "software": {},
        "env": {"rewards": {term: {"func": SHAPING, "weight": 1.0} for term in terms[2:]}},
    }
