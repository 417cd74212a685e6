"""The update by hand, with the learner's methods run as plain Python."""

import numpy as np
import pytest
from support.games import Sticks

import thorndike as td
from thorndike.agents.afterstate import Afterstate
from thorndike.agents.agent import Setup
from thorndike.engine.spaces import Box
from thorndike.games.game import state_spaces
from thorndike.games.lesson import Lesson
from thorndike.values.ntuples import NTuples


class Takes:
    def __init__(self, sticks):
        self.sticks = iter(sticks)

    def choose(self, choices, random):
        return next(self.sticks) - 1


def values_after(takes, first, **options):
    """From 7 sticks, with `first` values for the sticks left. Gives the values that changed."""
    game = td.game(Sticks(7))
    rules, learner = Lesson(game, Afterstate(**options)).build()
    cells = {
        (left, 1 - mover): rules.state(number, 1 - mover)
        for (left, mover), number in game.graph.numbers.items()
    }
    for (left, _), cell in cells.items():
        learner.chances.cells[cell] = first.get(left, 0.5)
    before, position, learner = (
        learner.chances.cells.copy(),
        rules.start(),
        learner._replace(chooser=Takes(takes)),
    )
    while not rules.is_over(position):
        position = learner.play(rules, position, rules.count_moves(position), True, None)
    learner.learn(rules.points(position))
    now = learner.chances.cells
    return {left: now[cell] for (left, _), cell in cells.items() if now[cell] != before[cell]}


FIRST = {4: 0.6, 3: 0.7}  # The greedy game leaves 4, then 3, then none: the first seat wins.


def test_each_afterstate_moves_toward_the_next_seen_from_its_own_side():
    assert values_after([3, 1, 3], FIRST) == pytest.approx({4: 0.6 + 0.1 * (0.3 - 0.6), 3: 0.63})


def test_unless_a_draw_is_even_each_seat_learns_from_its_own_next_move():
    assert values_after([3, 1, 3], FIRST, draw=0) == pytest.approx({4: 0.64, 3: 0.63})


def test_lambda_blends_in_the_result():
    target = 1 - (0.25 * 0.7 + 0.75 * 0)
    assert values_after([3, 1, 3], FIRST, lambda_=0.75)[4] == pytest.approx(
        0.6 + 0.1 * (target - 0.6)
    )


def test_nothing_is_learned_across_an_exploratory_move_unless_asked():
    assert values_after([3, 2, 2], FIRST, lambda_=1) == pytest.approx({2: 0.45})
    assert values_after([3, 2, 2], FIRST, learn_from_exploring=True) == pytest.approx(
        {4: 0.59, 2: 0.45}
    )


@pytest.mark.parametrize(
    ("points", "chances"), [(3, [1, 1, 1, 1, 1]), (1, [1, 1, 1, 0, 0]), (-2, [1, 0, 0, 0, 0])]
)
def test_gammons_are_targets_that_mirror_each_other(points, chances):
    game = td.game("backgammon")
    learner = Lesson(game, game.agent).build()[1]
    learner._aim_at(points)
    assert learner.record.target.tolist() == chances
    learner._aim_at(-points)
    learner._change_sides()
    assert learner.record.target.tolist() == chances
    assert learner._worth_of(points) == pytest.approx((sum(chances) + chances[2]) / 6)


@pytest.mark.parametrize("mirrored", [False, True])
def test_n_tuples_read_each_board_as_if_afresh(mirrored):
    basis, draw = NTuples((3, 4), line=3, around=1, mirrored=mirrored), np.random.default_rng(0)
    setup = Setup(state_spaces(Box(np.full(12, -1.0), np.full(12, 1.0))), 0)
    values, tuples = basis.build(setup.spaces, 0.0, setup.generator), basis.tuples()
    values.cells[:] = draw.normal(size=len(values.cells))
    assert len(tuples) == 14 and all(len(set(squares)) == 4 for squares in tuples)
    for board in [*draw.integers(0, 3, (10, 3, 4)), np.ones((3, 4), int)]:
        features = [
            81 * number + sum(view[square] * 3**power for power, square in enumerate(squares))
            for view in [board, board[:, ::-1]][: 1 + mirrored]
            for number, squares in enumerate(tuples)
        ]
        state = board.ravel() - 1.0
        assert values.value(state, 0) == pytest.approx(
            values.cells[features].sum() / len(features) ** 0.5
        )
        gradient = values.gradient(state, 0)
        assert sorted(map(gradient.cell, range(gradient.size()))) == sorted(set(features))
