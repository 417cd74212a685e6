import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from support.values import box, built, dense_gradient, spaces_of, visit

import thorndike as td
from thorndike.agents.actor import new_actor
from thorndike.engine.compile import compiled
from thorndike.engine.contracts import Step
from thorndike.engine.settings import parse
from thorndike.engine.spaces import MaskedActions
from thorndike.engine.tree import arrays_of, restored

SQUARE = box((0, 1), (-4, 4))
POINTS = np.random.default_rng(1).uniform(SQUARE.low, SQUARE.high, (40, 2))
KINDS = [
    td.Tiles(),
    td.Tiles(tilings=6, tiles=(3, 5), together=1),
    td.Aggregation(),
    td.Fourier(),
    td.Radial(),
    td.Network(),
    td.Network(8, inputs=td.Tiles(2, 2)),
]


def test_tiles_by_hand():
    # Cuts at 1/2 in the first tiling, and at 1/4 and 3/4 in the second.
    values = built(td.Tiles(tilings=2, tiles=2), box((0, 1)), actions=2)
    values.move_toward([0.3], 1, 8.0, 0.5)
    assert [values.value([x], 1) for x in (0.3, 0.49, 0.1, 0.6, 0.8, 1.0)] == pytest.approx(
        [4, 4, 2, 2, 0, 0]
    )
    assert values.value([0.3], 0) == 0


def test_a_step_size_of_a_half_is_the_books_half_over_eight():
    values = built(None, box((-1.2, 0.5), (-0.07, 0.07)))
    values.move_toward([-0.5, 0.0], 0, -1.0, 0.5)
    shares = values.cells * dense_gradient(values, [-0.5, 0.0])
    assert shares[shares != 0] == pytest.approx([-0.5 / 8] * 8)


def test_aggregation_by_hand():
    values = built(td.Aggregation(10), range(1000))
    values.move_toward(150, 0, 2.0, 0.25)
    assert [values.value(state, 0) for state in (99, 100, 199, 200)] == [0, 0.5, 0.5, 0]


def test_finite_states_are_placed_by_their_names():
    values = built(td.Aggregation((2, 1)), [(30, "a"), (1, "b"), (2, "a"), (7, "b")])
    values.add(1, 0, 1.0)
    assert [values.value(state, 0) for state in range(4)] == [0, 1, 1, 0]


def test_fourier_by_hand():
    # At (1/3, 1/4), for c = (0, 0), (1, 0), (0, 1) and (1, 1), which learns 1 / |c| as fast.
    waves = np.array([1, 1 / 2, 0.5**0.5, math.cos(7 * math.pi / 12) * 2**-0.25])
    expected = waves / math.sqrt(1 + (2 + 0.5**0.5) / 2)
    assert dense_gradient(built(td.Fourier(1), SQUARE), [1 / 3, -2]) == pytest.approx(expected)


def test_radial_by_hand():
    slopes = dense_gradient(built(td.Radial(centres=3, width=1), SQUARE), [0, 0])
    bumps = np.outer(np.exp([-0.5, 0, -0.5]), np.exp([0, -0.5, -2])).ravel()
    assert slopes / slopes.sum() == pytest.approx(bumps / bumps.sum())


@td.part
class Line(NamedTuple):
    slope: float

    def features(self, state):
        return 1.0, self.slope * state[0]


def line(state):
    return 1.0, 2.0 * state[0]


def fit_one(values, state, other):
    values.move_toward(state, 0, 4.0, 0.5)
    return values.value(other, 0)


@pytest.mark.parametrize("source", [line, Line(2.0)])
def test_own_function_by_hand(source):
    values = built(td.Features(source, rescale=False), SQUARE)
    arguments = values, np.array([0.5, 0.0]), np.array([1.0, 0.0])
    run = compiled(fit_one, *arguments) if source is line else fit_one
    assert run(*arguments) == 2 * (1 + 1 * 2)


@pytest.mark.parametrize("source", [[[3, 4], [0, 2]], {"a": (3, 4), "b": (0, 2)}.get])
def test_own_matrix_by_hand(source):
    values = built(td.Features(source, weights=(1, 10)), "ab")
    assert [values.value(state, 0) for state in (0, 1)] == pytest.approx([43, 20])
    values.move_toward(0, 0, 53.0, 0.5)
    assert [values.value(state, 0) for state in (0, 1)] == pytest.approx([48, 20 + 5 * 8 / 25])


@pytest.mark.parametrize("kind", [*KINDS, td.Features(line)], ids=repr)
def test_the_contract_holds(kind):
    values = built(kind, SQUARE, actions=3, initial=-7.0)
    assert [values.at(point).best for point in POINTS] == pytest.approx([-7] * len(POINTS))
    lengths = [np.linalg.norm(dense_gradient(values, point, 1)) for point in POINTS]
    assert 0.6 < np.mean(lengths) < 1.3
    assert max(lengths) < 1.6

    expected = values.cells + 0.3 * dense_gradient(values, POINTS[0], 2)
    values.add(POINTS[0], 2, 0.3)
    assert values.cells == pytest.approx(expected)

    choices, gradient = values.at(POINTS[0]), values.gradient(POINTS[0], 2)
    kept = choices.value(2), gradient.cell(0), gradient.slope(0)
    for point in POINTS[1:4]:
        values.value(point, 2)
    assert kept == (choices.value(2), gradient.cell(0), gradient.slope(0))
    assert 0 < abs(built(kind, SQUARE, initial="random").value(POINTS[0], 0)) < 0.01


@pytest.mark.parametrize("kind", [*KINDS, td.Features(np.eye(2), weights=[1, 2])], ids=repr)
def test_settings_are_read_back(kind):
    assert parse(repr(kind)) == kind


