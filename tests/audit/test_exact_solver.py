"""The solver alone, on problems whose answers are known."""

import itertools

import numpy as np
import pytest

from assembly_lab.audit.exact.solver import MAX_STATES, fates_of, solve
from assembly_lab.errors import InputError


def corridor(length, wage=0.0):
    """Stay or go on. Leaving the last cell pays 1, and staying in it pays the wage."""
    cells = np.arange(length)
    ends = np.stack([cells < 0, cells == length - 1], axis=1)
    rewards = ends + wage * ends[:, ::-1]
    return np.stack([cells, np.minimum(cells + 1, length - 1)], axis=1), rewards, ends


def test_a_corridor_is_worth_its_discounted_end():
    solution = solve(*corridor(40), 0.9)
    assert solution.values == pytest.approx(0.9 ** np.arange(39, -1, -1))
    assert solution.moves.all()


@pytest.mark.parametrize(("wage", "finishes"), [(0.099, True), (0.101, False)])
def test_waiting_wins_once_the_wage_passes_one_minus_gamma(wage, finishes):
    successors, rewards, ends = corridor(5, wage)
    fates = fates_of(solve(successors, rewards, ends, 0.9).moves, successors, ends)
    assert fates.ends.tolist() == [finishes] * 5
    assert fates.last.tolist() == [4] * 5


@pytest.mark.parametrize("seed", range(20))
def test_no_policy_of_a_random_problem_does_better_and_shaping_changes_no_move(seed):
    random, states, gamma = np.random.default_rng(seed), np.arange(5), 0.95
    successors, rewards, ends = random.integers(5, size=(5, 3)), random.normal(size=(5, 3)), random.random((5, 3)) < 0.2

    def worth(moves):
        onward = np.eye(5)[successors[states, moves]] * ~ends[states, moves, None]
        return np.linalg.solve(np.eye(5) - gamma * onward, rewards[states, moves])

    solution = solve(successors, rewards, ends, gamma)
    best = np.max([worth(np.array(moves)) for moves in itertools.product(range(3), repeat=5)], axis=0)
    assert solution.values == pytest.approx(best)
    assert worth(solution.moves) == pytest.approx(best)

    potential = random.normal(size=5)
    shaped = solve(successors, rewards + gamma * ~ends * potential[successors] - potential[:, None], ends, gamma)
    assert shaped.moves.tolist() == solution.moves.tolist()


def test_what_cannot_be_solved_is_refused():
    successors, rewards, ends = corridor(3)
    for problem, reason in [
        ((*corridor(MAX_STATES + 1), 0.9), "limits are 100,000 states"),
        ((successors + 1, rewards, ends, 0.9), "number of a state"),
        ((successors, rewards * np.nan, ends, 0.9), "finite"),
        ((successors, rewards[:2], ends, 0.9), "shape"),
        ((successors, rewards, ends, 1.0), "Gamma is 1.0"),
    ]:
        with pytest.raises(InputError, match=reason):
            solve(*problem)
