"""What a task may offer to the evaluator and the audit, which never import a task themselves.

A task opts in by adding ``assembly_lab_entry_point="module:NAME"`` to the keyword arguments of its Gymnasium
registration, where ``NAME`` is a :class:`TaskOffer`. Every field is optional.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import gymnasium as gym

if TYPE_CHECKING:
    import torch
    from isaaclab.envs import ManagerBasedRLEnv
    from tensordict import TensorDict

OFFER_KEY = "assembly_lab_entry_point"
CARD_ATTRIBUTE = "reward_card"
DELAY = "action_delay_steps"
"""A protocol's key for the delay. A task with a start variable of this name delays its own actions."""
SHARED_STATE = "state"
"""The observation group that holds a multi-agent task's state. :func:`agent_group` names the others."""

type Policy = Callable[[TensorDict], torch.Tensor]
"""Observation groups in, actions of shape (num_envs, action_dim) out.

A policy with memory also has ``reset(dones)``, which is called with a (num_envs,) mask: of every env before the
first step, and after each step of the envs whose episode ended.
"""


def agent_group(agent: str) -> str:
    """The observation group of one agent of a multi-agent task. The group ``policy`` has them all in a row."""
    return f"agent_{agent}"


@dataclass(frozen=True)
class RewardCard:
    """What a reward term claims about itself. The audit checks the claims against rollouts.

    Use a card as a decorator on the term's function or class.
    """

    measured: str
    """What the term measures, and how."""

    low: float
    high: float
    """With :attr:`low`, the range of the term before its weight, per :attr:`per`."""

    per: Literal["step", "second"] = "second"
    """``second`` for a rate, as Isaac Lab takes every term; ``step`` for one that divides ``step_dt`` out."""

    discrete: bool = False

    paid: str = ""
    """How the measurement becomes pay, where that is not obvious."""

    harder: str = ""
    """How the term is made gradually harder to earn, if it is."""

    potential: Callable[..., torch.Tensor] | None = None
    """For a term that pays ``gamma * phi(s') - phi(s)``: ``phi``, with the term's own arguments."""

    def __call__[Term](self, term: Term) -> Term:
        setattr(term, CARD_ATTRIBUTE, self)
        return term


@dataclass(frozen=True)
class Episodes:
    """What one behaviour did from each start. The last dimension of every tensor is the start."""

    success: torch.Tensor
    truncated: torch.Tensor
    steps: torch.Tensor

    force_n: torch.Tensor
    """The peak force in each step, shape (steps, starts); zero if the task has no force sensor."""

    stage: torch.Tensor
    """The stage after each step, shape (steps, starts); -1 once the episode has ended."""

    criterion: dict[str, torch.Tensor]
    """Each part of the success criterion after each step, shape (steps, starts)."""

    settled: slice
    """The last steps before the time limit. A behaviour that is cut off is valued as if it repeated them."""

    @property
    def peak_force_n(self) -> torch.Tensor:
        return self.force_n.amax(dim=0)


@dataclass(frozen=True)
class Behaviour:
    """A way of acting that should earn less than a clean finish."""

    name: str
    description: str

    policy: Callable[[ManagerBasedRLEnv], Policy]
    """Builds a policy for all the envs, of which the audit uses some. Its clock is ``env.episode_length_buf``."""

    check: Callable[[Episodes, Episodes], torch.Tensor] = lambda episodes, finish: ~episodes.success
    """From its episodes and those of the clean finish: whether it did what its name says, shape (starts,)."""

    interfere: Callable[[ManagerBasedRLEnv, torch.Tensor], None] | None = None
    """For what no script can do through the actions: called before each step, with the ids of its running envs."""


@dataclass(frozen=True)
class SmallModel:
    """A small instance of a task, for ``audit --exact``. Each move takes one control step, and has one result.

    The first dimension of every tensor is the state. The model holds no reward: the task's own terms price its moves.
    """

    coordinates: Mapping[str, torch.Tensor]
    """What tells the states apart, with the unit in the name. The picture's axes are the first two."""

    moves: tuple[str, ...]
    """Their names. A tie goes to the earlier move, so put first the one that stays put."""

    successors: torch.Tensor
    """The state to which each move leads, shape (states, moves). A blocked move leads to the state that it left."""

    endings: Mapping[str, torch.Tensor]
    """By a termination term's name: the moves on which it fires, shape (states, moves). Success must be one of them."""

    starts: torch.Tensor
    """A mask of the states in which an episode may begin."""

    readings: Mapping[str, torch.Tensor]
    """What reward terms can read in each state, by its path from the env, such as ``scene.puck.data.root_pos_w.torch``.

    A term that reads anything else cannot be priced, and is left out.
    """

    locate: Callable[[], torch.Tensor]
    """The state that each env of the simulator is nearest to now, shape (num_envs,)."""

    follow: Callable[[torch.Tensor], Policy]
    """From a move for each state, builds a policy that makes those moves in the simulator."""

    interfere: Callable[[torch.Tensor, torch.Tensor], None] | None = None
    """For a move that no action can make: called before each step, with some envs' ids and their moves."""


