"""The fields of ``manifest.json`` and ``summary.json``. docs/result-format.md says what each means.

A field is ``NotRequired`` if release 0.1.0 did not write it, or if only a finished evaluation knows it.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, NotRequired, TypedDict

from pydantic import Field

type Range = Annotated[Sequence[float], Field(min_length=2, max_length=2)]
"""Low, then high."""


class ServerRecord(TypedDict):
    prompt: str | None
    chunk_steps: int | None
    metadata: object


class PolicyRecord(TypedDict):
    kind: str
    name: str
    checkpoint: str | None
    checkpoint_from_result: str | None
    sha256: str | None
    agent: dict[str, object] | None
    trained_with: dict[str, object] | None
    unfinished: NotRequired[str | None]
    library: NotRequired[str]
    other_files: NotRequired[dict[str, str]]
    server: NotRequired[ServerRecord]


class Criterion(TypedDict):
    term: str
    func: str
    params: dict[str, object]
    kind: NotRequired[Literal["logged", "metric", "function"]]
    """Where success is not a termination term."""


class Ending(TypedDict):
    kind: Literal["termination", "truncation"]
    meaning: str | None


class TraceLayout(TypedDict):
    sample: int
    steps_per_frame: int
    critic: bool
    criterion: list[str]
    criterion_meanings: NotRequired[dict[str, str]]
    carrying_stages: NotRequired[list[str]]
    bodies: list[str]
    sensed_bodies: list[str]
    view_direction: list[float]


class Sampling(TypedDict):
    """How the episodes were drawn."""

    envs: int
    """Over all processes. Episode ``i`` ran in env ``i mod envs``."""
    envs_differ: list[str]
    """What makes one env differ from another for good."""
    unpaired_draws: list[str]
    """What is random, and is not a function of the episode's number."""


class TestRecord(TypedDict):
    """The test against the task's standard one, and against the policy's training."""

    standard: bool
    differences: list[str]
    wider_in_training: list[str]


class Share(TypedDict):
    episodes: int
    rate: float
    interval: Range


class SignalAccuracy(TypedDict):
    """How the policy's own word that it has finished compares with the truth."""

    right: Share
    """Episodes in which it never said so falsely, and said so at the end exactly if it succeeded."""
    false_alarms: int
    missed: int


class Manifest(TypedDict):
    """All that is needed to repeat an evaluation, and to tell whether two can be compared."""

    format_version: int
    created: str
    task: str
    policy: PolicyRecord
    protocol: str
    episodes: int
    seed: int
    action_mode: Literal["deterministic", "sampled"]
    episode_limit_s: float
    starts: dict[str, Range]
    randomisation: dict[str, Range]
    observation_noise: dict[str, float]
    action_delay_steps: Annotated[Sequence[int], Field(min_length=2, max_length=2)]
    sweep: NotRequired[dict[str, list[float]]]
    survival: NotRequired[bool]
    starts_controlled: bool
    start_event: str | None
    success_criterion: Criterion
    stages: list[str]
    force_sensor: str | None
    safe_force_n: float | None
    sensors: list[str]
    overrides: list[str]
    notes: list[str]
    device: str
    num_envs: int
    processes: int
    backend: str
    physics_rate_hz: float
    control_rate_hz: float
    software: dict[str, str | bool | None]
    env: dict[str, object]
    task_code: NotRequired[dict[str, str]]
    sampling: NotRequired[Sampling]
    test: NotRequired[TestRecord]

    measures: NotRequired[list[str]]
    endings: NotRequired[dict[str, Ending]]
    episode_limit_steps: NotRequired[int]
    reward_terms: NotRequired[list[str]]
    force_sampling: NotRequired[Literal["physics_tick", "control_step"] | None]
    device_name: NotRequired[str]
    traces: NotRequired[TraceLayout]
    curriculum_end: NotRequired[dict[str, object]]
    success_at_start: NotRequired[float]
    unbalanced_force_share: NotRequired[float]


class Spread(TypedDict):
    mean: float | None
    median: float | None
    p95: float | None
    max: float | None


class MeanEstimate(TypedDict):
    mean: float | None
    interval: Range | None


class Measured(TypedDict):
    episodes: int
    successes: int
    success_rate: float
    success_interval: Range
    completion_time_s: MeanEstimate
    peak_force_n: MeanEstimate


class SweepPoint(Measured):
    value: float
    first_episode: int
    p_value: float
    broken: bool


class SweptCondition(TypedDict):
    standard: Range
    breaks_below: float | None
    breaks_above: float | None
    points: list[SweepPoint]


# Written as a call, because `return` is a keyword.
Summary = TypedDict(
    "Summary",
    {
        "format_version": int,
        "episodes": int,
        "successes": int,
        "success_rate": float,
        "success_interval": Range,
        "effective_episodes": NotRequired[float],
        "success_at_start": NotRequired[float],
        "test": NotRequired[TestRecord | None],
        "unfinished_training": NotRequired[str | None],
        "outcomes": dict[str, int],
        "stages": dict[str, int] | None,
        "completion_time_s": Spread,
        "peak_force_n": Spread,
        "safe_force_n": float | None,
        "over_safe_force": Share | None,
        "touched_joint_limit": Share | None,
        "joints_at_limit": NotRequired[dict[str, int]],
        "success_signal": NotRequired[SignalAccuracy | None],
        "measures": dict[str, Spread],
        "return": Spread,
        "sweep": NotRequired[dict[str, SweptCondition] | None],
    },
)