@pytest.mark.parametrize("one_hot", [td.Features(np.eye(6)), td.Aggregation(6)], ids=["own", "6"])
@pytest.mark.parametrize("agent", [td.QLearning, td.SarsaLambda, td.TrueOnlineSarsa])
@np.errstate(over="ignore")
def test_one_hot_features_equal_the_table(agent, one_hot):
    mask = np.ones((6, 3), bool)
    mask[::2, 1] = False
    spaces, found = replace(spaces_of(range(6), 3), legal=MaskedActions(mask)), []
    for values in (None, one_hot):
        actor = new_actor(agent(values=values, initial=2.0, epsilon=0.3), spaces, seed=0)
        state, action = 0, actor.start(0)
        for _ in range(200):
            assert mask[state, action]
            reached = (state + action + 1) % 6
            step = Step(state, action, float(reached == 5), reached, False, False, 1.0)
            state, action = reached, actor.respond(step)
        found.append(actor.learner.values.cells.tolist())
    assert found[0] == found[1]


@np.errstate(over="ignore")
def test_each_state_is_encoded_once():
    calls = []

    def counted(state):
        calls.append(state)
        return line(state)

    actor = new_actor(td.TrueOnlineSarsa(values=td.Features(counted)), spaces_of(SQUARE, 2), 0)
    calls.clear()
    action = actor.start(POINTS[0])
    for index in range(1, len(POINTS)):
        action = actor.respond(
            Step(POINTS[index - 1], action, 1.0, POINTS[index], False, False, 1.0)
        )
    assert len(calls) == len(POINTS)


LARGEST = float(np.finfo(np.float32).max)


@pytest.mark.parametrize(
    ("bounds", "scale"),
    [
        ((-np.inf, np.inf), 1e-9),
        ((-np.inf, np.inf), 1e9),
        ((-LARGEST, LARGEST), 5.0),
        ((-1.7e308, 1.7e308), 1.0),
        ((0, np.inf), 1.0),
        ((-1e4, 1e4), 0.1),
    ],
)
def test_axes_without_useful_bounds_take_their_scale_from_the_states(bounds, scale):
    values = built(td.Aggregation(8), box(bounds))
    visit(values, [[20 * scale]] * 1100)  # An axis that rests is waited for.
    visit(values, scale * np.random.default_rng(0).normal(20, 1, (1024, 1)))
    again = restored(built(td.Aggregation(8), box(bounds)), arrays_of(values))
    visit(again, scale * np.random.default_rng(0).normal(500, 50, (200, 1)))
    for each in (values, again):
        groups = [
            each.gradient([scale * (20 + spreads)], 0).cell(0)
            for spreads in (-15, -3, -1.2, -0.3, 0.3, 1.2, 3, 1e30)
        ]
        assert groups == list(range(8))


def test_given_bounds_are_kept_and_states_beyond_them_go_to_the_edge():
    values = built(td.Aggregation(4, bounds=[(0, 4000)]), box((-np.inf, np.inf)))
    visit(values, np.random.default_rng(0).normal(0, 1, (1100, 1)))
    assert [values.gradient([x], 0).cell(0) for x in (-9, 999, 1001, 1e99)] == [0, 0, 1, 3]


@pytest.mark.parametrize("axes", [6, 9, 101])
def test_tiles_see_every_axis_of_a_long_state(axes):
    values = built(None, box(*[(0, 1)] * axes))
    values.move_toward(np.zeros(axes), 0, 1.0, 1.0)
    assert all(0.2 < values.value(moved, 0) < 0.999 for moved in np.eye(axes))
    assert len(values.cells) < 200_000


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: td.Tiles(tiles=0), "tiles must be a whole number"),
        (lambda: td.Tiles(bounds=(0, 1)), "pairs"),
        (lambda: td.Tiles(bounds=[(1, 1)]), "pairs"),
        (lambda: built(td.Tiles(bounds=[(0, 1)]), SQUARE), "a pair for each"),
        (lambda: built(td.Tiles(bounds=[(0, 1)]), range(3)), "Leave them out"),
        (lambda: built(td.Tiles(tiles=(1, 2, 3)), SQUARE), "one for each"),
        (lambda: built(td.Tiles(1, together=1), SQUARE), "cannot cover"),
        (lambda: built(td.Aggregation(), box(*[(0, 1)] * 400)), "the limit"),
        (lambda: built(td.Fourier(), box(*[(0, 1)] * 30)), "Lower order"),
        (lambda: built(td.Radial(), box(*[(0, 1)] * 30)), "Lower centres"),
        (lambda: td.Features([[1, 2], [3]]), "all of one length"),
        (lambda: td.Features([[np.nan]]), "finite"),
        (lambda: built(td.Features([[1]]), range(2)), "a row for each"),
        (lambda: built(td.Features([[1]]), SQUARE), "a function"),
        (lambda: built(td.Features([[1], [2]]), range(2), initial=1.0), "always 1"),
        (lambda: built(td.Features([[1]], weights=[1, 2]), range(1)), "as many weights"),
        (lambda: built(td.Features([[1]], weights=[1]), range(1), initial=1.0), "not both"),
        (lambda: built(None, SQUARE).table(), "no table"),
    ],
)
def test_bad_settings_name_the_remedy(make, message):
    with pytest.raises(td.InputError, match=message):
        make()


def test_features_of_mixed_types_are_told_their_remedy():
    with pytest.raises(td.InputError, match=r"like 1\.0"):
        td.train("mountain-car", td.Sarsa(values=td.Features(lambda s: (1, s[0]))), steps=1)