@dataclass(frozen=True)
class TaskOffer:
    """A task's knowledge of itself."""

    expert: Callable[[ManagerBasedRLEnv], Policy] | None = None
    """Builds the scripted expert, which reads the true state and acts through the task's own actions."""

    stages: tuple[str, ...] = ()
    """The stages of the job, in order."""

    stage: Callable[[ManagerBasedRLEnv], torch.Tensor] | None = None
    """Index into :attr:`stages` of the stage that each env is attempting now, shape (num_envs,)."""

    criterion: Callable[[ManagerBasedRLEnv], dict[str, torch.Tensor]] | None = None
    """Each named part of the success criterion, as it stands now; (num_envs,) masks."""

    measures: Callable[[ManagerBasedRLEnv], dict[str, torch.Tensor]] | None = None
    """Further quantities whose peak over an episode is reported; (num_envs,) each, with the unit in the name."""

    safe_force_n: float | None = None
    """The contact force that the part tolerates."""

    limit_joints: dict[str, str] | None = None
    """The joints for which touching a limit counts, as an articulation's name to a pattern. By default, those
    that the actions drive.
    """

    pretrained: Path | None = None
    """The run folder of the shipped checkpoint."""

    survival: bool = False
    """Whether the job is to last: success holds from the start, or is the time limit passing with no failure."""

    teacher_task: str | None = None
    """For a task whose agent is a student: the task whose shipped policy teaches it by default."""

    behaviours: tuple[Behaviour, ...] = ()
    """For the audit. One named ``finish`` or ``stand_still`` replaces its own: the expert, and zero actions."""

    cards: Mapping[str, RewardCard | Mapping[str, object]] = field(default_factory=dict)
    """By a reward term's name: its card, or the fields in which it differs from the card on its function."""

    action_names: tuple[str, ...] = ()
    """A label for each action, for driving by hand."""

    baseline: Callable[[ManagerBasedRLEnv], Policy] | None = None
    """Builds a classical controller that reads only the policy's observations, for ``--policy baseline``."""

    success_signal: Callable[[ManagerBasedRLEnv], tuple[torch.Tensor, torch.Tensor]] | None = None
    """Where the policy now says that the job is done, and where that is so; two (num_envs,) masks."""

    criterion_meanings: Mapping[str, str] = field(default_factory=dict)
    """Each part of :attr:`criterion` in words. ``$name`` stands for that parameter of the success term."""

    carrying_stages: tuple[str, ...] = ()
    """The stages in which the hand holds a part. To fall back from one, to a stage that is not one, is to lose it."""

    peak_force: Callable[[ManagerBasedRLEnv], torch.Tensor] | None = None
    """The largest load (N) in the last control step, (num_envs,), where the ``part_contact`` sensor alone is not it."""

    instruction: str = ""
    """The job in one sentence, as a person would ask for it. Datasets carry it."""

    small_model: Callable[[ManagerBasedRLEnv], SmallModel] | None = None
    """Builds the model that ``audit --exact`` solves."""

    rest: Callable[[ManagerBasedRLEnv, torch.Tensor], None] | None = None
    """Is given a mask of the envs that have no episode left, whenever it changes. It may stop simulating them.

    The task's termination terms then no longer reset those envs.
    """


def reset_policies(policies: Iterable[Policy], dones: torch.Tensor) -> None:
    """Tell those of the policies that have a memory which episodes ended."""
    for policy in policies:
        if reset := getattr(policy, "reset", None):
            reset(dones)


def task_offer(task: str) -> TaskOffer:
    """Return the offer of a registered task, or an empty one if it makes none."""
    entry_point = gym.spec(task).kwargs.get(OFFER_KEY)
    return pkgutil.resolve_name(entry_point) if entry_point else TaskOffer()
