import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support.models import loop

import thorndike as td
from thorndike.mdp.answer import METHODS


def model_of(table, start=0, **options):
    return td.Model.from_function(table.get, start, **options)


def test_value_does_not_leak_past_the_end():
    assert td.solve("CliffWalking-v1", gamma=0.9).start_value == pytest.approx(-7.458134)


def test_at_gamma_1_the_policy_reaches_the_goal():
    assert td.solve("CliffWalking-v1", gamma=1).start_value == pytest.approx(-13)
    env = td.env("FrozenLake-v1", is_slippery=False)
    best, state = td.solve(env, gamma=1), env.reset()[0]
    for _ in range(16):
        state, reward, ended, _, _ = env.step(best.policy[state])
        if ended:
            break
    assert (best.start_value, reward, state) == (1, 1, 15)


@pytest.mark.parametrize("method", METHODS)
def test_no_method_stops_early(method):
    assert td.solve(loop(), gamma=0.99, method=method).start_value == pytest.approx(100, abs=1e-6)
    assert td.solve(loop(reward=0), gamma=0.99, method=method).start_value == 0


def test_a_cap_that_is_hit_is_an_error():
    with pytest.raises(td.InputError, match="not converged after 5 iterations"):
        td.solve("FrozenLake-v1", gamma=0.99, method="value-iteration", max_iterations=5)


def test_a_tolerance_beyond_floating_point_is_an_error_only_if_asked_for():
    best = td.solve(loop(reward=1e9), gamma=0.9999)
    assert (
        best.error_bound > 1e-6 and abs(best.start_value - 1e9 / (1 - 0.9999)) <= best.error_bound
    )
    with pytest.raises(td.InputError, match="can guarantee only"):
        td.solve(loop(reward=1e9), gamma=0.9999, tolerance=1e-6)


def test_a_periodic_chain_has_a_gain():
    cycle = model_of({0: {"go": [(1, 1, 0)]}, 1: {"go": [(1, 0, 10)]}})
    assert td.solve(cycle, average=True).gain == pytest.approx(5)


def test_closed_classes_have_their_own_gains():
    fork = {"toss": [(0.5, "low", 0), (0.5, "high", 0)], "grab": [(1, "low", 1000)]}
    table = {0: fork, "low": {"stay": [(1, "low", 1)]}, "high": {"stay": [(1, "high", 10)]}}
    best = td.solve(model_of(table), average=True)
    assert dict(best.gain) == pytest.approx({0: 5.5, "low": 1, "high": 10})
    assert (best.policy[0], best.runner_up[0], best.margin[0]) == ("toss", "grab", np.inf)


def test_unbounded_totals_are_named():
    table = {
        0: {"quit": [(1, 0, 0, True)], "enter": [(1, "mill", 0)]},
        "mill": {"turn": [(1, 0, 1)]},
    }
    with pytest.raises(td.InputError, match="states 0, 'mill': a policy can gain for ever"):
        td.solve(model_of(table), gamma=1)
    with pytest.raises(td.InputError, match="state 0: no policy ever ends"):
        td.solve(loop(reward=-1), gamma=1)


def test_idling_is_chosen_only_where_ending_is_worse():
    def best(toll):
        return td.solve(
            model_of({0: {"wait": [(1, 0, 0)], "leave": [(1, 0, -toll, True)]}}), gamma=1
        )

    assert best(0).policy[0] == "leave"
    assert best(1).policy[0] == "wait" and best(1).endless_states().tolist() == [0]


@pytest.mark.parametrize(
    ("problem", "criterion", "value"),
    [
        ("FrozenLake-v1", {"horizon": 100}, 0.744190),
        ("FrozenLake-v1", {"gamma": 1}, 0.823529),
        ("FrozenLake8x8-v1", {"horizon": 200}, 0.913220),
        ("FrozenLake8x8-v1", {"gamma": 1}, 1.0),
        ("Taxi-v4", {"horizon": 200}, 7.93),
    ],
)
def test_horizons(problem, criterion, value):
    best = td.solve(problem, **criterion)
    assert best.start_value == pytest.approx(value, abs=1e-6) and best.error_bound < 1e-6


def test_a_long_chain_takes_tens_of_megabytes():
    size = 10**6
    stay, advance = sparse.eye_array(size, format="csr"), sparse.eye_array(size, format="csr")
    advance.indices = np.minimum(advance.indices + 1, size - 1)
    rewards = np.zeros((size, 2))
    rewards[-1] = 1
    tracemalloc.start()
    model = td.Model.from_arrays([stay, advance], rewards)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 100e6 and peak < 100e6
    assert td.solve(model, gamma=0.5).values[size - 3] == pytest.approx(0.5, abs=1e-6)


