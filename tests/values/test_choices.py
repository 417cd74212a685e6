"""The best of a state's values, on both sides of the width at which vectors take over."""

import numba
import numpy as np
import pytest

import thorndike as td
from thorndike.engine.spaces import ManyActions, MaskedActions
from thorndike.values.choices import LOWEST, choices_from

EDGES = [0.0, -0.0, 5e-324, -5e-324, 1e308, LOWEST, np.inf, -np.inf]


def best_of(cells, first, actions, state):
    return choices_from(cells, first, actions, state).best


@pytest.mark.parametrize("find", [best_of, numba.njit(best_of)], ids=["plain", "compiled"])
@pytest.mark.parametrize("width", [9, 31, 32, 33, 100])
def test_the_best_is_the_highest_legal_value(find, width):
    random = np.random.default_rng(width)
    rows = random.normal(size=(60, width)) * 10.0 ** random.integers(-300, 300, (60, width))
    rows[20:40] = -np.abs(rows[20:40])
    for row in rows[40:]:
        row[:] = random.choice(random.choice(EDGES, 2), width)
    legal = random.random(rows.shape) < random.choice([0, 0.1, 0.9], (60, 1))
    for state, row in enumerate(rows):
        cells, first = rows.ravel(), state * width
        assert find(cells, first, ManyActions(width), state) == row.max()
        masked = find(cells, first, MaskedActions(legal), state)
        assert masked == np.where(legal[state], row, LOWEST).max()


@pytest.mark.parametrize("reward", [1e308, -1e308])
def test_a_run_that_diverges_among_many_actions_is_marked(reward):
    def moves(state):  # The first action is illegal in state 1.
        return {action: [(1.0, 1 - state, reward, False)] for action in range(state, 40)}

    model = td.Model.from_table({state: moves(state) for state in (0, 1)})
    found = td.compare(model, td.QLearning(alpha=1), steps=2000, seeds=2, by="total_reward")
    assert set(found.table["status"]) == {"diverged"}
