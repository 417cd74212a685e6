import numpy as np
import pytest
from pytest import approx

import thorndike as td
from thorndike.problems import walks


def test_the_five_state_walk_is_worth_sixths():
    best = td.solve("random-walk", gamma=1)
    assert best.values.array == approx(np.arange(1, 6) / 6)
    assert best.start_value == approx(0.5)


def test_the_nineteen_state_walk_runs_from_loss_to_gain():
    values = td.solve(walks.random_walk(19, left_reward=-1), gamma=1).values.array
    assert values == approx(np.arange(-9, 10) / 10)


def test_a_jump_past_the_end_ends_the_walk():
    """From the first of two states: -1 twice, the other state once, and +1 once."""
    values = td.solve(walks.random_walk(2, jump=2, left_reward=-1), gamma=1).values.array
    assert values == approx([-0.2, 0.2])


def test_a_walk_too_large_to_list_is_refused():
    with pytest.raises(td.InputError, match="at most 1,000,000"):
        walks.random_walk(10**6, 100)


def test_the_noisy_side_loses():
    best = td.solve("maximisation-bias", gamma=1)
    assert (best.policy["A"], best.values["B"]) == ("right", approx(-0.1))
    model = walks.maximisation_bias(actions=1).model
    assert model.reward[model.probability < 1].std() == approx(1)


def test_access_control_keeps_servers_for_those_who_pay():
    best = td.solve("access-control", average=True)
    assert best.gain == approx(2.7476, abs=1e-4)
    fewest = [
        min((free for free in range(11) if best.policy[free, paid] == "accept"), default=None)
        for paid in (1, 2, 4, 8)
    ]
    assert fewest == [None, 4, 1, 1]
