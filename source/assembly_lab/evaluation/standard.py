"""How a test departs from its task's standard one, and where the policy's training went beyond it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping

from assembly_lab.config.data import active, manager_terms, plain
from assembly_lab.config.fields import Difference, brief, condensed, differences, section, value_at
from assembly_lab.config.overrides import resolve_configs
from assembly_lab.config.table import CONDITIONS, Role, env_differences
from assembly_lab.contract import DELAY
from assembly_lab.results.schema import TestRecord
from assembly_lab.runtime.conditions import apply_protocol, validate
from assembly_lab.runtime.protocol import STANDARD, Protocol, load_protocol
from assembly_lab.runtime.setup import Setup
from assembly_lab.runtime.start_event import RANGE_KINDS, START_EVENT

_VARIABLES = f"env.events.{START_EVENT}.params."
_ROUNDING = 1e-4
"""The shipped protocols write pi to five digits."""


def describe_test(setup: Setup) -> TestRecord:
    """Set the test against the task's own config under ``nominal``. The seed and the episode count are free."""
    env = plain(setup.env_cfg)
    found = [*_changed_config(setup, env), *_unread_noise(setup)]
    wider = list(_wider_in_training(setup.run.env, env)) if setup.run and setup.run.env else []
    return {"standard": not found, "differences": found, "wider_in_training": wider}


def _changed_config(setup: Setup, env: Mapping[str, object]) -> Iterator[str]:
    config = resolve_configs(setup.task, ())[0]
    standard = apply_protocol(config, setup.task, load_protocol(STANDARD), ())
    validate(config)
    if setup.success_term != "success" and "success" in manager_terms(config, "terminations"):
        what = setup.criterion.spec if setup.criterion else f"the term {setup.success_term}"
        yield f"success is {what}, and not the task's own"
    elif setup.criterion and setup.criterion.when:
        yield f"success is {setup.criterion.spec}, met {'once' if setup.criterion.when == 'once' else 'at the end'}"
    yield from _changed_protocol(standard, setup.protocol)
    if dropped := manager_terms(config, "curriculum").keys() - manager_terms(setup.env_cfg, "curriculum").keys():
        yield f"the curriculum is off for {', '.join(sorted(dropped))}"
    changed = env_differences(plain(config), env, CONDITIONS | {Role.VISUAL})
    # A spawner holds a copy of env.parts.
    changed = [d for d in changed if not _alike(d.left, d.right) and ".spawn.parts" not in d.field]
    if type(config.sim.physics) is not type(setup.env_cfg.sim.physics):
        engines = (type(each.sim.physics).__name__.removesuffix("Cfg") for each in (setup.env_cfg, config))
        yield "the engine is {} (standard: {})".format(*engines)
        changed = [d for d in changed if not d.field.startswith("env.sim.physics")]
    sections = [d for d in changed if isinstance(d.left, Mapping) or isinstance(d.right, Mapping)]
    yield from condensed(sections)
    yield from _values((d for d in changed if d not in sections and not d.field.endswith(DELAY)), "standard")


def _changed_protocol(standard: Protocol, protocol: Protocol) -> Iterator[str]:
    if protocol.action_mode != standard.action_mode:
        yield f"actions are {protocol.action_mode}"
    if protocol.action_delay_steps != standard.action_delay_steps:
        yield from _values([Difference(DELAY, standard.action_delay_steps, protocol.action_delay_steps)], "standard")
    if noise := differences(standard.observation_noise, protocol.observation_noise):
        yield "observation noise is " + ", ".join(f"{_text(d.right)} on {d.field}" for d in noise)


def _unread_noise(setup: Setup) -> Iterator[str]:
    """A camera student does not read the terms that a protocol for its teacher disturbs."""
    if groups := setup.checkpoint and setup.checkpoint.groups:
        read = {name for group in groups for name in active(manager_terms(setup.env_cfg, "observations").get(group))}
        if unread := [name for name in setup.protocol.observation_noise if name not in read]:
            yield f"this policy does not read {', '.join(unread)}, so that noise does not reach it"


def _wider_in_training(trained: Mapping[str, object], tested: Mapping[str, object]) -> Iterator[str]:
    """The ranges of training that reach outside the test's, and the randomisation that only training had."""
    wider, trained = [], plain(trained)
    for found in (*env_differences(tested, trained, {Role.TEST}), *_widened(trained, tested)):
        field, test, training = found
        if _is_range(test) and _is_range(training):
            (low, high), (first, last) = _ends(test), _ends(training)
            if (first < low and not _alike(first, low)) or (last > high and not _alike(last, high)):
                wider.append(found)
        elif test is None and isinstance(training, Mapping) and not field.startswith("env.terminations"):
            yield f"only training had {field}"
        elif field.endswith(".enable_corruption") and training and _has_noise(trained, field):
            yield f"only training had the noise of {field.rpartition('.')[0]}"
    yield from _values(wider, "in the test")


def _widened(trained: Mapping[str, object], tested: Mapping[str, object]) -> Iterator[Difference]:
    """The start variables for which a curriculum term of training had ``ranges`` of its own."""
    for term in section(trained, "curriculum").values():
        for name, bounds in section(term, "params.ranges").items():
            for field in (f"{_VARIABLES}{kind}.{name}" for kind in RANGE_KINDS):
                if in_test := value_at({"env": tested}, field):
                    yield Difference(field, in_test, bounds)


def _has_noise(env: Mapping[str, object], switch: str) -> bool:
    group = section({"env": env}, switch.rpartition(".")[0])
    return any(value_at(term, "noise") for term in group.values())


def _values(found: Iterable[Difference], other: str) -> Iterator[str]:
    for field, left, right in found:
        name = field.rpartition(".")[2] if field.startswith(_VARIABLES) else field
        yield f"{name} is {_text(right)} ({other}: {_text(left)})"


def _is_range(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(isinstance(end, int | float) for end in value)


def _ends(pair: object) -> list[float]:
    assert isinstance(pair, list | tuple)
    return list(pair)


def _alike(left: object, right: object) -> bool:
    if _is_range(left) and _is_range(right):
        return all(map(_alike, _ends(left), _ends(right)))
    return isinstance(left, float) and isinstance(right, float) and math.isclose(left, right, rel_tol=_ROUNDING)


def _text(value: object) -> str:
    if _is_range(value):
        return " to ".join(dict.fromkeys(f"{end:g}" for end in _ends(value)))
    return f"{value:g}" if isinstance(value, float) else brief(value)
