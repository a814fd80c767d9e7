"""What ``--exact`` found: as the plain data that ``--json`` prints, and in sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from assembly_lab.audit.exact.optimum import Bias, Cheat, Outcome, Range
from assembly_lab.audit.exact.trial import Trial
from assembly_lab.contract import Episodes

PICTURE = "exact.png"


class InSimulator(TypedDict):
    """From how many of the audit's starts the optimum did each thing, and from how many that was the model's."""

    outcomes: dict[str, int]
    agrees: int


class ExactReport(TypedDict):
    """docs/exact-audit.md describes each key."""

    finishes: bool
    outcome: Outcome
    states: int
    moves: int
    starts: int
    finishing_starts: int
    same_as_sparse: int
    unpriced: dict[str, str]
    cheat: Cheat | None
    bias: Bias
    weights: dict[str, Range]
    gamma: Range
    simulator: InSimulator
    picture: str


def describe_exact(trial: Trial, episodes: Episodes, picture: Path) -> ExactReport:
    """Draw the picture, and report on the model and on the ``episodes`` in which its optimum was tried."""
    from assembly_lab.audit.exact.picture import draw

    optimum = trial.optimum
    draw(optimum, picture)
    return {
        "finishes": optimum.finishes,
        "outcome": optimum.outcomes(optimum.typical)[0],
        "states": len(optimum.starts),
        "moves": len(optimum.model.moves),
        "starts": int(optimum.starts.sum()),
        "finishing_starts": int(optimum.finishing[optimum.starts].sum()),
        "same_as_sparse": int((optimum.best.moves == optimum.sparse.moves).sum()),
        "unpriced": optimum.unpriced,
        "cheat": optimum.cheat(),
        "bias": optimum.bias(),
        "weights": {name: optimum.weight_range(name) for name in optimum.weights},
        "gamma": optimum.gamma_range(),
        "simulator": {
            "outcomes": dict(Counter(trial.outcomes(episodes)).most_common()),
            "agrees": int(trial.agrees(episodes).sum()),
        },
        "picture": str(picture),
    }


def sentences(exact: ExactReport) -> Iterator[str]:
    """The report, a paragraph at a time."""
    yield (
        f"The optimum finishes from {exact['finishing_starts']:,} of {exact['starts']:,} starts. It makes the same "
        f"move as the optimum of success alone in {exact['same_as_sparse']:,} of {exact['states']:,} states."
    )
    if cheat := exact["cheat"]:
        yield _cheating(exact["outcome"], cheat)
    bias = exact["bias"]
    later = f", by finishing {bias['extra_steps']:.2g} steps later" if bias["extra_steps"] else ""
    yield f"Bias: it gives up {bias['share_lost']:z.1%} of the success reward{later}."
    turns = [
        f"{name} {side} {at:.4g}"
        for name, found in (*exact["weights"].items(), ("gamma", exact["gamma"]))
        for side, at in (("under", found["low"]), ("over", found["high"]))
        if at is not None
    ]
    change = "stops being best" if exact["finishes"] else "becomes best"
    yield (
        f"Finishing {change} with any one of: {'; '.join(turns)}."
        if turns
        else f"There is no one weight or gamma, of those examined, at which finishing {change}."
    )
    for name, reason in exact["unpriced"].items():
        yield f"The model leaves out {name}: {reason}."
    tried = exact["simulator"]
    did = " and ".join(f"{outcome} from {count}" for outcome, count in tried["outcomes"].items())
    yield (
        f"In the simulator, the optimum {did} of {sum(tried['outcomes'].values())} starts. "
        f"That agrees with the model from {tried['agrees']}."
    )


def _cheating(outcome: Outcome, cheat: Cheat) -> str:
    spans = {name: sorted({place[name] for place in cheat["places"]}) for name in cheat["places"][0]}
    where = ", ".join(f"{name} {v[0]:zg}" + f" to {v[-1]:zg}" * (len(v) > 1) for name, v in spans.items())
    how = f" every {cheat['period_steps']} steps" if outcome == "loops" else ""
    gains = ", ".join(f"{name} ({gain:+.3g})" for name, gain in cheat["gains_by"].items())
    why = f"Beside the quickest finish, that gains by {gains}." if gains else "No term favours finishing."
    return f"From {cheat['starts']:,} starts it {outcome}{how} at {where} ({', then '.join(cheat['moves'])}). {why}"
