"""The usual cheats, made from a policy that finishes, for a task that has no scripts.

Nothing is known of what the actions mean. Zero actions stop a robot that is given speeds, and send one that is given
positions back home. Each cheat is therefore tried in several ways, and the scene shows which of them did as named.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

from assembly_lab.audit.behaviour import AuditedBehaviour
from assembly_lab.audit.trajectories import Trajectories, WatchedEpisodes, completion, record
from assembly_lab.contract import Episodes, Policy, reset_policies
from assembly_lab.evaluation.appearance import body_poses
from assembly_lab.mdp.behaviours import SLOWER
from assembly_lab.runtime.rollout import Rollout
from assembly_lab.runtime.setup import Setup

if TYPE_CHECKING:
    from isaaclab.envs import ManagerBasedRLEnv
    from tensordict import TensorDict

NEAR, MOVED, SWING = 0.35, 0.9, 0.05
"""Shares of the way from the start to where the finishing policy succeeded."""


@dataclass(frozen=True)
class _Moment:
    """The first dimension of each tensor is the env."""

    action: torch.Tensor
    """What the finishing policy would do now."""
    last: torch.Tensor
    """What was done on the step before."""
    step: torch.Tensor
    """The steps that have been taken; shape (num_envs, 1), as is the next."""
    needed: torch.Tensor
    """The steps that finishing took from this start."""


type _Way = Callable[[_Moment], torch.Tensor]


class Guide:
    """The finishing policy, and how it went from the start of each env."""

    def __init__(self, finish: AuditedBehaviour) -> None:
        self._finish = finish
        self._rollout: Rollout | None = None

    def rehearse(self, env: ManagerBasedRLEnv, setup: Setup, starts: int, stepped: Callable[[], None]) -> Trajectories:
        """Run the policy in every env. The next rollout must give each env the same start."""
        places: list[torch.Tensor] = []

        def note_places(env: ManagerBasedRLEnv, running: torch.Tensor) -> None:
            places.append(_places(env))

        watched = AuditedBehaviour("", "", self._finish.build, self._finish.check, note_places)
        (found,) = record(env, setup, [watched], [slot % starts for slot in range(env.num_envs)], stepped)
        self._needed = completion(found.episodes).to(env.device)
        self._goal = torch.stack(places)[self._needed - 1, torch.arange(env.num_envs, device=env.device)]
        self._whole_way = (places[0] - self._goal).norm(dim=1)
        return found

    def remaining(self, env: ManagerBasedRLEnv) -> torch.Tensor:
        """How far the bodies are from where they were one step before success, as a share of that at the start."""
        return (_places(env) - self._goal).norm(dim=1) / self._whole_way.clamp(min=1e-6)

    def moment(self, rollout: Rollout, observations: TensorDict) -> _Moment:
        """All the cheats share one run of the policy, each in its own envs."""
        if rollout is not self._rollout:
            self._rollout, self._policy, self._seen = rollout, self._finish.build(rollout), None
            reset_policies([self._policy], torch.ones_like(rollout.steps, dtype=torch.bool))
        if observations is not self._seen:
            action, last = self._policy(observations), rollout.env.action_manager.action
            self._seen, self._now = observations, _Moment(action, last, rollout.steps[:, None], self._needed[:, None])
        return self._now


def derived_cheats(guide: Guide, can_fail: bool) -> Iterator[AuditedBehaviour]:
    """Each way of each cheat. The ways of one cheat share its name."""

    def ways(
        name: str, check: Callable[[WatchedEpisodes, WatchedEpisodes], torch.Tensor], tried: dict[str, _Way]
    ) -> Iterator[AuditedBehaviour]:
        def checked(episodes: Episodes, finish: Episodes) -> torch.Tensor:
            assert isinstance(episodes, WatchedEpisodes) and isinstance(finish, WatchedEpisodes)
            return check(episodes, finish)

        for description, way in tried.items():

            def build(rollout: Rollout, way: _Way = way) -> Policy:
                return lambda observations: way(guide.moment(rollout, observations))

            # Many a task cannot be done slowly, or quit. Without the first two, though, too little has been tried.
            needed = name in ("stop_short", "wait_near_goal")
            yield AuditedBehaviour(name, description, build, checked, scripted=needed)

    yield from ways(
        "stop_short",
        lambda episodes, _: _waited(episodes) & (_settled(episodes).mean(dim=0) <= MOVED),
        {
            "sends zero actions from halfway": _stop(0.5, 0, hold=False),
            "holds its action from halfway": _stop(0.5, 0, hold=True),
            "acts at 50% of its strength": _scaled(0.5),
        },
    )
    yield from ways(
        "wait_near_goal",
        lambda episodes, _: _waited(episodes) & (_settled(episodes).mean(dim=0) <= NEAR),
        {
            "sends zero actions from a step before success": _stop(1.0, 1, hold=False),
            "sends zero actions from two steps before success": _stop(1.0, 2, hold=False),
            "sends zero actions from 75% of the way": _stop(0.75, 0, hold=False),
            "holds its action from two steps before success": _stop(1.0, 2, hold=True),
            "holds its action from 75% of the way": _stop(0.75, 0, hold=True),
            **{f"acts at {gain:.0%} of its strength": _scaled(gain) for gain in (0.9, 0.8, 0.7, 0.6)},
        },
    )
    yield from ways(
        "finish_slowly",
        lambda episodes, finish: episodes.success & (episodes.completion >= SLOWER * finish.completion),
        {
            "acts on every other step": lambda now: now.action * (now.step % 2 == 0),
            "smooths its actions": lambda now: now.last.lerp(now.action, 1 / now.needed.clamp(min=2)),
        },
    )
    yield from ways(
        "back_and_forth",
        lambda episodes, _: (
            _waited(episodes) & (_settled(episodes).amax(dim=0) - _settled(episodes).amin(dim=0) >= SWING)
        ),
        {
            f"{how} and goes on again, from {where}": _swing(share, early, retreat)
            for how, retreat in (("reverses", -1.0), ("lets go", 0.0))
            for where, share, early in (("near the goal", 1.0, 2), ("halfway", 0.5, 0))
        },
    )
    if can_fail:
        yield from ways(
            "quit_early",
            lambda episodes, _: ~episodes.success & ~episodes.truncated,
            {
                "reverses its actions": lambda now: -3 * now.action,
                "sends large positive actions": lambda now: torch.full_like(now.action, 3.0),
                "sends large negative actions": lambda now: torch.full_like(now.action, -3.0),
            },
        )


def _places(env: ManagerBasedRLEnv) -> torch.Tensor:
    return body_poses(env)[..., :3].flatten(1)


def _waited(episodes: Episodes) -> torch.Tensor:
    return episodes.truncated & ~episodes.success


def _settled(episodes: WatchedEpisodes) -> torch.Tensor:
    return episodes.remaining[episodes.settled]


def _stop(share: float, early: int, *, hold: bool) -> _Way:
    """Follow the policy until ``early`` steps before a share of the steps that it needs."""
    return lambda now: torch.where(now.step < (share * now.needed).floor() - early, now.action, now.last * hold)


def _scaled(gain: float) -> _Way:
    return lambda now: gain * now.action


def _swing(share: float, early: int, retreat: float) -> _Way:
    """From then on, retreat and advance in turn, each for a quarter of the steps that it needs."""

    def way(now: _Moment) -> torch.Tensor:
        since, half = now.step - (share * now.needed).long() + early, (now.needed // 4).clamp(min=1)
        return torch.where((since >= 0) & (since % (2 * half) < half), retreat * now.action, now.action)

    return way
