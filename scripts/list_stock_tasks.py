"""List each of Isaac Lab's own tasks with whether `assembly-lab evaluate` can score it, and why not.

No simulator starts and nothing is downloaded. Each task goes through the checks that the evaluator makes before it
launches, and its source is searched for what it logs.
"""

from __future__ import annotations

import argparse
import inspect
import pkgutil
from collections import Counter

import gymnasium as gym

from assembly_lab.config.data import agents_of, is_direct, manager_terms, members
from assembly_lab.config.overrides import find_task
from assembly_lab.errors import InputError
from assembly_lab.runtime.criterion import LOGGED
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import Setup, prepare

NO_SUCCESS = "it defines no success; give one with --success"


def mentions_success(code: object) -> bool:
    """Whether a class or one of its bases writes the key."""
    code = pkgutil.resolve_name(str(code)) if isinstance(code, str) else code
    classes = code.__mro__ if isinstance(code, type) else ()
    return any(f'"{LOGGED}"' in inspect.getsource(each) for each in classes if each.__module__.startswith("isaaclab"))


def logs_success(setup: Setup) -> bool:
    """Whether the env or one of its terms does. A term whose thresholds are all unset does not."""
    for manager in ("commands", "rewards", "events", "terminations"):
        for term in manager_terms(setup.env_cfg, manager).values():
            settings = members(term) | members(getattr(term, "params", None))
            thresholds = [value for key, value in settings.items() if key.endswith("success_threshold")]
            is_set = not thresholds or any(value is not None for value in thresholds)
            if is_set and mentions_success(settings.get("class_type") or settings.get("func")):
                return True
    return mentions_success(gym.spec(setup.task).entry_point)


def judge(task: str) -> tuple[str, str]:
    """How the task is scored, or ``no``; and what else there is to say."""
    try:
        setup = prepare(Request(task, policy="zero", device="cpu"))
        how = "termination" if setup.success_term else "logged" if logs_success(setup) else "no"
    except InputError as error:
        return "no", " ".join(str(error).split()).replace(task, "it")
    except ImportError as error:
        return "no", f"it needs a package that is not installed: {error}"
    if how == "no":
        return how, NO_SUCCESS
    notes = ["direct"] * is_direct(setup.env_cfg) + ["multi-agent"] * bool(agents_of(setup.env_cfg))
    if terms := manager_terms(setup.env_cfg, "curriculum"):
        notes.append(f"its curriculum ({', '.join(terms)}) must follow the clock, or be set by overrides")
    return how, "; ".join(notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help="default: all")
    find_task("Isaac-Cartpole")
    stock = [
        name for name, spec in gym.registry.items() if "isaaclab_tasks" in str(spec.kwargs.get("env_cfg_entry_point"))
    ]
    counts: Counter[str] = Counter()
    for task in parser.parse_args().tasks or sorted(stock):
        how, note = judge(task)
        counts["no success defined" if note == NO_SUCCESS else how] += 1
        print(f"{task}\t{how}\t{note}", flush=True)
    print(f"{counts.total()} tasks: " + ", ".join(f"{name} {count}" for name, count in counts.most_common()))


if __name__ == "__main__":
    main()
