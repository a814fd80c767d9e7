"""What counts as success where no termination term says so: ``--success`` and ``--success_when``."""

from __future__ import annotations

import operator
import pkgutil
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from assembly_lab.config.data import manager_terms, plain
from assembly_lab.config.fields import suggestion
from assembly_lab.errors import InputError
from assembly_lab.results.schema import Criterion as CriterionRecord

if TYPE_CHECKING:
    import torch
    from isaaclab.envs import ManagerBasedRLEnv, ManagerBasedRLEnvCfg

type SuccessFunction = Callable[[ManagerBasedRLEnv], torch.Tensor]
"""Whether the job is done in each env, as it stands now; a (num_envs,) mask."""

LOGGED = "Metrics/success_rate"
HOW_TO_CHOOSE = (
    "Name a termination term with --success_term, or a criterion with --success: a command's metric, as in "
    "'ee_pose.position_error<0.05', or a function of the env, as in my_module:is_done."
)
COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_THRESHOLD = re.compile(rf"(?:Metrics/)?(\w+)[./](\w+)\s*({'|'.join(COMPARISONS)})\s*({_NUMBER})")


class Threshold(NamedTuple):
    command: str
    metric: str
    comparison: str
    value: float

    def __str__(self) -> str:
        return f"{self.command}.{self.metric}{self.comparison}{self.value!r}"


@dataclass(frozen=True)
class Criterion:
    """A test of success that ends no episode."""

    kind: Literal["logged", "metric", "function"]
    spec: str
    """As ``--success`` takes it."""
    when: Literal["once", "end"] | None = None
    """``None`` for what the task logs, which follows the task's own rule."""
    thresholds: tuple[Threshold, ...] = ()
    function: SuccessFunction | None = None

    def record(self, env_cfg: ManagerBasedRLEnvCfg) -> CriterionRecord:
        """For the manifest."""
        params = {"when": self.when} if self.when else dict(_success_settings(plain(env_cfg), "env"))
        return {"term": self.spec, "func": self.kind, "params": dict(params), "kind": self.kind}


def choose(
    env_cfg: ManagerBasedRLEnvCfg, term: str | None, success: str | SuccessFunction | None, when: str | None
) -> Criterion | None:
    """The criterion that the user's options mean; ``None`` if success is a termination term."""
    if when not in (None, "once", "end"):
        raise InputError(f"--success_when is {when!r}. Choose once or end.")
    if success is not None and term is not None:
        raise InputError("Give either --success or --success_term, not both.")
    if success is None and (term not in (None, "success") or "success" in manager_terms(env_cfg, "terminations")):
        return None  # Such success ends the episode, so it is met once and at the end.
    if success is None or success in ("logged", LOGGED):
        if when:
            raise InputError(
                f"The task's own rule decides when its {LOGGED} counts. --success_when needs a criterion that can be "
                f"watched. {HOW_TO_CHOOSE}"
            )
        return Criterion("logged", LOGGED)
    chosen: Literal["once", "end"] = "end" if when == "end" else "once"
    if not isinstance(success, str):
        named = success if hasattr(success, "__qualname__") else type(success)
        return Criterion("function", f"{named.__module__}:{named.__qualname__}", chosen, function=success)
    if re.fullmatch(r"[\w.]+:[\w.]+", spec := success.strip()):
        return Criterion("function", spec, chosen, function=_imported(spec))
    thresholds = tuple(sorted(_threshold(part.strip(), env_cfg) for part in re.split(r",|\band\b", spec)))
    return Criterion("metric", ",".join(map(str, thresholds)), chosen, thresholds)


def _imported(name: str) -> SuccessFunction:
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {name}: {error}. Its module must be installed, or on PYTHONPATH.") from error
    if not callable(function):
        raise InputError(f"{name} is not a function. --success takes one from the env to a mask of the envs.")
    return function


def _threshold(text: str, env_cfg: ManagerBasedRLEnvCfg) -> Threshold:
    if not (match := _THRESHOLD.fullmatch(text)):
        raise InputError(f"{text!r} is not a criterion. {HOW_TO_CHOOSE}")
    if match[1] not in (commands := manager_terms(env_cfg, "commands")):
        raise InputError(f"The task has no command {match[1]!r}. {suggestion(match[1], commands)}")
    return Threshold(match[1], match[2], match[3], float(match[4]))


def _success_settings(node: object, field: str) -> Iterator[tuple[str, object]]:
    for key, item in node.items() if isinstance(node, Mapping) else ():
        if "success_threshold" in key and isinstance(item, int | float):
            yield f"{field}.{key}", item
        yield from _success_settings(item, f"{field}.{key}")
