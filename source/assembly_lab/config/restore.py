"""Putting the settings that a run or a manifest saved back onto a task's config.

Only plain values are copied. A function or a class comes from the task's own presets, or not at all.
"""

from __future__ import annotations

import copy
import dataclasses
import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from assembly_lab.config.data import PARTS_SOURCE, plain
from assembly_lab.config.fields import brief, bullets, value_at, within
from assembly_lab.config.mismatches import Comparer, Kind, Mismatch
from assembly_lab.config.presets import DEFAULT, Alternatives, TaskPresets, are_alike, selected_name
from assembly_lab.config.sources import MADE_FOR, Saved, Source, source_for
from assembly_lab.config.table import ENGINE, WORLD, Role
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnvCfg

_CLOCK = ("env.decimation", "env.sim.dt")
_DERIVED_LAST = ("env.scene", "env.events")
"""Validation fills in fields of these sections from the others, such as each spawner's copy of the parts."""
_NEEDED = WORLD | {Role.INTERFACE}
"""Without these as they were, the episodes would be other ones. Any other setting that cannot be restored is noted."""


class Restoration:
    """Builds a task's configs with what was saved, and then says what it did.

    Args:
        presets: The task's.
        saved: The run's settings, a manifest's, or both. No two decide the same role.
        selections: The presets that the user typed, which win.
        typed: The user's other overrides. The caller applies them afterwards.
    """

    def __init__(
        self, presets: TaskPresets, saved: Sequence[Saved], selections: Sequence[str], typed: Mapping[str, object]
    ) -> None:
        self._presets, self._selections, self._typed = presets, list(selections), typed
        self.env_cfg, self.agent_cfg = presets.resolve(selections)
        self.sources = [source_for(each, presets, plain(self.env_cfg)) for each in saved]
        self._inferred: dict[str, tuple[str, Source]] = {}
        self._typed_presets = ["env.parts"] if f"env{PARTS_SOURCE}" in typed else []
        """The fields at which the user chose other presets or parts than were saved, and so all that lies inside."""
        self._restored: list[tuple[Mismatch, Source]] = []

        self._engine = self._choose_engine()
        presets.choose(self._pick)
        self._refuse_half_a_preset()
        if inferred := [f"{field}={name}" for field, (name, _) in self._inferred.items()]:
            self.env_cfg, self.agent_cfg = presets.resolve([*selections, *self._engine, *inferred])
        self._restore_values(last=False)
        self._keep_control_rate()
        self._restore_values(last=True)

    def as_overrides(self) -> list[str]:
        """What a user would type to get what was restored. Call it once the typed overrides are applied."""
        values = (f"{m.field}={_as_typed(m.saved)}" for m, _ in self._still_restored())
        return [*(override for override, _ in self._inferred_overrides()), *values]

    def departures(self, source: Source) -> list[Mismatch]:
        """How the config, as it is now, departs from what a source saved."""
        found = self._mismatches(self.env_cfg, Comparer(source.covers, {}), source)
        same_rate = math.isclose(_period(plain(self.env_cfg)), _period(source.saved.env))
        return [m for m in found if not (m.field == "env.decimation" and same_rate)]

    def notes(self) -> Iterator[str]:
        """A sentence for each setting that was restored, and for each in which the config is not the run's."""
        for override, source in self._inferred_overrides():
            yield f"Restored {override} from the {source.saved.name}."
        for m, source in self._still_restored():
            yield f"Restored {m.field}={brief(m.saved)} from the {source.saved.name} (the task has {brief(m.live)})."
        for source in (source for source in self.sources if source.saved.name == "run"):
            whole = dataclasses.replace(source, saved=dataclasses.replace(source.saved, roles=source.saved.reported))
            for m in self.departures(whole):
                if m.kind is Kind.UNKNOWN:
                    yield f"The run saved {m.field}, which the task does not have; it is ignored."
                else:
                    yield f"Using {m.field}={brief(m.live)}, but the run was trained with {brief(m.saved)}."
            if not math.isclose(now := _period(plain(self.env_cfg)), then := _period(source.saved.env)):
                yield f"The policy acts {1 / now:.4g} times a second, but was trained at {1 / then:.4g}."
            if source.foreign and (others := self._other_scene(whole)):
                yield f"The run was trained on {source.saved.task}. Here it has this task's {', '.join(others)}."

    def _choose_engine(self) -> list[str]:
        """An engine's name also selects what the task needs elsewhere in order to run on that engine."""
        for field, alternatives in self._presets.groups.items():
            source = self._source_of(ENGINE)
            if source and field != "env" and within(ENGINE, [field]):
                name = source.nearest_preset(field, alternatives, self._typed)
                if name != DEFAULT and not selected_name(self._selections, field, alternatives):
                    self._inferred[field] = (name, source)
                    return [f"presets={name}"]
        return []

    def _pick(self, field: str, alternatives: Alternatives) -> str:
        typed, source = selected_name(self._selections, field, alternatives), self._source_of(field)
        standing = typed or selected_name(self._engine, field, alternatives) or DEFAULT
        nearest = source.nearest_preset(field, alternatives, self._typed) if source else standing
        if source is None or are_alike(alternatives[nearest], alternatives.get(standing)):
            return standing
        # A setting of the scene that is named after an engine follows the engine that runs.
        engines = self._presets.groups.get(ENGINE, {}).keys() - {DEFAULT}
        if typed or (source.role(field) is Role.SCENE and nearest in engines):
            self._typed_presets.append(field)
            return standing
        if field in self._presets.chained:
            return standing  # Its plain values are restored like any others.
        self._inferred[field] = (nearest, source)
        return nearest

    def _refuse_half_a_preset(self) -> None:
        """A preset that sets both the parts and their success criterion may or may not mean a looser test."""
        for field, (name, source) in self._inferred.items():
            if source.role(field) is not Role.SCENE or name == DEFAULT or self._engine == [f"presets={name}"]:
                continue
            left = [
                where
                for where in self._presets.fields_of(name)
                if source.role(where) is Role.TEST
                and where not in self._inferred
                and not selected_name(self._selections, where, self._presets.groups[where])
            ]
            if left and source.saved.name == "run":
                raise InputError(
                    f"The run was trained with presets={name}, which sets the scene and also the test "
                    f"({', '.join(left)}). To use both, add presets={name} to the command. To keep the task's standard "
                    f"test, add {shlex.join(f'{where}={DEFAULT}' for where in left)}"
                )

    def _restore_values(self, *, last: bool) -> None:
        for source in self.sources:

            def covers(field: str, source: Source = source) -> bool:
                in_turn = within(field, _DERIVED_LAST) == last
                return in_turn and source.covers(field) and not within(field, self._typed_presets)

            found = self._mismatches(self.env_cfg, Comparer(covers, self._typed), source)
            self._refuse([m for m in found if self._is_lacking(m, source)], source)
            for mismatch in found:
                if mismatch.can_restore and not any(key.startswith(f"{mismatch.field}.") for key in self._typed):
                    mismatch.restore()
                    self._restored.append((mismatch, source))

    def _mismatches(self, env_cfg: ManagerBasedRLEnvCfg, comparer: Comparer, source: Source) -> list[Mismatch]:
        """Those that validation would not close by itself. Settings are saved after it has derived its fields."""
        if not (found := comparer.mismatches(env_cfg, source.saved.env, "env")):
            return []
        derived = _validated(env_cfg) or _validated(self._presets.resolve(self._selections)[0]) or env_cfg
        remaining = {mismatch.field for mismatch in comparer.mismatches(derived, source.saved.env, "env")}
        return [mismatch for mismatch in found if mismatch.field in remaining]

    def _is_lacking(self, mismatch: Mismatch, source: Source) -> bool:
        role = source.role(mismatch.field)
        is_sensor = role is Role.INTERFACE and mismatch.field.count(".") == 2 and within(mismatch.field, ["env.scene"])
        unrestorable = mismatch.kind in (Kind.CODE, Kind.UNFIT)
        return unrestorable and role in _NEEDED and not is_sensor and not within(mismatch.field, self._typed)

    def _refuse(self, lacking: list[Mismatch], source: Source) -> None:
        if not lacking:
            return
        name = source.saved.name
        lines = (f"{m.field}: the {name} has {brief(m.saved)}, the task has {brief(m.live)}" for m in lacking)
        if all(m.kind is Kind.CODE and m.saved and not str(m.saved).startswith(".../") for m in lacking):
            words = shlex.join(f"{m.field}={_as_typed(m.saved)}" for m in lacking)
            remedy = f"A file may not choose code or files. If you trust these, add to the command: {words}"
        elif source.foreign and name == "run" and source.saved.lends_scene:
            remedy = f"Train a teacher on this task's state task, or derive the student's from {source.saved.task}."
        elif source.foreign:
            remedy = f"Run it on its own task, with --task {source.saved.task}."
        else:
            remedy = "Pass the --task that it was made on, with that task's config as it was then."
        if all(source.role(m.field) in WORLD for m in lacking):
            remedy += "\nTo use the task's own scene instead, `assembly-lab evaluate` takes --scene task."
        raise InputError(f"The {name} has settings that this task's config cannot take:\n{bullets(lines)}\n{remedy}")

    def _keep_control_rate(self) -> None:
        """On another time step than the policy's own, the decimation changes so that its control period does not."""
        source = self._source_of("env.decimation") or next(iter(self.sources), None)
        if source is None or any(field in self._typed for field in _CLOCK):
            return
        period, dt = _period(source.saved.env), self.env_cfg.sim.dt
        ticks = max(1, round(period / dt))
        if math.isclose(ticks * dt, period, rel_tol=1e-3):
            self.env_cfg.decimation = ticks
        elif (clock := self._source_of("env.sim.dt")) and clock is not source and not clock.foreign:
            raise InputError(
                f"The policy acts every {period:.6g} s, which is not a whole number of the {clock.saved.name}'s "
                f"physics steps of {dt:.6g} s. To run it at the nearest rate, add env.decimation={ticks}."
            )
        else:
            self.env_cfg.sim.dt = value_at(source.saved.env, "sim.dt")
            self.env_cfg.decimation = value_at(source.saved.env, "decimation")

    def _source_of(self, field: str) -> Source | None:
        return next((source for source in self.sources if source.role(field) in source.saved.roles), None)

    def _inferred_overrides(self) -> list[tuple[str, Source]]:
        """As ``presets=name`` where that says the same."""
        overrides = {}
        for field, (name, source) in self._inferred.items():
            shared = [where for where in self._presets.fields_of(name) if source.role(where) in MADE_FOR]
            whole = name != DEFAULT and all(self._inferred.get(where, ("",))[0] == name for where in shared)
            is_engine = self._engine == [f"presets={name}"]
            overrides[f"{'physics' if is_engine else 'presets' if whole else field}={name}"] = source
        return list(overrides.items())

    def _still_restored(self) -> list[tuple[Mismatch, Source]]:
        """Less those that a typed override, the control rate or validation has changed again."""
        if not self._restored:
            return []
        final = _validated(self.env_cfg) or self.env_cfg
        changed = {
            source.saved.name: [m.field for m in Comparer(source.covers, {}).mismatches(final, source.saved.env, "env")]
            for source in self.sources
        }
        return [
            (mismatch, source)
            for mismatch, source in self._restored
            if not within(mismatch.field, [*changed[source.saved.name], *self._typed])
        ]

    def _other_scene(self, source: Source) -> list[str]:
        at_home = dataclasses.replace(source, foreign=False)
        found = (m.field for m in self.departures(at_home) if source.role(m.field) in WORLD)
        return list(dict.fromkeys(".".join(field.split(".")[:3]) for field in found if not source.covers(field)))


def _validated(env_cfg: ManagerBasedRLEnvCfg) -> ManagerBasedRLEnvCfg | None:
    """A copy with its derived fields; ``None`` if it is not valid as it stands."""
    env_cfg = copy.deepcopy(env_cfg)
    try:
        env_cfg.validate()
    except (TypeError, ValueError):
        return None
    return env_cfg


def _period(env: Mapping[str, object]) -> float:
    """The control period (s)."""
    dt, decimation = value_at(env, "sim.dt"), value_at(env, "decimation")
    if not (isinstance(dt, int | float) and isinstance(decimation, int) and 0 < dt * decimation < math.inf):
        raise InputError(f"sim.dt is {brief(dt)} and decimation is {brief(decimation)}. Both must be above 0.")
    return dt * decimation


def _as_typed(value: object) -> str:
    return "null" if value is None else str(value)
