"""The quick ways of scoring many policies agree with plain linear algebra."""

import numpy as np
import pytest
from support import models

import thorndike as td
from thorndike.mdp.criterion import Criterion
from thorndike.mdp.front_layout import dissected_model
from thorndike.mdp.many_policies import (
    banded_model,
    certain_model,
    endless_value,
    quick_start_values,
)


def by_following(model, gamma, policies):
    return quick_start_values(certain_model(model, gamma), policies)


def in_a_band(model, gamma, policies):
    return quick_start_values(banded_model(model, gamma), policies)


def in_fronts(model, gamma, policies):
    every_state = np.arange(len(model.states))
    return dissected_model(model, Criterion(gamma), every_state, np.inf).start_values(policies)


def certain_table(seed):
    table = models.random_table(seed, ending=0.2 * (seed % 2))
    return {
        state: {action: [(1.0, *outcomes[0][1:])] for action, outcomes in actions.items()}
        for state, actions in table.items()
    }


@pytest.mark.parametrize("gamma", [0, 0.5, 0.999, 1])
@pytest.mark.parametrize(
    ("way", "table_of"),
    [
        (by_following, certain_table),
        (in_a_band, models.random_table),
        (in_fronts, models.random_table),
    ],
)
def test_every_policy_of_random_models(way, table_of, gamma):
    for seed in range(40):
        table = table_of(seed)
        model, policies = td.Model.from_table(table, list(table)), list(models.policies_of(table))
        numbers = np.array([[list(model.actions).index(a) for a in policy] for policy in policies])
        values = way(model, gamma, numbers)
        for policy, found in zip(policies, values, strict=True):
            if gamma < 1:
                assert found == pytest.approx(models.discounted(table, policy, gamma).mean())
            elif np.linalg.matrix_power(next(models.chain_of(table, policy)), 2**20).max() > 0.01:
                total = models.totals(table, policy).mean()
                assert np.isnan(found) or (np.isinf(found) and total * np.sign(found) > 1000)
            else:
                assert found == pytest.approx(models.totals(table, policy).mean())


@pytest.mark.parametrize("way", [by_following, in_a_band, in_fronts])
@pytest.mark.parametrize(
    ("rewards", "endless"),
    [((-1, -2), -np.inf), ((1, 2), np.inf), ((0, -1), np.nan), ((1, -1), np.nan)],
)
def test_a_loop_matters_only_if_it_is_reached(way, rewards, endless):
    table = {
        "door": {"leave": [(1.0, "door", 5.0, True)], "enter": [(1.0, "loop", rewards[0], False)]},
        "loop": {"leave": [(1.0, "loop", rewards[1], False)]},
    }
    found = way(td.Model.from_table(table, "door"), 1.0, np.array([[0, 0], [1, 0]]))
    np.testing.assert_equal(found, [5, endless])


@pytest.mark.parametrize(
    ("gamma", "outcomes"),
    [
        (0.5, [(1.0, 0, -1.0, False)]),
        (1, [(1.0, 0, -1e200, False)]),
        (1, [(0.3, 0, 7.0, False), (0.7, 0, -3.0, False)]),  # A fair bet, but for rounding.
        (1, [(1 - 2e-16, 0, 0.0, False), (2e-16, 0, 1.0, True)]),
    ],
)
def test_signs_that_do_not_tell(gamma, outcomes):
    assert np.isnan(endless_value(td.Model.from_table({0: {0: outcomes}}), gamma))


def test_only_a_model_without_chance_is_certain():
    assert certain_model(td.problem("Taxi-v4").model, 0.9)
    assert not certain_model(td.problem("FrozenLake-v1").model, 0.9)
    may_end = {0: {0: [(0.5, 0, 1.0, False), (0.5, 0, 1.0, True)]}}
    assert not certain_model(td.Model.from_table(may_end), 0.9)


def test_cost_counts_illegal_actions_and_repeated_outcomes():
    sparse = {s: {a: [(1.0, s, 0.0, True)] for a in range(s % 2, 200, 2)} for s in range(2)}
    assert certain_model(td.Model.from_table(sparse), 0.9).cost > 200
    repeats = {0: {0: [(0.001, 0, float(reward), False) for reward in range(1000)]}}
    assert banded_model(td.Model.from_table(repeats), 0.9).cost > 1000