def test_the_gridworlds_of_the_book():
    score = td.evaluate("gridworld-5x5", "random", gamma=0.9)
    assert score.values.array[:5].round(1).tolist() == [3.3, 8.8, 4.4, 5.3, 1.5]
    assert score.best.values.array[:5].round(1).tolist() == [22.0, 24.4, 22.0, 19.4, 17.5]
    values = td.evaluate("gridworld-4x4", "random", gamma=1).values.array
    assert values[:8] == pytest.approx([0, -14, -20, -22, -14, -18, -20, -20])


def test_car_rental():
    best = td.solve("car-rental", gamma=0.9)
    assert [round(best.values[n, n], 2) for n in (0, 10, 20)] == [421.41, 574.95, 636.99]
    assert (best.policy[20, 0], best.policy[0, 20]) == (5, -4)


def test_the_gambler():
    best = td.solve("gambler", gamma=1)
    assert [best.values[capital] for capital in (25, 50, 75)] == pytest.approx([0.16, 0.4, 0.64])
    assert best.policy[50] == 50 and best.policy[100] is None


def test_blackjack_sticking_on_twenty():
    score = td.evaluate("blackjack", lambda state: "stick" if state[0] >= 20 else "hit", gamma=1)
    assert score.values[13, 2, 1] == pytest.approx(-0.27720419)


def test_river_swim():
    best = td.solve("river-swim", gamma=0.99)
    assert set(best.policy.values()) == {"upstream"}


def test_answers_by_name_and_what_a_rule_loses():
    table = {
        "good": {"keep": [(1, "bad", 1)], "fix": [(1, "good", 6)]},
        "bad": {"keep": [(1, "bad", 10)], "fix": [(1, "good", 7)]},
    }
    best = td.solve(
        model_of(table, "good", costs=True), gamma=0.5, against={"good": "keep", "bad": "keep"}
    )
    assert dict(best.policy) == {"good": "keep", "bad": "fix"}
    assert dict(best.values) == pytest.approx({"good": 6, "bad": 10})
    assert dict(best.runner_up) == {"good": "fix", "bad": "keep"}
    assert dict(best.margin) == pytest.approx({"good": 3, "bad": 5})
    assert (best.against.start_value, best.against.loss) == pytest.approx((11, 5))
    assert best.against.mistakes() == [
        {
            "state": "bad",
            "rule": "keep",
            "best": "fix",
            "regret": pytest.approx(5),
            "loss": pytest.approx(10),
        }
    ]


def test_a_list_is_no_rule_for_states_numbered_out_of_order():
    rows = [(state, action, action, 1, action) for state in (1, 0) for action in (0, 1)]
    table = pd.DataFrame(rows, columns=["state", "action", "next_state", "probability", "reward"])
    with pytest.raises(td.InputError, match="numbered out of order"):
        td.evaluate(table, [0, 1], gamma=0.5)
    assert td.evaluate(table[::-1], [0, 1], gamma=0.5).values[1] == pytest.approx(2)


def test_a_rule_that_never_ends_loses_without_bound():
    assert td.evaluate("cliff", lambda state: "north", gamma=1).loss == np.inf


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to optimise"),
        ({"gamma": 2}, "gamma must be"),
        ({"gamma": 0.9, "average": True}, "one criterion"),
        ({"gamma": 0.9, "method": "magic"}, "method must be"),
        ({"gamma": 0.9, "against": {0: "upstream"}}, r"no action for state 1 \(5 missing"),
        ({"gamma": 0.9, "against": {0: "upstrem"}}, "Did you mean 'upstream'"),
        ({"gamma": 0.9, "start": 77}, "start 77 is not a state"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(td.InputError, match=message):
        td.solve("river-swim", **options)


def test_a_learned_blackjack_policy_can_be_priced():
    run = td.train("Blackjack-v1", td.QLearning(gamma=1), steps=1000)
    assert td.evaluate("Blackjack-v1", run.policy, gamma=1).start_value == pytest.approx(
        run.start_value
    )


def test_a_schedule_lists_each_change_of_action():
    table = {0: {"cash": [(1, 0, 1)], "build": [(1, 1, 0)]}, 1: {"earn": [(1, 1, 1.4)]}}
    columns = td.solve(model_of(table), horizon=6).schedule_columns()
    assert list(zip(*columns.values(), strict=True)) == [
        (0, 0, "build"),
        (0, 3, "cash"),
        (1, 0, "earn"),
    ]
