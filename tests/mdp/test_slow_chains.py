"""Models that take so long to end or settle that plain linear algebra returns nonsense."""

import numpy as np
import pytest

import thorndike as td


def test_a_policy_that_takes_aeons_is_valued_exactly():
    def outcomes(state):
        leap = [(0.1, state + 1, 1), (0.9, 0, 1)]
        return {"leap": leap, "walk": [(1, state + 1, 1)]} if state < 25 else {}

    score = td.evaluate(td.Model.from_function(outcomes, 0, costs=True), lambda _: "leap", gamma=1)
    assert score.best.start_value == 25
    assert score.start_value == pytest.approx(sum(10.0**k for k in range(1, 26)), rel=1e-12)


@pytest.mark.parametrize("side", [30, 120])
def test_walking_away_from_the_goal_is_never_called_good(side):
    grid = td.Grid(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"])
    assert td.evaluate(grid, lambda _: "north", gamma=1).start_value < -1e30


@pytest.mark.parametrize(("size", "layout"), [(20, 0), (20, 1), (20, 2), (30, 0)])
def test_the_best_chance_of_crossing_a_large_lake(size, layout):
    lake = td.problem("lake", size=size, layout=layout)
    best = td.solve(lake, gamma=1, against="random")
    assert td.solve(lake, gamma=1 - 1e-7).start_value <= best.start_value + 1e-6 <= 1 + 2e-6
    assert best.error_bound <= 1e-6 and best.against.loss > 0.9 * best.start_value
    assert td.evaluate(lake, best.policy, gamma=1).loss == 0


@pytest.mark.parametrize("criterion", [{"average": True}, {"gamma": 1}])
def test_a_better_end_beyond_an_unlikely_way_is_found(criterion):
    def outcomes(state):
        ends = "gamma" in criterion
        go = [(0.3, state + 1, 0), (0.7, max(state - 1, 0), 0)]
        return (
            {"go": go, "stay": [(1, state, 1, ends)]}
            if state < 50
            else {"stay": [(1, 50, 2, ends)]}
        )

    best = td.solve(td.Model.from_function(outcomes, 0), **criterion, tolerance=1e300)
    assert abs(best.start_value - 2) <= best.error_bound


@pytest.mark.parametrize("length", [35, 600])
def test_the_average_of_a_long_river(length):
    assert td.solve(td.problem("river-swim", length=length), average=True).gain == pytest.approx(
        0.6 * 0.875 / (0.875 + 7 / 6), abs=1e-6
    )


def test_an_answer_without_sure_digits_is_an_error():
    def outcomes(state):
        up = 0.7 if state >= 50 else 0.3
        return {
            "go": [(up, min(state + 1, 99), state >= 50), (1 - up, max(state - 1, 0), state >= 50)]
        }

    with pytest.raises(td.InputError, match="can guarantee this answer only"):
        td.solve(td.Model.from_function(outcomes, 0), average=True)


@pytest.mark.parametrize(("criterion", "loss"), [({"gamma": 0.95}, 10), ({"average": True}, 0.5)])
def test_a_forbidding_cost_hides_no_loss(criterion, loss):
    model = td.Model.from_arrays(np.ones((3, 1, 1)), [[10, 10.5, 1e12]], costs=True)
    assert td.evaluate(model, [1], **criterion).loss == pytest.approx(loss)


def test_a_loop_whose_rewards_cancel_is_no_gain():
    table = {
        0: {"on": [(0.5, 1, 1), (0.5, 0, 1)], "out": [(1, 0, 5, True)]},
        1: {"back": [(0.5, 0, -1), (0.5, 1, -1)]},
    }
    best = td.solve(td.Model.from_function(table.get, 0), gamma=1)
    assert (best.policy[0], best.start_value) == ("out", 5) and best.error_bound < 1e-9
